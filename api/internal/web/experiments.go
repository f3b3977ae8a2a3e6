package web

import (
	"context"
	"errors"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/model"
)

type experimentsView struct {
	cardHead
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
		list, err := s.appliance.Experiments.List(ctx, card.ID)
		view := experimentsView{cardHead: head, All: list.Experiments}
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
