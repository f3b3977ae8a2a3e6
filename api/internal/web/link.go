package web

import (
	"context"
	"io"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

type linkView struct {
	Link model.Share
	// URL is the link itself.
	URL     string
	Card    model.Inspection
	Verdict verdictView
	Film    filmView
	Run     evidence.Run
	// Altered is set when the link's run is not what "Open live" replays.
	Altered bool
}

func (s *Site) linkPage(c echo.Context) (err error) {
	holder, source := holderOf(c), filmSource{base: "/s/" + c.Param("token")}
	if source.card, err = holder.Inspect(c.Request().Context()); err != nil {
		return err
	}
	if source.exchanges, err = holder.Exchanges(c.Request().Context()); err != nil {
		return err
	}
	address, err := s.Address(c.Request())
	if err != nil {
		return err
	}
	return s.follow(c, briskly, func(ctx context.Context) (page, error) {
		if err := holder.Check(ctx); err != nil {
			return page{}, err
		}
		var err error
		source.trouble = ""
		if source.told, source.drawn, err = holder.Runs(ctx); err != nil {
			source.trouble = "the card cannot be replayed here just now"
		}
		// These may name the appliance's own files and servers.
		source.drawn.Reason = "the link's owner can see why"
		if source.told.Status == evidence.Errored {
			source.told.Reason = "the run broke off; " + source.drawn.Reason
		}
		o := source.told.Options
		return page{Template: "link", Title: titleOf(source.card.Name), Styles: []string{"film.css"}, Scripts: []string{"film.js"}, Data: linkView{
			Link: holder.Share, URL: address + source.base, Card: source.card, Verdict: source.verdict(), Film: source.view(c),
			Run: source.told, Altered: o.Live || o.App != "" || len(o.Routes)+len(o.Overlays)+len(o.Remaps) > 0,
		}}, nil
	})
}

func (s *Site) linkFile(c echo.Context) error {
	file, summary, err := holderOf(c).File(c.Request().Context())
	if err != nil {
		return err
	}
	return SendCard(c, file, summary)
}

// SendCard answers with a card's file as a download, and closes it.
func SendCard(c echo.Context, file io.ReadCloser, summary model.CardSummary) error {
	defer file.Close()
	header := c.Response().Header()
	header.Set(echo.HeaderContentLength, strconv.FormatInt(summary.Size, 10))
	header.Set(echo.HeaderContentDisposition, `attachment; filename="`+summary.ID[:12]+`.card"`)
	return stream(c, "application/zip", file)
}
