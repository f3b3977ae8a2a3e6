package web

import (
	"context"
	"errors"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

type runsView struct {
	runList
	Card  string
	Later bool
}

func (s *Site) runsPage(c echo.Context) error {
	window := lists.Page{Cursor: c.QueryParam("cursor")}
	var shown model.CardSummary
	if id := c.QueryParam("card"); id != "" {
		var err error
		if shown, err = s.appliance.Cards.Summary(c.Request().Context(), id); err != nil {
			return err
		}
	}
	return s.follow(c, calmly, func(ctx context.Context) (page, error) {
		list, err := s.listRuns(ctx, shown.ID, window)
		view := runsView{runList: list, Card: shown.ID, Later: window.Cursor != ""}
		return page{Template: "runs", Title: "Runs", Section: "runs", Scripts: []string{"compare.js"}, Data: view}, err
	})
}

type runView struct {
	Run     evidence.Run
	Verdict verdictView
	Film    filmView
	Origins []originView
	// Others are the runs to compare it with.
	Others   []model.RunSummary
	Findings model.FindingList
	Notes    model.AnnotationList
	// Baseline is set when the run's frames are its card's baseline.
	Baseline bool
	// Hardening is nil unless the visitor came from a finding of an experiment.
	Hardening *hardeningView
}

func (s *Site) runPage(c echo.Context) error {
	run, err := s.appliance.Runs.Get(c.Request().Context(), c.Param("id"), 0)
	if err != nil {
		return err
	}
	// A live run of a scenario has no card, and another's card may have been deleted.
	source, err := s.filmOfCard(c.Request().Context(), run.Card)
	if err != nil && run.Card != "" && fault.Explain(err).Class != fault.NotFound {
		return err
	} else if err != nil {
		source.base = "/cards/none"
	}
	hardening := s.hardeningOf(c, run.ID)
	return s.follow(c, calmly, func(ctx context.Context) (page, error) {
		view, err := s.runView(ctx, run.ID, &source)
		view.Hardening = hardening
		view.Verdict, view.Film = source.verdict(), source.view(c)
		return page{
			Template: "run", Title: "Run of " + titleOf(run.Name), Section: "runs", Data: view,
			Styles: []string{"film.css", "compare.css", "annotate.css"}, Scripts: []string{"film.js", "card.js", "compare.js", "origin.js"},
		}, err
	})
}

func (s *Site) runView(ctx context.Context, id string, source *filmSource) (view runView, err error) {
	if view.Run, err = s.appliance.Runs.Get(ctx, id, 0); err != nil || !view.Run.Status.Ended() {
		return view, err
	}
	source.told, source.drawn = view.Run, view.Run
	view.Origins = originsOf(view.Run, source.card.Journey)
	query := model.AnnotationQuery{Run: id}
	var others model.RunList
	if source.card.ID != "" {
		if drawn, err := s.appliance.Illustrations.OfRun(ctx, view.Run); err == nil && drawn.Status != evidence.Errored {
			source.drawn = drawn
		}
		if source.drawn.ID != id {
			query = model.AnnotationQuery{Card: source.card.ID}
		}
		baseline, _ := s.appliance.Baselines.Get(ctx, source.card.ID) // Most cards have none.
		view.Baseline = baseline.Run == id
		if others, err = s.appliance.Runs.OfLineage(ctx, source.card.ID, lists.Page{Limit: 20}); err != nil {
			return view, err
		}
	}
	view.Others = slices.DeleteFunc(others.Runs, func(r model.RunSummary) bool { return r.ID == id || !r.Status.Ended() })
	var findingsErr error
	view.Findings, findingsErr = s.appliance.Findings.List(ctx, id)
	view.Notes, err = s.appliance.Annotations.List(ctx, query)
	view.Notes.Annotations = slices.DeleteFunc(view.Notes.Annotations, func(n model.Annotation) bool { return n.Run != id && n.Run != source.drawn.ID })
	source.notes = &view.Notes
	return view, errors.Join(err, findingsErr)
}

type comparisonView struct {
	evidence.Comparison
	BeforeRun, AfterRun evidence.Run
}

// comparePage takes two runs, of which the older is "before", or with ?ordered the first.
func (s *Site) comparePage(c echo.Context) error {
	ctx, ids := c.Request().Context(), c.QueryParams()["run"]
	if len(ids) != 2 {
		return badRequest("a comparison takes two runs; pick them in the list of runs")
	}
	before, beforeErr := s.appliance.Runs.Get(ctx, ids[0], 0)
	after, afterErr := s.appliance.Runs.Get(ctx, ids[1], 0)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return err
	}
	if after.CreatedAt.Before(before.CreatedAt) && !c.QueryParams().Has("ordered") {
		before, after = after, before
	}
	comparison, err := s.appliance.Runs.Compare(ctx, model.CompareRequest{Before: before.ID, After: after.ID})
	if err != nil {
		return err
	}
	return s.render(c, page{
		Template: "compare", Title: "Comparison", Section: "runs", Styles: []string{"compare.css"}, Scripts: []string{"compare.js"},
		Data: comparisonView{comparison, before, after},
	})
}
