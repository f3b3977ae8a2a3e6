package web

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/demo"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

const demoLogin = "Sign in as " + demo.Email + " with the password " + demo.Password + ", add a plant, and apply the coupon WELCOME10."

type screenSize struct {
	Name string
	card.Viewport
	device card.Device
}

var screenSizes = []screenSize{
	{"Laptop", card.Viewport{Width: 1280, Height: 720}, card.Device{}},
	{"Desktop", card.Viewport{Width: 1920, Height: 1080}, card.Device{}},
	{"Tablet", card.Viewport{Width: 820, Height: 1180}, card.Device{Scale: 2, Touch: true, Mobile: true}},
	{"Phone", card.Viewport{Width: 390, Height: 844}, card.Device{Scale: 3, Touch: true, Mobile: true}},
}

type recordView struct {
	URL   string
	Size  screenSize
	Sizes []screenSize
	// Problem is why URL was refused, and Local is set when the command can record it.
	Problem string
	Local   bool
	Command string
}

func (s *Site) recordPage(c echo.Context) error {
	if err := needsRun(c); err != nil {
		return err
	}
	return s.showRecordPage(c, http.StatusOK, recordView{URL: c.QueryParam("url"), Size: screenSizes[0]})
}

func (s *Site) showRecordPage(c echo.Context, status int, view recordView) error {
	address, err := s.Address(c.Request())
	if err != nil {
		return err
	}
	app := "http://localhost:5173/"
	if view.Local {
		app = view.URL
	}
	view.Sizes = screenSizes
	view.Command = "reprobox record '" + strings.ReplaceAll(app, "'", "%27") + "' -o bug.card --server " + address
	return s.render(c, page{Template: "record", Title: "Record a bug", Status: status, Data: view, Section: "library", Styles: []string{"live.css"}})
}

func (s *Site) startRecording(c echo.Context) error {
	ctx, view := c.Request().Context(), recordView{URL: strings.TrimSpace(c.FormValue("url")), Size: screenSizes[0]}
	for _, size := range screenSizes {
		if size.Name == c.FormValue("size") {
			view.Size = size
		}
	}
	var stage model.Stage
	var err error
	query := "?drive"
	if c.FormValue("demo") != "" {
		query += "&demo"
		stage, err = s.appliance.Sample.Record(ctx, view.Size.Viewport)
	} else if view.URL, view.Local = completeURL(view.URL); view.Local {
		return s.showRecordPage(c, http.StatusOK, view)
	} else {
		scenario := &card.Scenario{URL: view.URL, Viewport: view.Size.Viewport, Device: view.Size.device}
		stage, err = s.appliance.Stages.Open(ctx, model.StageRequest{Capture: &model.CaptureRequest{Scenario: scenario}})
	}
	if err != nil {
		problem := s.config.Problem(err, c.Request())
		view.Problem = sentence(problem.Detail)
		return s.showRecordPage(c, problem.Status, view)
	}
	return c.Redirect(http.StatusSeeOther, "/stages/"+stage.ID+query)
}

// completeURL adds the scheme that an address bar would, and reports whether the address is on the visitor's own machine.
func completeURL(typed string) (address string, local bool) {
	_, rest, hasScheme := strings.Cut(typed, "://")
	u, err := weburl.Parse("http://" + cmp.Or(rest, typed))
	if err != nil {
		return typed, false
	}
	host := strings.ToLower(u.Hostname())
	local = weburl.IsLoopback(host)
	switch {
	case hasScheme || typed == "":
		return typed, local
	case local:
		return "http://" + typed, true
	}
	return "https://" + typed, false
}

func (s *Site) stopRecording(c echo.Context, at seat) error {
	if _, err := s.appliance.Stages.EndRecording(c.Request().Context(), at.stage); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

type reviewView struct {
	seat
	Draft model.Draft
	Bug   card.Bug
	Steps []string
	// Pictured is set when the card would hold a picture, in which nothing is redacted.
	Pictured bool
}

func (s *Site) reviewPage(c echo.Context, at seat, draft model.Draft) error {
	drafted, err := s.appliance.Drafts.Card(c.Request().Context(), draft.ID)
	if err != nil {
		return err
	}
	view := reviewView{seat: at, Draft: draft, Bug: drafted.Bug, Pictured: drafted.Picture != nil}
	for _, step := range drafted.Journey {
		view.Steps = append(view.Steps, stepText(step, drafted.Redactions))
	}
	return s.render(c, page{Template: "record-review", Title: "Review and save", Data: view, Section: "stages", Scripts: []string{"record.js"}, Styles: []string{"live.css"}})
}

func (s *Site) draftPicture(c echo.Context, at seat) error {
	picture, err := s.appliance.Drafts.Picture(c.Request().Context(), at.stage)
	if err != nil {
		return err
	}
	return c.Blob(http.StatusOK, "image/png", picture)
}

func (s *Site) saveRecording(c echo.Context, at seat) error {
	var req model.SaveRequest
	if err := c.Echo().JSONSerializer.Deserialize(c, &req); err != nil {
		return badRequest("the description is not JSON with a name and a bug, or is too long")
	}
	summary, err := s.appliance.Drafts.Save(c.Request().Context(), at.stage, req)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, summary)
}
