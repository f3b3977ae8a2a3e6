package card

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/reprobox/reprobox/cardstore/card/jsonc"
)

const recapture = "undo any edit to the card, or capture it again"

var (
	lineageForm = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	// pageWithoutServer is where else a journey may end: on a blank page, on the
	// browser's error page, or on a document that the app made.
	pageWithoutServer = regexp.MustCompile(`^(about:blank($|[?#])|chrome-error:|blob:https?://)`)
)

// NewLineage draws the lineage of a card that revises no other.
func NewLineage() string {
	var random [16]byte
	_, _ = rand.Read(random[:]) // never fails
	return hex.EncodeToString(random[:])
}

// Validate returns an [*Error] or a [*LimitError] for the first rule of the
// format that c breaks. It does not read blobs.
func (c *Card) Validate() error {
	if c.Format > Format {
		return newer(c.Format)
	}
	if err := errors.Join(
		within(LimitSteps, int64(len(c.Journey)), MaxSteps),
		within(LimitExchanges, int64(len(c.Exchanges)), MaxExchanges),
		within(LimitConsole, int64(len(c.Console)), MaxConsole),
	); err != nil {
		return err
	}
	for _, check := range []func() *Error{c.checkIdentity, c.checkPages, c.checkJourney, c.checkExchanges, c.checkRealms, c.checkBlobs} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Card) checkIdentity() *Error {
	switch {
	case c.Format < FirstFormat:
		return invalid("format", recapture, "is missing or below %d", FirstFormat)
	case !lineageForm.MatchString(c.Lineage):
		return invalid("lineage", recapture, "%s is not 1 to 64 letters, digits, - and _", quote(c.Lineage))
	case c.Parent != "" && !IsHash(c.Parent):
		return invalid("parent", recapture, "%s is not a card's id", quote(c.Parent))
	case c.StartTime.IsZero():
		return invalid("start_time", recapture, "is missing")
	}
	if err := c.Environment.check(); err != nil {
		return err.under("environment")
	}
	return oneOf("source", "source", c.Source, []Source{SourceCapture, SourceRecord, SourceImport})
}

func (c *Card) checkPages() *Error {
	blocked := slices.ContainsFunc(c.Limitations, func(l Limitation) bool { return l.Blocks })
	if c.URL == "" && !blocked {
		return checkURL("url", "")
	}
	if c.MCP != nil {
		if err := c.MCP.check(); err != nil {
			return err
		}
	}
	pages := [][2]string{{"url", c.URL}, {"origin", c.Origin}}
	for i, state := range []*State{c.Initial, c.Final} {
		if state == nil {
			continue
		}
		place := [...]string{"initial_state", "final_state"}[i]
		if !pageWithoutServer.MatchString(state.URL) {
			pages = append(pages, [2]string{place + ".url", state.URL})
		}
		for n, origin := range state.Origins {
			pages = append(pages, [2]string{fmt.Sprintf("%s.origins[%d].origin", place, n), origin.Origin})
		}
	}
	for _, page := range pages {
		if err := checkURL(page[0], page[1]); page[1] != "" && err != nil {
			return err
		}
	}
	return nil
}

func (c *Card) checkJourney() *Error {
	if len(c.Outcomes) > len(c.Journey) {
		return invalid("outcomes", recapture, "there are %d for %d steps", len(c.Outcomes), len(c.Journey))
	}
	for i, step := range c.Journey {
		place := fmt.Sprintf("journey[%d]", i)
		if err := cmp.Or(step.check(), step.checkFit(c.MCP != nil)); err != nil {
			return err.under(place)
		}
		if step.Action != Upload {
			continue
		}
		if _, ok := c.Files[*step.Value]; !ok {
			return invalid(place+".value", "capture the journey again, so that the file travels in the card",
				"the card holds no file %s", quote(*step.Value))
		}
	}
	return nil
}

func (c *Card) checkExchanges() *Error {
	for i := range c.Exchanges {
		if err := c.Exchanges[i].check(); err != nil {
			return err.under(fmt.Sprintf("exchanges[%d]", i))
		}
	}
	for i, remap := range c.Remaps {
		if remap.Pattern == "" || remap.Exchange < 0 || remap.Exchange >= len(c.Exchanges) {
			return invalid(fmt.Sprintf("remaps[%d]", i), "give a pattern and the index of an exchange, from 0",
				"maps %s to exchange %d of %d", quote(remap.Pattern), remap.Exchange, len(c.Exchanges))
		}
	}
	return nil
}

func (e *Exchange) check() *Error {
	if e.Request.Method == "" {
		return invalid("request.method", recapture, "is missing")
	}
	if !isExchangeURL(e.Request.URL) {
		return invalid("request.url", recapture, "%s is not http, https, ws or wss", quote(e.Request.URL))
	}
	if err := oneOf("ending", "ending", e.Ending, []Ending{EndComplete, EndOpen, EndFailed}); err != nil {
		return err
	}
	r := e.Response
	if r == nil {
		return nil
	}
	if r.Status < 100 || r.Status > 999 {
		return invalid("response.status", recapture, "%d is not an HTTP status", r.Status)
	}
	if len(r.Chunks) == 0 {
		return nil
	}
	var left int64
	if r.Body != nil {
		left = r.Body.Size
	}
	for _, chunk := range r.Chunks {
		if chunk.Size < 0 || chunk.Size > left {
			left = -1
			break
		}
		left -= chunk.Size
	}
	if left != 0 {
		return invalid("response.chunks", recapture, "their sizes do not add up to the body's")
	}
	return nil
}

func (c *Card) checkBlobs() *Error {
	var previous string
	for _, b := range c.Blobs() {
		switch {
		case !IsHash(b.SHA256):
			return invalid("sha256", recapture, "%s is not a SHA-256 in lower-case hex", quote(b.SHA256))
		case b.Size < 0, b.Size > MaxUnpackedSize, b.SHA256 == previous:
			return invalid("size", recapture, "the body %s cannot have %d bytes", b.SHA256, b.Size)
		}
		previous = b.SHA256
	}
	return nil
}

func oneOf[T ~string](place, what string, got T, choices []T) *Error {
	if slices.Contains(choices, got) {
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	if got == "" {
		return invalid(place, jsonc.Suggest("", names), "the %s is missing", what)
	}
	return invalid(place, jsonc.Suggest(string(got), names), "unknown %s %s", what, quote(string(got)))
}

// orNil keeps a nil *Error from becoming an error that is not nil.
func orNil(err *Error) error {
	if err == nil {
		return nil
	}
	return err
}
