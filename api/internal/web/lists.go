package web

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/model"
)

func (s *Site) stagesPage(c echo.Context) error {
	return s.follow(c, briskly, func(context.Context) (page, error) {
		return page{Template: "stages", Title: "Stages", Section: "stages", Data: s.appliance.Stages.List()}, nil
	})
}

func (s *Site) linksPage(c echo.Context) error {
	return s.follow(c, calmly, func(ctx context.Context) (page, error) {
		list, err := s.links.List(ctx, "")
		return page{Template: "links", Title: "Links", Section: "links", Data: list}, err
	})
}

type notesView struct {
	model.AnnotationList
	Resolved bool
}

func (s *Site) notesPage(c echo.Context) error {
	query := model.AnnotationQuery{Status: model.AnnotationOpen}
	if c.QueryParams().Has("resolved") {
		query.Status = model.AnnotationResolved
	}
	return s.follow(c, calmly, func(ctx context.Context) (page, error) {
		list, err := s.appliance.Annotations.List(ctx, query)
		view := notesView{list, query.Status == model.AnnotationResolved}
		return page{Template: "notes", Title: "Notes", Section: "notes", Styles: []string{"annotate.css"}, Data: view}, err
	})
}

type agentsView struct {
	model.AgentSettings
	Address string
}

func (s *Site) agentsPage(c echo.Context) error {
	settings, err := s.appliance.Agents.Get(c.Request().Context())
	if err != nil {
		return err
	}
	address, err := s.Address(c.Request())
	if err != nil {
		return err
	}
	return s.render(c, page{Template: "agents", Title: "Agents", Section: "agents", Scripts: []string{"agents.js"}, Data: agentsView{settings, address}})
}
