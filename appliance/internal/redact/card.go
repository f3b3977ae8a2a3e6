package redact

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strconv"

	"github.com/reprobox/reprobox/appliance/internal/contentcoding"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Card replaces the secrets in c, in place, and lists them in c.Redactions.
// Changed content is put in blobs as new blobs; the old ones stay there, so
// only the blobs that c names afterwards may be kept. After an error c is
// partly redacted and must be dropped.
func Card(c *card.Card, blobs card.BlobStore, rules Rules, known []Secret) (Redacted, error) {
	r, err := Find(c, blobs, rules, known)
	if err != nil {
		return Redacted{}, err
	}
	w := &rewriter{Replacer: r, blobs: blobs, counts: map[string]int{}, digests: digests{}, at: beforeThePage}
	typed := w.steps(c)
	for _, part := range []any{&c.URL, &c.MCP, &c.Initial} {
		w.strings(part)
	}
	if err := w.files(c); err != nil {
		return Redacted{}, err
	}
	if err := w.exchanges(c.Exchanges); err != nil {
		return Redacted{}, err
	}
	w.at = afterThePage
	for _, part := range []any{&c.Outcomes, &c.Remaps, &c.Final, &c.Console, &c.Limitations} {
		w.strings(part)
	}
	w.at = neverSeen
	for _, part := range []any{&c.Name, &c.Change, &c.Bug, &c.Allow} {
		w.strings(part)
	}
	for i := range c.Realms {
		w.strings(&c.Realms[i].Key)
	}
	c.Redactions = w.redactions(c.Redactions, typed)
	redacted := Redacted{Review: Describe(c), Replacer: r, Drawn: w.drawn(c)}
	redacted.Notes = append(w.notes(redacted.Drawn), redacted.Notes...)
	return redacted, nil
}

// rewriter applies a replacer to one card.
type rewriter struct {
	*Replacer
	blobs card.BlobStore
	// counts holds how often each stand-in was put in.
	counts map[string]int
	// at places the text that is being rewritten.
	at      sighting
	digests digests
}

func (w *rewriter) edits(data []byte, p place) []edit {
	edits := w.index.edits(data, p)
	for _, e := range edits {
		for _, hit := range e.hits {
			w.counts[hit.StandIn]++
			hit.sent = hit.sent || !w.at.given
			if w.at.ms < hit.first.ms {
				hit.first = w.at
			}
		}
	}
	return edits
}

// drawn lists the secrets that the card's seeds would give away.
func (w *rewriter) drawn(c *card.Card) []string {
	var values []string
	for _, e := range w.entries {
		if e.isDrawn() && c.Source != card.SourceImport {
			values = append(values, e.Value)
		}
	}
	return values
}

func (w *rewriter) text(name, text string) string {
	data := []byte(text)
	return string(apply(data, w.edits(data, place{name: name})))
}

func (w *rewriter) strings(pointer any) { eachString(reflect.ValueOf(pointer), "", w.text) }

// steps returns the secret that each step types, by the step's name. However short, a secret
// is replaced where it is typed, and in what a check on that field expects or found.
func (w *rewriter) steps(c *card.Card) map[string]*entry {
	typed := map[string]*entry{}
	original := c.Journey
	c.Journey = slices.Clone(original)
	for i := range c.Journey {
		step := &c.Journey[i]
		// A check may quote what the page made.
		if w.at = beforeThePage; step.Action.Watches() {
			w.at = afterThePage
		}
		secret := w.entryOf(step.Value)
		isTyped := secret != nil && typesSecret(c, i)
		if isTyped {
			typed[stepName(i)] = secret
		}
		if isTyped || secret != nil && readsTyped(original, i, typed) {
			step.Value = nil
			w.strings(step)
			step.Value = w.standInFor(secret)
		} else {
			w.strings(step)
		}
		if i < len(c.Outcomes) {
			if found := w.entryOf(c.Outcomes[i].Found); found != nil && readsTyped(original, i, typed) {
				c.Outcomes[i].Found = w.standInFor(found)
			}
		}
	}
	w.at = beforeThePage
	return typed
}

// entryOf is the secret that is all of a value, or nil.
func (w *rewriter) entryOf(value *string) *entry {
	if at := slices.IndexFunc(w.entries, func(e *entry) bool { return value != nil && e.Value == *value }); at >= 0 {
		return w.entries[at]
	}
	return nil
}

func (w *rewriter) standInFor(secret *entry) *string {
	w.counts[secret.StandIn]++
	return new(secret.StandIn)
}

// readsTyped reports whether a step checks the field that a secret was typed in.
func readsTyped(journey []card.Step, index int, typed map[string]*entry) bool {
	for i, earlier := range journey[:index] {
		if typed[stepName(i)] != nil && reflect.DeepEqual(earlier.Element, journey[index].Element) {
			return true
		}
	}
	return namesPasswordField(journey[index].Element)
}

// exchanges does requests first, then code, then the pages that hold the code's digests.
func (w *rewriter) exchanges(exchanges []card.Exchange) error {
	for _, pass := range []func(*card.Exchange) error{w.sent, w.code, w.received} {
		// Code is loaded after the code that holds its hash.
		for i := range slices.Backward(exchanges) {
			if err := pass(&exchanges[i]); err != nil {
				return fmt.Errorf("replacing the secrets of request %d: %w", i+1, err)
			}
		}
	}
	for _, x := range exchanges {
		if x.Response != nil {
			w.digests.inHeader(x.Response.Header)
		}
	}
	return nil
}

func (w *rewriter) sent(x *card.Exchange) error {
	// The app's server has its secrets from its settings, not from the page.
	w.at = sighting{ms: x.Start.MS, given: x.Kind == card.KindServer}
	w.strings(&x.Request)
	if _, err := w.blob(&x.Request.Body, x.Request.Header, inData); err != nil {
		return err
	}
	return w.messages(x, true)
}

func (w *rewriter) messages(x *card.Exchange, fromClient bool) error {
	for i := range x.Messages {
		if m := &x.Messages[i]; m.FromClient == fromClient {
			w.at = sighting{ms: m.At.MS, given: !fromClient}
			m.Text = w.text("", m.Text)
			if _, err := w.blob(&m.Binary, nil, inData); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *rewriter) code(x *card.Exchange) error {
	if x.Response == nil || scopeOf(x, w.blobs) != inCode {
		return nil
	}
	w.at = sighting{ms: x.Response.At.MS, given: true}
	return w.answerBody(x)
}

func (w *rewriter) received(x *card.Exchange) error {
	w.at = neverSeen
	x.Error, x.CausedBy = w.text("", x.Error), w.text("", x.CausedBy)
	w.strings(&x.Minted)
	if x.Response != nil {
		w.at = sighting{ms: x.Response.At.MS, given: true}
		w.strings(&x.Response.Header)
		if scopeOf(x, w.blobs) != inCode {
			if err := w.answerBody(x); err != nil {
				return err
			}
		}
	}
	return w.messages(x, false)
}

func (w *rewriter) answerBody(x *card.Exchange) error {
	edits, err := w.blob(&x.Response.Body, x.Response.Header, scopeOf(x, w.blobs))
	var oldEnd, newEnd int64
	for i := range x.Response.Chunks {
		chunk := &x.Response.Chunks[i]
		oldEnd += chunk.Size
		end := moved(oldEnd, edits)
		chunk.Size, newEnd = end-newEnd, end
	}
	return err
}

// moved is where an offset lies after the edits.
func moved(offset int64, edits []edit) int64 {
	shift := 0
	for _, e := range edits {
		if int64(e.start) >= offset {
			break
		}
		if int64(e.end) > offset {
			return min(offset, int64(e.start+len(e.with))) + int64(shift)
		}
		shift += len(e.with) - (e.end - e.start)
	}
	return offset + int64(shift)
}

func (w *rewriter) blob(b **card.Blob, header http.Header, s scope) ([]edit, error) {
	if *b == nil || len(w.entries) == 0 {
		return nil, nil
	}
	data, err := card.ReadBlob(w.blobs, *b)
	if err != nil {
		return nil, err
	}
	edits := w.bodyEdits(data, header, s)
	if len(edits) == 0 {
		return nil, nil
	}
	changed := apply(data, edits)
	if s == inCode {
		w.digests.note(data, changed)
	}
	if len(changed) != len(data) && header.Get("Content-Length") != "" {
		header.Set("Content-Length", strconv.Itoa(len(changed)))
	}
	*b, err = card.PutBytes(w.blobs, changed)
	return edits, err
}

func (w *rewriter) bodyEdits(data []byte, header http.Header, s scope) []edit {
	plain, coding := contentcoding.Unpack(data, header.Get("Content-Encoding"))
	edits := w.edits(plain, place{scope: s})
	switch {
	case coding != "" && len(edits) > 0:
		return []edit{{end: len(data), with: contentcoding.Pack(apply(plain, edits), coding)}}
	case coding == "" && s == inMarkup:
		return w.digests.inPage(data, edits)
	case coding == "" && s == inCode: // A bundler's loader holds the hashes of its chunks.
		return merge(edits, w.digests.edits(data))
	}
	return edits
}

func (w *rewriter) files(c *card.Card) error {
	if len(c.Files) == 0 {
		return nil
	}
	files := make(map[string]card.Blob, len(c.Files))
	for name, file := range c.Files {
		b := &file
		if _, err := w.blob(&b, nil, inData); err != nil {
			return fmt.Errorf("replacing the secrets of the uploaded file %q: %w", w.Text(name), err)
		}
		files[w.text("", name)] = *b
	}
	c.Files = files
	return nil
}

// redactions keeps the earlier ones, and adds one for each step that types a secret and each other secret.
func (w *rewriter) redactions(earlier []card.Redaction, typed map[string]*entry) []card.Redaction {
	all := slices.DeleteFunc(slices.Clone(earlier), func(r card.Redaction) bool { return r.StandIn == "" })
	for _, e := range w.entries {
		var names []string
		for _, name := range e.names {
			if typed[name] == e {
				names = append(names, name)
			}
		}
		if names == nil {
			names = []string{w.Text(e.Name)}
		}
		for _, name := range names {
			if count := w.counts[e.StandIn]; count > 0 {
				all = append(all, card.Redaction{Kind: e.Kind, Name: name, StandIn: e.StandIn, Count: count})
			}
		}
	}
	return all
}
