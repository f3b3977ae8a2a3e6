package evidence

import "fmt"

// HarmKind is a way in which changed code does harm.
type HarmKind string

// The kinds of harm.
const (
	NewError HarmKind = "error"
	NewWrite HarmKind = "write"
)

// Harm is an uncaught error or an unanswered write of an app, which the captured code did not have.
type Harm struct {
	Kind HarmKind `json:"kind"`
	// Text is the error's first line, or the request's method and URL.
	Text string `json:"text"`
	// Detail is where the error was thrown, or why the request missed.
	Detail string `json:"detail,omitempty"`
	Step   int    `json:"step"`
}

// String says what happened, and what to do if that is meant.
func (h Harm) String() string {
	if h.Kind == NewWrite {
		return fmt.Sprintf("the app sent a write that the capture did not have, %.300s (%s); if that is intended, record it with `capture --update`, or allow it with `edit --allow-write`", h.Text, h.Detail)
	}
	where := ""
	if h.Detail != "" {
		where = " at " + h.Detail
	}
	return fmt.Sprintf("the app threw an error that the capture did not have, %.300q%s; if that is intended, allow it with `edit --allow-error`", h.Text, where)
}
