// Package cardtext writes a card as lines for a diff. It leaves out what differs in every capture, such as times and headers.
package cardtext

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// largestBody is written out; a larger one is named by its hash, as code is.
const largestBody = 256 << 10

type writer struct {
	strings.Builder
	bodies card.Blobs
	err    error
}

// Of returns the text of a card.
func Of(c *card.Card, bodies card.Blobs) (string, error) {
	w := &writer{bodies: bodies}
	w.line("name %s", c.Name)
	w.line("url %s", c.URL)
	w.line("made %s by %s", c.StartTime.UTC().Format(time.RFC3339), c.Source)
	if c.Parent != "" {
		w.line("revises %.12s: %s", c.Parent, c.Change)
	}
	for _, part := range []struct {
		name  string
		value any
	}{{"bug", c.Bug}, {"allow", c.Allow}, {"environment", c.Environment}, {"files", c.Files}, {"remaps", c.Remaps}, {"initial_state", c.Initial}} {
		if text := compact(part.value); !slices.Contains([]string{"null", "{}", "[]"}, text) {
			w.line("%s", part.name)
			w.block("  ", []byte(text))
		}
	}
	// Steps have no numbers, so that a new one changes one line.
	for i, step := range c.Journey {
		if w.line("step %s", compact(step)); i < len(c.Outcomes) && c.Outcomes[i].Status != card.StepOK {
			w.line("  %s", strings.TrimSpace(fmt.Sprint(c.Outcomes[i].Status, " ", c.Outcomes[i].Error, *cmp.Or(c.Outcomes[i].Found, new("")))))
		}
	}
	// Requests race, so their order is no part of the text.
	exchanges := slices.Clone(c.Exchanges)
	slices.SortStableFunc(exchanges, func(a, b card.Exchange) int {
		return cmp.Or(cmp.Compare(a.Request.URL, b.Request.URL), cmp.Compare(a.Request.Method, b.Request.Method))
	})
	for _, x := range exchanges {
		w.exchange(x)
	}
	for _, entry := range c.Console {
		if entry.Level == "error" {
			w.line("error %s", strings.TrimSpace(entry.Text+" "+entry.Source))
		}
	}
	return w.String(), w.err
}

func (w *writer) line(format string, args ...any) {
	w.WriteString(term.Safe(fmt.Sprintf(format, args...)) + "\n")
}

func (w *writer) exchange(x card.Exchange) {
	answer := string(x.Ending)
	if x.Response != nil {
		answer = fmt.Sprint(x.Response.Status)
	}
	w.line("%s %s %s -> %s", x.Kind, x.Request.Method, x.Request.URL, answer)
	isData := slices.Contains([]card.Kind{card.KindFetch, card.KindXHR, card.KindEventSource, card.KindServer}, x.Kind)
	w.body("  > ", x.Request.Body, true)
	if x.Response != nil {
		w.body("  < ", x.Response.Body, isData)
	}
	for _, m := range x.Messages {
		mark := map[bool]string{true: "  > ", false: "  < "}[m.FromClient]
		w.block(mark, []byte(m.Text))
		w.body(mark, m.Binary, false)
	}
}

func (w *writer) body(mark string, blob *card.Blob, isData bool) {
	if blob == nil {
		return
	}
	if isData && blob.Size <= largestBody {
		content, err := card.ReadBlob(w.bodies, blob)
		if w.err = cmp.Or(w.err, err); utf8.Valid(content) {
			w.block(mark, content)
			return
		}
	}
	w.line("%s%d bytes, %.12s", mark, blob.Size, blob.SHA256)
}

// block gives JSON a line for each value.
func (w *writer) block(mark string, content []byte) {
	var indented bytes.Buffer
	if json.Indent(&indented, content, "", "  ") == nil {
		content = indented.Bytes()
	}
	for line := range bytes.Lines(content) {
		w.line("%s%s", mark, bytes.TrimRight(line, "\r\n"))
	}
}

func compact(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was read from JSON.
	return strings.TrimSpace(text.String())
}
