package browser

import (
	"net/http"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Event is something that happened in a Context: one of the types below.
type Event any

// LoadStarted is a request or a WebSocket that the page has begun, or the next
// hop of a redirect, which keeps its ID.
type LoadStarted struct {
	ID     string
	Target *Target
	Method string
	// URL has no fragment.
	URL string
	// Header holds only what the renderer set.
	Header http.Header
	// Body is empty when it is large or holds files.
	Body string
	Kind card.Kind
	// TopLevel is set for the document of a tab.
	TopLevel bool
	// FrameID and Loader name the frame and the document that the load belongs
	// to. Loader is empty in workers.
	FrameID string
	Loader  string
	// At is when the page asked, which on a busy machine is long before DevTools tells. A socket has none.
	At time.Time
}

// HeadPassed is the browser's network taking in a status and headers, just before the page does.
type HeadPassed struct{ ID string }

// LoadAnswered is the page receiving a status and headers.
type LoadAnswered struct {
	ID     string
	Status int
}

// LoadAdvanced is the page receiving part of a body.
type LoadAdvanced struct {
	ID    string
	Bytes int64
}

// LoadEnded is the end of a load; Error is empty when it completed.
type LoadEnded struct {
	ID    string
	Error string
}

// SocketMessage is a message that the page sent or received.
type SocketMessage struct {
	ID   string
	Sent bool
}

// Told is what a page script passed to Binding.
type Told struct {
	Target *Target
	// Realm is nil for a world of our own, and for a worker that has not begun.
	Realm   *Realm
	Payload string
}

// Logged is a console message or an uncaught error, without step and time.
type Logged struct {
	Entry card.ConsoleEntry
	// ErrorID names an uncaught error for ErrorHandled.
	ErrorID int
}

// ErrorHandled takes back a rejection that found a handler after all.
type ErrorHandled struct{ ErrorID int }

// DialogOpened blocks its tab until Tab.AnswerDialog.
type DialogOpened struct {
	Tab *Tab
	// Type is alert, confirm, prompt or beforeunload.
	Type    string
	Message string
	Default string
}

// Navigated is a frame showing a new document.
type Navigated struct {
	Tab      *Tab
	FrameID  string
	Loader   string
	URL      string
	TopLevel bool
}

// NavigationBegan is a frame setting out for another document. Its request
// follows a moment later.
type NavigationBegan struct{ FrameID, URL string }

// NavigationOver is a frame that has stopped loading.
type NavigationOver struct{ FrameID string }

// TimeStopped is the end of a Tab.RunFor.
type TimeStopped struct{}

// FrameGone is an iframe leaving its page.
type FrameGone struct{ FrameID string }

// DownloadStarted is the page saving a file, which [Context.Download] reads once it has ended.
type DownloadStarted struct{ ID, URL, Name string }

// DownloadEnded is the end of a download.
type DownloadEnded struct {
	ID       string
	Complete bool
}

// TabOpened is a popup or a new tab. URL is where it is going, if its opener has told.
type TabOpened struct {
	Tab *Tab
	URL string
}

// TargetGone is a tab closing or a worker ending.
type TargetGone struct{ Target *Target }

// RealmsChanged is a change in Context.Realms.
type RealmsChanged struct{ NewDocument bool }
