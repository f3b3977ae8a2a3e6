package web

import (
	"context"
	"errors"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// cardHead is the top of each of a card's pages.
type cardHead struct {
	Card model.Inspection
	// Tab is the path of the page below the card's own.
	Tab       string
	Revisions []model.CardSummary
	// Newer is the id of the newest revision, when that is another.
	Newer string
}

func (s *Site) cardHead(ctx context.Context, card model.Inspection, tab string) (cardHead, error) {
	history, err := s.appliance.Cards.History(ctx, card.ID)
	head := cardHead{Card: card, Tab: tab, Revisions: history.Cards}
	if len(history.Cards) > 0 && history.Cards[0].ID != card.ID {
		head.Newer = history.Cards[0].ID
	}
	return head, err
}

// Newest is the revision that names the card, and that a new name revises.
func (h cardHead) Newest() model.CardSummary {
	if h.Newer == "" {
		return h.Card.CardSummary
	}
	return h.Revisions[0]
}

func cardPageOf(template string, card model.Inspection, data any) page {
	return page{
		Template: template, Title: titleOf(card.Name), Section: "library", Data: data,
		Styles: []string{"film.css", "card.css", "annotate.css"}, Scripts: []string{"film.js", "card.js"},
	}
}

type cardView struct {
	cardHead
	Verdict  verdictView
	Film     filmView
	Runs     runList
	Baseline evidence.Baseline
	Links    model.ShareList
	Notes    model.AnnotationList
	Address  string
}

const runsOnACard = 6

func (s *Site) cardPage(c echo.Context) error {
	source, err := s.filmOfCard(c.Request().Context(), c.Param("id"))
	if err != nil {
		return err
	}
	address, err := s.Address(c.Request())
	if err != nil {
		return err
	}
	id := source.card.ID
	return s.follow(c, calmly, func(ctx context.Context) (page, error) {
		view := cardView{Address: address}
		var errs [5]error
		source.trouble = ""
		if source.drawn, errs[0] = s.appliance.Illustrations.OfCard(ctx, id); errs[0] != nil {
			source.trouble = fault.Explain(errs[0]).Message
		}
		view.cardHead, errs[1] = s.cardHead(ctx, source.card, "")
		view.Runs, errs[2] = s.listRuns(ctx, id, lists.Page{Limit: runsOnACard})
		view.Links, errs[3] = s.links.List(ctx, id)
		view.Notes, errs[4] = s.appliance.Annotations.List(ctx, model.AnnotationQuery{Card: id})
		view.Baseline, _ = s.appliance.Baselines.Get(ctx, id) // Most cards have none.
		source.told, source.notes = source.drawn, &view.Notes
		view.Verdict, view.Film = source.verdict(), source.view(c)
		return cardPageOf("card", source.card, view), errors.Join(errs[1:]...)
	})
}

func (s *Site) filmOfCard(ctx context.Context, id string) (filmSource, error) {
	card, err := s.appliance.Cards.Inspect(ctx, id)
	if err != nil {
		return filmSource{}, err
	}
	list, err := s.appliance.Cards.Exchanges(ctx, card.ID)
	return filmSource{card: card, exchanges: list.Exchanges, base: "/cards/" + card.ID}, err
}
