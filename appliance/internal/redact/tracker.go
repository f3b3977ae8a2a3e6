package redact

import (
	"encoding/json"
	"reflect"
	"slices"
	"sync"

	"github.com/reprobox/reprobox/cardstore/card"
)

// A Tracker keeps the secrets of a capture that is still going out of all that it tells.
// Each secret has one stand-in from first to last. It is safe for concurrent use.
type Tracker struct {
	mu     sync.Mutex
	finder *finder
	known  []Secret
	// latest made the last replacements.
	latest *Replacer
	// read holds the exchanges that were whole when they were searched.
	read map[exchangeKey]bool
}

type exchangeKey struct {
	startMS float64
	url     string
}

// NewTracker returns a tracker that knows no secret yet.
func NewTracker(rules Rules) (*Tracker, error) {
	f, err := newFinder(rules)
	return &Tracker{finder: f, read: map[exchangeKey]bool{}}, err
}

// Learn adds secrets that the caller knows, and stand-ins to [Reuse].
func (t *Tracker) Learn(known []Secret) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.known = append(t.known, known...)
	t.finder.known(known)
}

// Search finds the secrets in what has been recorded so far. It reads each answer once.
func (t *Tracker) Search(sofar *card.Card, blobs card.Blobs) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	unread := *sofar
	unread.Exchanges = slices.DeleteFunc(slices.Clone(sofar.Exchanges), func(x card.Exchange) bool {
		key := exchangeKey{x.Start.MS, x.Request.URL}
		isRead := t.read[key]
		t.read[key] = x.Response != nil && x.Response.Body != nil
		return isRead
	})
	return t.finder.card(&unread, blobs, nil)
}

// Hide returns a copy of a value without secrets, also those that only the value itself shows.
func Hide[T any](t *Tracker, value T) (T, error) {
	var clean T
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, &clean)
	}
	if err != nil {
		return clean, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.finder.text("", string(text), origin{})
	// An outline says "Your new key" in one node, and gives the key in the next.
	page := origin{reader: &reader{}}
	eachString(reflect.ValueOf(&clean), "", func(_, text string) string {
		t.finder.text("", text, page)
		return text
	})
	t.latest = t.finder.replacer(t.known)
	t.latest.Value(&clean)
	return clean, nil
}

// Reveal puts the secrets back in a step that quotes their stand-ins, for the page has the real ones.
func (t *Tracker) Reveal(step *card.Step) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.latest == nil {
		return
	}
	back := &Replacer{index: newIndex()}
	for _, e := range t.latest.entries {
		if e.reach == everywhere {
			reversed := &entry{Secret: Secret{Value: e.StandIn, StandIn: e.Value}, random: e.random}
			back.index.add(reversed.Value, reversed.StandIn, reversed)
			back.index.pieces.add(reversed)
		}
	}
	back.Value(step)
}

// Secrets returns what [Card] must know to give the stand-ins that were shown.
func (t *Tracker) Secrets() []Secret {
	t.mu.Lock()
	defer t.mu.Unlock()
	secrets := slices.Clone(t.known)
	for _, s := range t.latest.Secrets() {
		s.found = true
		secrets = append(secrets, s)
	}
	return secrets
}

// Copy returns a copy of a value without the known secrets, and without those that it shows itself.
func Copy[T any](rules Rules, known []Secret, value T) (T, error) {
	t, err := NewTracker(rules)
	if err != nil {
		return value, err
	}
	t.Learn(known)
	return Hide(t, value)
}
