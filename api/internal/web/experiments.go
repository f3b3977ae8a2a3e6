package web

import (
	"context"
	"errors"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/model"
)

type experimentsView struct {
	cardHead
	// All holds the experiments on every revision.
	All []model.Experiment
	// Shown is the one that the address names, or else the newest.
	Shown *model.Experiment
}

func (s *Site) experimentsPage(c echo.Context) error {
	card, err := s.appliance.Cards.Inspect(c.Request().Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return s.follow(c, calmly, func(ctx context.Context) (page, error) {
		head, headErr := s.cardHead(ctx, card, "/experiments")
		list, err := s.appliance.Experiments.List(ctx, "")
		view := experimentsView{cardHead: head, All: slices.DeleteFunc(list.Experiments, func(x model.Experiment) bool {
			return !slices.ContainsFunc(head.Revisions, func(revision model.CardSummary) bool { return revision.ID == x.Card })
		})}
		id := c.QueryParam("shown")
		if id == "" && len(view.All) > 0 {
			id = view.All[0].ID
		}
		if id != "" && err == nil {
			view.Shown = new(model.Experiment)
			*view.Shown, err = s.appliance.Experiments.Get(ctx, id, 0)
		}
		p := cardPageOf("experiments", card, view)
		p.Scripts = append(p.Scripts, "experiments.js")
		return p, errors.Join(headErr, err)
	})
}

// hardeningView is what an experiment saw in one of its runs. The run alone may
// not show it: a blank page or junk text fails no check.
type hardeningView struct {
	model.Variant
	Experiment, Card string
}

// hardeningOf finds a run in the experiment that the address names.
func (s *Site) hardeningOf(c echo.Context, run string) *hardeningView {
	id := c.QueryParam("experiment")
	if id == "" {
		return nil
	}
	x, _ := s.appliance.Experiments.Get(c.Request().Context(), id, 0) // A run outlasts its experiment.
	for _, variant := range x.Variants {
		if variant.Run == run {
			return &hardeningView{variant, x.ID, x.Card}
		}
	}
	return nil
}
