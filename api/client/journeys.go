package client

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/reprobox/reprobox/api/client/internal/rest"
	"github.com/reprobox/reprobox/appliance/model"
)

// A journey's diagram and problems.
type (
	DiagramFormat   = model.DiagramFormat
	ValidateRequest = model.ValidateRequest
	Validation      = model.Validation
	JourneyProblem  = model.JourneyProblem
)

// The forms of a diagram.
const (
	DiagramText    = model.DiagramText
	DiagramMermaid = model.DiagramMermaid
	DiagramSVG     = model.DiagramSVG
	DiagramPNG     = model.DiagramPNG
	DiagramJSON    = model.DiagramJSON
)

// Diagram draws the journeys of cards as one state machine. With one card, runID
// may name a run that tells how its steps went.
func (c *Client) Diagram(ctx context.Context, cardIDs []string, runID string, format DiagramFormat) ([]byte, error) {
	return readAll(c.rest.DrawJourney(ctx, &rest.DrawJourneyParams{Card: cardIDs, Run: runID, Format: string(format)}))
}

// Validate lists what keeps a card's journey from proving a bug or its fix. It lends as [Client.Run] does.
func (c *Client) Validate(ctx context.Context, cardID string, req ValidateRequest) (Validation, error) {
	release, err := c.lendFor(ctx, &req.Tunnel, req.Options)
	if err != nil {
		return Validation{}, err
	}
	defer release()
	return decode[Validation](c.rest.ValidateJourney(ctx, cardID, req))
}

// ExportReport returns a Markdown bug report. runID, if not "", tells what was
// observed; reference is the file or link by which its reader gets the card.
func (c *Client) ExportReport(ctx context.Context, cardID, runID, reference string) (string, error) {
	report, err := readAll(c.rest.ExportReport(ctx, cardID, &rest.ExportReportParams{Run: runID, Reference: reference}))
	return string(report), err
}

// ExportPlaywright streams a zip of a Playwright test with its HAR and storage state.
func (c *Client) ExportPlaywright(ctx context.Context, cardID string) (io.ReadCloser, error) {
	return stream(c.rest.ExportPlaywright(ctx, cardID))
}

// PlaywrightFiles is [Client.ExportPlaywright] unpacked, with what the test cannot reproduce.
func (c *Client) PlaywrightFiles(ctx context.Context, cardID string) (files fs.FS, warnings []string, err error) {
	data, err := readAll(c.rest.ExportPlaywright(ctx, cardID))
	if err != nil {
		return nil, nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, nil, fmt.Errorf("the export broke off: %w; see the appliance's log", err)
	}
	return archive, strings.FieldsFunc(archive.Comment, func(r rune) bool { return r == '\n' }), nil
}
