// Package journeys draws, validates and exports the journeys of stored cards.
package journeys

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"io"

	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/experiments"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/journey"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/runs"
)

// Reader reads journeys, with the runs that tell how they went.
type Reader struct {
	cards       *cards.Library
	runs        *runs.Archive
	experiments *experiments.Lab
}

func New(cards *cards.Library, runs *runs.Archive, experiments *experiments.Lab) *Reader {
	return &Reader{cards: cards, runs: runs, experiments: experiments}
}

const maxMergedCards = 200

// Diagram draws the journeys of cards as one state machine, and returns its
// media type too. A run, if named, tells how the steps of its card went.
func (r *Reader) Diagram(ctx context.Context, cardIDs []string, runID string, format model.DiagramFormat) ([]byte, string, error) {
	if len(cardIDs) == 0 || len(cardIDs) > maxMergedCards || runID != "" && len(cardIDs) > 1 {
		return nil, "", fault.Invalidf(model.CodeBadRequest, "name 1 to %d cards, or one card and a run of it", maxMergedCards)
	}
	walks := make([]journey.Walk, len(cardIDs))
	for i, id := range cardIDs {
		var err error
		if walks[i], _, err = r.walk(ctx, id, runID); err != nil {
			return nil, "", err
		}
	}
	const plainText = "text/plain; charset=utf-8"
	switch machine := journey.Build(walks...); cmp.Or(format, model.DiagramJSON) {
	case model.DiagramText:
		return []byte(machine.Text()), plainText, nil
	case model.DiagramMermaid:
		return []byte(machine.Mermaid()), plainText, nil
	case model.DiagramSVG:
		return machine.SVG(), "image/svg+xml", nil
	case model.DiagramPNG:
		picture, err := machine.PNG()
		return picture, "image/png", err
	case model.DiagramJSON:
		encoded, err := json.Marshal(machine)
		return append(encoded, '\n'), "application/json", err
	}
	return nil, "", fault.Invalidf(model.CodeBadRequest, "%.40q is no format of a diagram; use text, mermaid, svg, png or json", format)
}

// walk reads a card, and a run of it unless runID is empty. It also returns the card's whole id.
func (r *Reader) walk(ctx context.Context, cardID, runID string) (journey.Walk, string, error) {
	opened, err := r.cards.Open(ctx, cardID)
	if err != nil {
		return journey.Walk{}, "", err
	}
	defer opened.Close()
	w, id := journey.Walk{Card: opened.Card}, opened.Summary.ID
	if runID == "" {
		return w, id, nil
	}
	run, err := r.runs.Ended(ctx, runID)
	if err == nil && run.Card != id {
		err = fault.Invalidf(model.CodeBadRequest, "run %s is not one of the card %.12s; take one from `reprobox runs %.12[2]s`", run.ID, id)
	}
	w.Run = &run
	return w, id, err
}

// Validate lists what keeps a card's journey from proving a bug or its fix.
func (r *Reader) Validate(ctx context.Context, cardID string, req model.ValidateRequest) (model.Validation, error) {
	w, id, err := r.walk(ctx, cardID, req.Run)
	if err == nil && req.Run == "" && !req.Static {
		w.Run, err = r.experiments.ReplayUnlisted(ctx, id, req)
	}
	if err != nil {
		return model.Validation{}, err
	}
	return model.Validation{Card: id, Problems: lists.Map(journey.Validate(w), func(p journey.Problem) model.JourneyProblem { return model.JourneyProblem(p) })}, nil
}

// ExportReport writes a card as a Markdown bug report. reference is how its reader gets the card.
func (r *Reader) ExportReport(ctx context.Context, cardID, runID, reference string) (string, error) {
	w, id, err := r.walk(ctx, cardID, runID)
	if err != nil {
		return "", err
	}
	return journey.Markdown(w, cmp.Or(reference, id)), nil
}

// ExportPlaywright writes a zip of a Playwright test and the files that it
// needs. The zip's comment lists what the test cannot reproduce, a line each.
func (r *Reader) ExportPlaywright(ctx context.Context, cardID string, w io.Writer) error {
	const longestComment = 60_000
	opened, err := r.cards.Open(ctx, cardID)
	if err != nil {
		return err
	}
	defer opened.Close()
	if err := plan.RefuseMCP(opened.Card, "and Playwright has no steps that call a server's tools; run the card itself in CI, or export it as a scenario"); err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	warnings, err := journey.Playwright(opened.Card, opened, archive.Create)
	if err != nil {
		return err
	}
	var comment string
	for _, warning := range warnings {
		if len(comment)+len(warning) < longestComment {
			comment += warning + "\n"
		}
	}
	if err := archive.SetComment(comment); err != nil {
		return err
	}
	return archive.Close()
}
