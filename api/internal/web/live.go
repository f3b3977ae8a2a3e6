package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/access"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

const maxFormBytes = 256 << 10

// seat is someone's way to one stage: as the owner, through a link, or with a pass.
type seat struct {
	stage string
	// Base is the address of the stage's page.
	Base string
	// Back is the page to return to, and Reopen where a form opens the card again. A pass has neither.
	Back, Reopen string
	// Drives is set when the page takes control as it opens.
	Drives bool
	// Guest is set for a link's holder, who can keep nothing.
	Guest bool
}

type seatHandler func(echo.Context, seat) error

func (s *Site) liveRoutes(e *echo.Echo) {
	e.POST("/cards/:id/live", s.openForOwner, s.owner, smallBody)
	e.POST("/s/:token/live", s.openForHolder, s.holder, smallBody)
	e.GET("/record", s.recordPage, s.owner)
	e.POST("/record", s.startRecording, s.owner, smallBody)

	add := func(method, path string, handle seatHandler, forGuests bool) {
		e.Add(method, "/stages/:id"+path, s.ownerSeat(handle), s.owner, smallBody)
		e.Add(method, "/live/:pass"+path, s.passSeat(handle), smallBody)
		if forGuests {
			e.Add(method, "/s/:token/live/:id"+path, guestSeat(handle), s.holder, smallBody)
		}
	}
	add(http.MethodGet, "", s.livePage, true)
	add(http.MethodGet, "/socket", s.liveSocket, true)
	add(http.MethodPost, "/close", s.closeLive, true)
	add(http.MethodPost, "/notes", s.annotateLive, false)
	add(http.MethodPost, "/stop", s.stopRecording, false)
	add(http.MethodGet, "/picture", s.draftPicture, false)
	add(http.MethodPost, "/save", s.saveRecording, false)
}

func smallBody(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Request().Body = http.MaxBytesReader(c.Response(), c.Request().Body, maxFormBytes)
		return next(c)
	}
}

func (s *Site) ownerSeat(handle seatHandler) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := needsRun(c); err != nil {
			return err
		}
		id := c.Param("id")
		at := seat{stage: id, Base: "/stages/" + id, Back: "/stages", Drives: c.QueryParams().Has("drive")}
		if stage, err := s.appliance.Stages.Get(id); err == nil && stage.Kind == model.ReplayStage && at.Drives {
			at.Back, at.Reopen = "/cards/"+stage.Card, "/cards/"+stage.Card+"/live"
		}
		return handle(c, at)
	}
}

var errNoPass = &model.Problem{Status: http.StatusNotFound, Code: model.CodeStageNotFound, Detail: "this address leads to no stage; run the command again for a new one"}

// passSeat lets through whoever has a pass, until the token that asked for it ends.
func (s *Site) passSeat(handle seatHandler) echo.HandlerFunc {
	return func(c echo.Context) error {
		key := s.appliance.Passes.Find(c.Param("pass"))
		if key == nil {
			if err := s.config.TakeRate(c, ""); err != nil || s.config.Elsewhere(c) {
				return err
			}
			if !s.guesses.Take(access.Network(c.RealIP())) {
				return access.ErrTooManyTries
			}
			return errNoPass
		}
		ended := func(ctx context.Context) error {
			if errors.Is(key.Check(ctx), access.ErrUnknownToken) {
				return errNoPass
			}
			return nil
		}
		if err := cmp.Or(s.config.TakeRate(c, "pass "+key.Stage), ended(c.Request().Context())); err != nil {
			return err
		}
		return until(c, ended, func(c echo.Context) error {
			return handle(c, seat{stage: key.Stage, Base: "/live/" + c.Param("pass"), Drives: true})
		})
	}
}

// guestSeat gives no stage for one that is not the link's, so every handler finds it gone.
func guestSeat(handle seatHandler) echo.HandlerFunc {
	return func(c echo.Context) error {
		link := "/s/" + c.Param("token")
		at := seat{Back: link, Reopen: link + "/live", Drives: true, Guest: true}
		if stage, err := holderOf(c).Stage(c.Param("id")); err == nil {
			at.stage, at.Base = stage.ID, link+"/live/"+stage.ID
		}
		return handle(c, at)
	}
}

func (s *Site) openForOwner(c echo.Context) error {
	id, err := s.openLive(c, s.appliance.Stages.Close, func(ctx context.Context, step *int) (model.Stage, error) {
		return s.appliance.Stages.Open(ctx, model.StageRequest{Card: c.Param("id"), Step: step})
	})
	if err != nil {
		return s.unlessFull(c, seat{Back: "/cards/" + c.Param("id")}, err)
	}
	return c.Redirect(http.StatusSeeOther, "/stages/"+id+"?drive")
}

func (s *Site) openForHolder(c echo.Context) error {
	id, err := s.openLive(c, holderOf(c).CloseStage, holderOf(c).OpenStage)
	if err != nil {
		return s.unlessFull(c, seat{Back: "/s/" + c.Param("token"), Guest: true}, err)
	}
	return c.Redirect(http.StatusSeeOther, "/s/"+c.Param("token")+"/live/"+id)
}

type fullView struct {
	seat
	Limit, Step string
}

// unlessFull returns err, unless a browser has met the limit of stages. That gets a page to try again from.
func (s *Site) unlessFull(c echo.Context, at seat, err error) error {
	why := fault.Explain(err)
	if why.Code != model.CodeTooManyStages || !wantsPage(c.Request()) {
		return err
	}
	at.Reopen = at.Back + "/live"
	return s.render(c, page{Template: "live-full", Title: "No live stage is free", Status: http.StatusTooManyRequests, Data: fullView{at, why.Message, c.FormValue("step")}})
}

// openLive opens a stage at the form's step, in place of the one that the form names.
func (s *Site) openLive(c echo.Context, closeStage func(context.Context, string) error, open func(context.Context, *int) (model.Stage, error)) (string, error) {
	var step *int
	if text := c.FormValue("step"); text != "" {
		n, err := strconv.Atoi(text)
		if err != nil {
			return "", badRequest("the step is not a number; give 0 for the start, or none for the end")
		}
		step = &n
	}
	ctx := c.Request().Context()
	if old, err := s.appliance.Stages.Get(c.FormValue("replace")); err == nil && old.Kind == model.ReplayStage {
		_ = closeStage(ctx, old.ID) // It may be another's, or closed by now.
	}
	stage, err := open(ctx, step)
	if err == nil {
		s.appliance.Stages.CloseWhenAbandoned(stage.ID)
	}
	return stage.ID, err
}

type liveView struct {
	seat
	Stage     model.Stage
	Viewport  card.Viewport
	Recording bool
	// DemoLogin tells how to sign in to the demo shop.
	DemoLogin string
}

func (s *Site) livePage(c echo.Context, at seat) error {
	stage, err := s.appliance.Stages.Get(at.stage)
	viewport, gone := s.appliance.Stages.Viewport(at.stage)
	if errors.Join(err, gone) != nil {
		return s.afterStage(c, at)
	}
	view := liveView{seat: at, Stage: stage, Viewport: viewport, Recording: stage.Kind == model.CaptureStage}
	if c.QueryParams().Has("demo") {
		view.DemoLogin = demoLogin
	}
	return s.render(c, page{
		Template: "live", Title: titleOf(stage.Name), Data: view, Section: "stages", Scripts: []string{"live.js"}, Styles: []string{"live.css", "annotate.css"}, Wide: true,
	})
}

// afterStage shows the draft that a stage has left, or that it is closed.
func (s *Site) afterStage(c echo.Context, at seat) error {
	if !at.Guest {
		if draft, err := s.appliance.Drafts.Get(c.Request().Context(), at.stage); err == nil {
			return s.reviewPage(c, at, draft)
		}
	}
	if s.config.Elsewhere(c) {
		return nil
	}
	return s.render(c, page{Template: "live-closed", Title: "This stage is closed", Status: http.StatusNotFound, Data: at, Section: "stages"})
}

func (s *Site) closeLive(c echo.Context, at seat) error {
	if err := s.appliance.Stages.Close(c.Request().Context(), at.stage); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func (s *Site) annotateLive(c echo.Context, at seat) error {
	var drawn model.AnnotationRequest
	if err := c.Echo().JSONSerializer.Deserialize(c, &drawn); err != nil {
		return badRequest("the note is not JSON with a box and a note")
	}
	note, err := s.appliance.Annotations.Add(c.Request().Context(), model.AnnotationRequest{Stage: at.stage, Box: drawn.Box, Note: drawn.Note})
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, note)
}
