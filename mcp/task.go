package mcp

import (
	"slices"
	"sync"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/internal/weburl"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

// task narrows a session. Only the cards that the session itself makes ever
// join it. The nil task allows everything.
type task struct {
	origins []string
	// links are the share links that it was given.
	links []string

	mu    sync.Mutex
	cards []client.CardSummary
}

func (s *session) currentTask() *task {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.task
}

// swapTask reports whether the session's task was old.
func (s *session) swapTask(old, next *task) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.task != old {
		return false
	}
	s.task = next
	return true
}

func (t *task) join(card client.CardSummary) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.ContainsFunc(t.cards, func(known client.CardSummary) bool { return known.ID == card.ID }) {
		t.cards = append(t.cards, card)
	}
}

func (t *task) list() []client.CardSummary {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.cards)
}

// allowLineage counts a card's revisions as that card.
func (t *task) allowLineage(lineage string) error {
	if t == nil || slices.ContainsFunc(t.list(), func(card client.CardSummary) bool { return card.Lineage == lineage }) {
		return nil
	}
	return fault.New(fault.OutsideTask, "that card is not part of the task; list_cards shows those that are")
}

func (t *task) allowURL(address string) error {
	if t == nil || slices.Contains(t.origins, weburl.Origin(address)) {
		return nil
	}
	return fault.New(fault.OutsideTask, "%.100q is not among the task's origins %v", weburl.Origin(address), t.origins)
}
