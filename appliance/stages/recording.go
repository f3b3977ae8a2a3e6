package stages

import (
	"strings"
	"sync"

	"github.com/reprobox/reprobox/appliance/internal/proof"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// recording is what a capture stage needs to become a draft, and to keep its
// secrets out of all that it tells before then.
type recording struct {
	scenario *card.Scenario
	// parent is the card that the capture updates.
	parent  *cardstore.OpenedCard
	profile string
	rules   redact.Rules
	secrets *redact.Tracker

	mu sync.Mutex
	// notes are what its person wrote about the page.
	notes []string
}

func (r *recording) addNote(note *model.Annotation) {
	text := strings.TrimSpace(note.Note)
	if note.Element != nil {
		text = "On " + note.Element.Element.Describe() + ": " + text
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notes = append(r.notes, text)
}

// withNotes adds a line to a description for each note.
func (r *recording) withNotes(description string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.TrimPrefix(strings.Join(append([]string{description}, r.notes...), "\n"), "\n")
}

// scrubbed returns a copy of a stage's result without secrets. A replay has none to begin with.
func scrubbed[T any](s *session, result T) (T, error) {
	if s.recording == nil {
		return result, nil
	}
	if err := s.recording.secrets.Search(s.Recorded(), s.blobs); err != nil {
		var nothing T
		return nothing, err
	}
	return redact.Hide(s.recording.secrets, result)
}

func (s *session) scrubbedText(text string) string {
	clean, _ := scrubbed(s, text) // It is empty after an error.
	return clean
}

// claim is what the card that a capture made should do in a replay.
func (s *session) claim(c *card.Card, captured evidence.Run) proof.Claim {
	if s.recording.parent == nil {
		return proof.Claim{Card: c, Blobs: s.blobs, Captured: &captured}
	}
	// An update keeps the bug's own answers, so its checks rightly find other things than they did just now.
	claim := proof.Claim{Card: c, Blobs: s.blobs}
	if s.options.App != "" && captured.Server == nil {
		claim.App, claim.Options = s.reach.App, s.options
	}
	return claim
}
