package appliance

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"io"

	"github.com/reprobox/reprobox/appliance/internal/journey"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const maxMergedCards = 200

// Diagram draws the journeys of cards as one state machine, and returns its
// media type too. A run, if named, tells how the steps of its card went.
func (a *Appliance) Diagram(ctx context.Context, cardIDs []string, runID string, format model.DiagramFormat) ([]byte, string, error) {
	if len(cardIDs) == 0 || len(cardIDs) > maxMergedCards || runID != "" && len(cardIDs) > 1 {
		return nil, "", invalid(model.CodeBadRequest, "name 1 to %d cards, or one card and a run of it", maxMergedCards)
	}
	walks := make([]journey.Walk, len(cardIDs))
	for i, id := range cardIDs {
		var err error
		if walks[i], _, err = a.walk(ctx, id, runID); err != nil {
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
	return nil, "", invalid(model.CodeBadRequest, "%.40q is no format of a diagram; use text, mermaid, svg, png or json", format)
}

// walk reads a card, and a run of it unless runID is empty. It also returns the card's whole id.
func (a *Appliance) walk(ctx context.Context, cardID, runID string) (journey.Walk, string, error) {
	opened, err := a.openCard(ctx, cardID)
	if err != nil {
		return journey.Walk{}, "", err
	}
	defer opened.Close()
	w, id := journey.Walk{Card: opened.Card}, opened.Summary.ID
	if runID == "" {
		return w, id, nil
	}
	run, err := a.endedRun(ctx, runID)
	if err == nil && run.Card != id {
		err = invalid(model.CodeBadRequest, "run %s is not one of the card %.12s; take one from `reprobox runs %.12[2]s`", run.ID, id)
	}
	w.Run = &run
	return w, id, err
}

// Validate lists what keeps a card's journey from proving a bug or its fix.
func (a *Appliance) Validate(ctx context.Context, cardID string, req model.ValidateRequest) (model.Validation, error) {
	w, id, err := a.walk(ctx, cardID, req.Run)
	if err == nil && req.Run == "" && !req.Static {
		w.Run, err = a.replayUnlisted(ctx, id, req)
	}
	if err != nil {
		return model.Validation{}, err
	}
	return model.Validation{Card: id, Problems: mapped(journey.Validate(w), func(p journey.Problem) model.JourneyProblem { return model.JourneyProblem(p) })}, nil
}

func (a *Appliance) replayUnlisted(ctx context.Context, cardID string, req model.ValidateRequest) (*evidence.Run, error) {
	b, err := a.openBench(ctx, cardID, req.Options, req.Tunnel)
	if err != nil {
		return nil, err
	}
	defer b.close()
	trials, err := b.tryAll(ctx, setup{card: b.opened.Card, options: req.Options})
	return &trials[0].Run, cmp.Or(err, hungUnchanged(trials))
}

// ExportReport writes a card as a Markdown bug report. reference is how its reader gets the card.
func (a *Appliance) ExportReport(ctx context.Context, cardID, runID, reference string) (string, error) {
	w, id, err := a.walk(ctx, cardID, runID)
	if err != nil {
		return "", err
	}
	return journey.Markdown(w, cmp.Or(reference, id)), nil
}

// ExportPlaywright writes a zip of a Playwright test and the files that it
// needs. The zip's comment lists what the test cannot reproduce, a line each.
func (a *Appliance) ExportPlaywright(ctx context.Context, cardID string, w io.Writer) error {
	const longestComment = 60_000
	opened, err := a.openCard(ctx, cardID)
	if err != nil {
		return err
	}
	defer opened.Close()
	if err := refuseMCP(opened.Card, "and Playwright has no steps that call a server's tools; run the card itself in CI, or export it as a scenario"); err != nil {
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
