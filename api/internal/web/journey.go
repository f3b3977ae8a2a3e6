package web

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

type journeyView struct {
	cardHead
	Steps    []journeyStep
	Problems []model.JourneyProblem
	// Run is the replay that the diagram and the problems go by, once there is one.
	Run       string
	Replaying bool
}

// Diagram is the diagram's address, up to its format.
func (v journeyView) Diagram() string {
	return diagramAt(url.Values{"card": {v.Card.ID}, "run": {v.Run}})
}

func diagramAt(query url.Values) string { return "/v1/journeys?" + query.Encode() + "&format=" }

type journeyStep struct {
	filmStep
	JSON string
}

func (s *Site) journeyPage(c echo.Context) error {
	inspection, err := s.appliance.Cards.Inspect(c.Request().Context(), c.Param("id"))
	if err != nil {
		return err
	}
	var view journeyView
	return s.follow(c, briskly, func(ctx context.Context) (page, error) {
		var err error
		if view.Run == "" {
			view, err = s.judgeJourney(ctx, inspection)
		}
		if err == nil {
			view.cardHead, err = s.cardHead(ctx, inspection, "/journey")
		}
		p := cardPageOf("journey", inspection, view)
		p.Scripts = append(p.Scripts, "journey.js")
		return p, err
	})
}

// judgeJourney goes by the capture until the card's replay has ended, and when it cannot replay.
func (s *Site) judgeJourney(ctx context.Context, inspection model.Inspection) (journeyView, error) {
	var view journeyView
	source := filmSource{card: inspection}
	if run, err := s.appliance.Illustrations.OfCard(ctx, inspection.ID); err == nil && run.Status != evidence.Errored {
		if view.Replaying = !run.Status.Ended(); !view.Replaying {
			source.told, view.Run = run, run.ID
		}
	}
	validation, err := s.appliance.Journeys.Validate(ctx, inspection.ID, model.ValidateRequest{Run: view.Run, Static: view.Run == ""})
	view.Problems = validation.Problems
	steps := source.steps()
	for i, step := range inspection.Journey {
		text, jsonErr := indented(step)
		view.Steps, err = append(view.Steps, journeyStep{steps[i+1], text}), errors.Join(err, jsonErr)
	}
	return view, err
}

func indented(step card.Step) (string, error) {
	text, err := json.MarshalIndent(step, "", "  ")
	return string(text), err
}

// cardsInADiagram keeps a merged diagram small enough to read.
const cardsInADiagram = 50

type journeysView struct {
	model.CardList
	Search, Diagram string
}

func (s *Site) journeysPage(c echo.Context) error {
	return s.follow(c, calmly, func(ctx context.Context) (page, error) {
		list, err := s.appliance.Cards.Latest(ctx, c.QueryParam("q"), cardstore.NewestFirst, lists.Page{Limit: cardsInADiagram})
		query := url.Values{}
		for _, summary := range list.Cards {
			query.Add("card", summary.ID)
		}
		view := journeysView{list, c.QueryParam("q"), diagramAt(query)}
		return page{Template: "journeys", Title: "Journeys", Section: "library", Styles: []string{"library.css", "card.css"}, Scripts: []string{"search.js"}, Data: view}, err
	})
}
