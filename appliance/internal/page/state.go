package page

import (
	"context"
	"encoding/json"

	"github.com/reprobox/reprobox/cardstore/card"
)

type saved[T any] struct {
	State       T
	Limitations []card.Limitation
}

// SaveStorage reads the local storage, session storage, IndexedDB and private files of the
// document's origin. The limitations name what a card cannot hold. A document
// that has no storage, such as a sandboxed frame, gives an empty state.
func SaveStorage(ctx context.Context, frame Frame) (card.OriginState, []card.Limitation, error) {
	result, err := call[saved[card.OriginState]](ctx, frame, "saveStorage")
	return result.State, result.Limitations, err
}

// RestoreStorage writes state into a document of its origin. It replaces the
// items and databases that state names, which no page may have open.
func RestoreStorage(ctx context.Context, frame Frame, state card.OriginState) error {
	return do(ctx, frame, "restoreStorage", state)
}

// SaveView reads the URL, history state, form values, focus and scroll offsets.
// Passwords are among the values, in fields of type password, for redaction to
// replace.
func SaveView(ctx context.Context, frame Frame) (card.State, []card.Limitation, error) {
	result, err := call[saved[card.State]](ctx, frame, "saveView")
	return result.State, result.Limitations, err
}

// Missing is what [RestoreView] could not set yet.
type Missing struct {
	// Problems has a line for each thing; none means that the view is restored.
	Problems []string
	// Rest is what to pass to the next try.
	Rest card.State
}

// RestoreView sets the form values, focus and scroll offsets of state. A field
// that it changes gets input and change events.
func RestoreView(ctx context.Context, frame Frame, state card.State) (Missing, error) {
	return call[Missing](ctx, frame, "restoreView", card.State{Fields: state.Fields, Focus: state.Focus, Scrolls: state.Scrolls})
}

// RestoreHistoryState replaces the state of the current history entry. A router
// reads it as it starts, so set it in a blank document at the saved URL and reload.
func RestoreHistoryState(ctx context.Context, frame Frame, state json.RawMessage) error {
	if len(state) == 0 {
		return nil
	}
	return do(ctx, frame, "restoreHistoryState", state)
}
