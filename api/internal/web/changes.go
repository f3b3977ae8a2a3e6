package web

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

type changesView struct {
	Files, App, Base string
	Command          string
	// Asked is set once files are named.
	Asked             bool
	Affected, Skipped []model.AffectedCard
	// Checked holds the cards that have run, regressions first.
	Checked []checkedCard
}

type checkedCard struct {
	model.Blame
	Name, Failure string
}

// changesPage tells which cards a change affects. Its script runs them, and adds
// each to the address as run=RUN, or run=RUN.BASE_RUN.
func (s *Site) changesPage(c echo.Context) error {
	address, err := s.Address(c.Request())
	if err != nil {
		return err
	}
	view := changesView{Files: c.QueryParam("files"), App: c.QueryParam("app"), Base: c.QueryParam("base")}
	view.Command = "git diff --name-only main | reprobox run cards/ --app http://localhost:5173 --server " + address + " --changed -"
	if runs := c.QueryParams()["run"]; len(runs) > 0 {
		view.Checked, err = s.checkedCards(c.Request().Context(), runs)
	} else if files := linesOf(view.Files); len(files) > 0 {
		err = s.findAffected(c.Request().Context(), files, &view)
	}
	if err != nil {
		return err
	}
	return s.follow(c, calmly, func(context.Context) (page, error) {
		return page{Template: "changes", Title: "Check a change", Section: "library", Scripts: []string{"changes.js"}, Data: view}, nil
	})
}

func linesOf(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func (s *Site) findAffected(ctx context.Context, files []string, view *changesView) error {
	req := model.AffectedRequest{Files: files}
	for window := (lists.Page{}); ; {
		list, err := s.appliance.Cards.Latest(ctx, "", cardstore.NewestFirst, window)
		if err != nil {
			return err
		}
		for _, card := range list.Cards {
			req.Cards = append(req.Cards, card.ID)
		}
		if window.Cursor = list.Next; list.Next == "" {
			break
		}
	}
	list, err := s.appliance.Changes.Affected(ctx, req)
	view.Asked = true
	for _, card := range list.Cards {
		if card.Affected {
			view.Affected = append(view.Affected, card)
		} else {
			view.Skipped = append(view.Skipped, card)
		}
	}
	return err
}

func (s *Site) checkedCards(ctx context.Context, runs []string) ([]checkedCard, error) {
	var checked []checkedCard
	for _, ids := range runs {
		id, base, _ := strings.Cut(ids, ".")
		run, err := s.appliance.Runs.Get(ctx, id, 0)
		if err != nil {
			return nil, err
		}
		blame, err := s.appliance.Changes.Blame(ctx, id, base)
		if err != nil {
			return nil, err
		}
		card := checkedCard{Blame: blame, Name: run.Name}
		if run.Status != evidence.Passed {
			card.Failure = run.Reason
		}
		checked = append(checked, card)
	}
	order := []model.BlameKind{model.BlameRegression, model.BlameFinding, model.BlamePassed}
	slices.SortStableFunc(checked, func(a, b checkedCard) int {
		return cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind))
	})
	return checked, nil
}
