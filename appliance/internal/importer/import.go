package importer

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// The codes of the [*card.Error] that bad input gives.
const (
	CodeHAR     card.Code = "har_invalid"
	CodeEmpty   card.Code = "har_empty"
	CodeJourney card.Code = "journey_invalid"
	CodeStorage card.Code = "storage_invalid"
)

// Input is what a card is made from. Only HAR is needed.
type Input struct {
	// HAR is a HAR file, plain, gzipped or in a zip with its side files.
	HAR io.Reader
	// Files holds the side files of a plain HAR.
	Files fs.FS
	// Journey is a Chrome DevTools Recorder flow or a scenario.
	Journey []byte
	// Uploads holds what the journey's upload steps send, by the step's value.
	Uploads map[string][]byte
	// Storage is a Playwright storage state or a cookie export.
	Storage []byte
	// URL is the start page, in place of the journey's or the HAR's first.
	URL  string
	Name string
}

// Import makes a valid card that is not yet redacted, and lists what was wrong
// with the input. Input that cannot be used gives a [*card.Error] or a [*card.LimitError].
func Import(in Input, blobs card.BlobStore) (*card.Card, []string, error) {
	if in.URL != "" {
		if err := card.CheckURL(in.URL); err != nil {
			return nil, nil, placed("start page", err)
		}
	}
	var flow Flow
	var state *card.State
	var stateWarnings []string
	var err error
	if in.Journey != nil {
		if flow, err = Journey(in.Journey); err != nil {
			return nil, nil, placed("journey", err)
		}
	}
	if in.Storage != nil {
		if state, stateWarnings, err = Storage(in.Storage); err != nil {
			return nil, nil, placed("storage", err)
		}
	}
	a, err := readArchive(in.HAR, in.Files, blobs)
	if err != nil {
		return nil, nil, err
	}

	c := a.card(cmp.Or(in.URL, flow.URL))
	c.Name = cmp.Or(in.Name, flow.Name, c.Name)
	c.Bug, c.Journey = flow.Bug(), flow.Journey()
	c.Environment.Viewport, c.Environment.Device = flow.Viewport, flow.Device
	c.Environment.TimeZone, c.Environment.ColorScheme = flow.TimeZone, flow.ColorScheme
	c.Environment.Locale = cmp.Or(flow.Locale, c.Environment.Locale)
	c.Environment = c.Environment.OrDefault()
	c.Limitations = append(c.Limitations, flow.Limitations...)
	a.addState(c, state)
	if err := errors.Join(a.chooseSelects(c, flow), a.placeTargets(c, flow), a.completeSteps(c, in.Uploads)); err != nil {
		return nil, nil, err
	}
	if err := c.Validate(); err != nil {
		return nil, nil, err
	}
	warnings := append(a.warnings.all(), stateWarnings...)
	for _, l := range c.Limitations {
		warnings = append(warnings, l.Detail)
	}
	return c, warnings, nil
}

// placed says which of the inputs is at fault.
func placed(input string, err error) error {
	if bad, ok := errors.AsType[*card.Error](err); ok {
		bad.Place = strings.TrimSuffix(input+": "+bad.Place, ": ")
	}
	return err
}

func (a *archive) card(start string) *card.Card {
	var seed [16]byte
	_, _ = rand.Read(seed[:]) // never fails
	c := &card.Card{
		Format: card.Format, Lineage: card.NewLineage(), Source: card.SourceImport,
		StartTime: a.start, Seed: hex.EncodeToString(seed[:]), Name: "import",
	}
	for _, e := range a.entries {
		c.Exchanges = append(c.Exchanges, e.Exchange)
	}
	a.chooseStart(c, start)
	if u, err := weburl.Parse(c.URL); err == nil && u.Host != "" {
		c.Name = u.Host + strings.TrimSuffix(u.Path, "/")
	}
	c.Limitations = append(c.Limitations, a.limitations()...)
	return c
}

// completeSteps supplies what a journey names but does not hold.
func (a *archive) completeSteps(c *card.Card, uploads map[string][]byte) error {
	for i, step := range c.Journey {
		place := fmt.Sprintf("journey: step %d", i+1)
		if step.Action.EntersText() && step.Value == nil {
			return &card.Error{Code: CodeJourney, Place: place, Cause: "an import has no credential to type",
				Fix: `give the step the "value" that was typed while the HAR was recorded; it is redacted like any password`}
		}
		if step.Action != card.Upload {
			continue
		}
		data, ok := uploads[*step.Value]
		if !ok {
			return &card.Error{Code: CodeJourney, Place: place, Cause: "the file " + quote(*step.Value) + " was not given", Fix: "put it beside the scenario"}
		}
		blob, err := a.blobs.Put(strings.NewReader(string(data)))
		if err != nil {
			return err
		}
		if c.Files == nil {
			c.Files = map[string]card.Blob{}
		}
		c.Files[*step.Value] = blob
	}
	return nil
}

// warnings keeps the first few of what may be thousands.
type warnings struct {
	first []string
	more  int
}

func (w *warnings) add(format string, args ...any) {
	const most = 50
	if len(w.first) < most {
		w.first = append(w.first, fmt.Sprintf(format, args...))
	} else {
		w.more++
	}
}

func (w *warnings) all() []string {
	if w.more > 0 {
		return append(w.first, fmt.Sprintf("and %d more warnings", w.more))
	}
	return w.first
}

// quote shows foreign text on one short line. An address loses its query,
// because messages are not redacted and a cut secret would not be recognised.
func quote(text string) string {
	const most = 100
	if at := strings.IndexAny(text, "?#"); at >= 0 && strings.Contains(text[:at], "://") {
		text = text[:at+1] + "…"
	}
	if chars := []rune(text); len(chars) > most {
		text = string(chars[:most]) + "…"
	}
	return fmt.Sprintf("%q", text)
}
