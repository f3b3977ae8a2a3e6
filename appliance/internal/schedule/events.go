package schedule

import (
	"net/http"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Event is something that happened. Those from one tab or worker come in their order;
// nothing is assumed of the order between two of them, or between one and the proxy.
type Event interface{ apply(*Scheduler) }

// Target is a tab or a worker.
type Target struct {
	Handle                Handle
	Worker, ServiceWorker bool
}

// What DevTools tells of loads and frames.
type (
	// LoadBegan is a request or a WebSocket that the page has begun, or the next hop of a redirect, which keeps its ID.
	LoadBegan struct {
		ID          string
		Target      Target
		Method, URL string
		// Header holds only what the renderer set, and Body is empty when it is large.
		Header http.Header
		Body   string
		Kind   card.Kind
		// TopLevel is set for the document of a tab, and Own for a page of the driver's, which it answers itself.
		TopLevel, Own bool
		// Frame and Loader name the frame and the document of the load. Loader is empty in workers.
		Frame, Loader string
	}
	// HeadPassed is the browser's network taking in a status and headers. It is only a hint, and need not come.
	HeadPassed struct{ ID string }
	// LoadAnswered is the page receiving a status and headers.
	LoadAnswered struct{ ID string }
	// LoadAdvanced is the page receiving part of a body.
	LoadAdvanced struct {
		ID    string
		Bytes int64
	}
	// LoadEnded is the end of a load, good or bad.
	LoadEnded struct{ ID string }
	// SocketUsed is a message that the page sent or received.
	SocketUsed struct {
		ID   string
		Sent bool
	}
	// NavigationBegan is a frame setting out for URL, which is empty if it is not known.
	NavigationBegan struct{ Frame, URL string }
	// NavigationOver is a frame that has stopped loading.
	NavigationOver struct{ Frame string }
	// Navigated is a frame showing a new document. Tab is set when that is a tab's own.
	Navigated struct {
		Frame, Loader string
		Tab           Handle
	}
	// FrameGone is an iframe leaving its page.
	FrameGone struct{ Frame string }
	// TargetGone is a tab closing or a worker ending.
	TargetGone struct{ Target Handle }
	// RealmsChanged lists the living documents and workers, oldest first.
	RealmsChanged struct {
		Realms      []Realm
		NewDocument bool
	}
	// TasksRan is the end of a RunFor.
	TasksRan struct{}
	// Stirred is anything else that happened in the page.
	Stirred struct{}
)

// What the page's realms tell.
type (
	// Reported is how a realm stands. Answer is set when a RollCall asked.
	Reported struct {
		Realm  Handle
		Report Report
		Answer bool
	}
	// Blocking is a synchronous request that is about to be sent.
	Blocking struct{ URL string }
	// Bodiless is a fetch whose answer has no body for the page to read.
	Bodiless struct{ URL string }
	// Stored is a task that wrote to Web Storage.
	Stored struct{}
	// ClockRead is where Chromium's clock stands, in page time.
	ClockRead struct{ NativeMS float64 }
	// AnimationEnds is the page time at which the next animation ends.
	AnimationEnds struct{ PageMS float64 }
)

// What the proxy tells.
type (
	// Arrived is a request that the proxy holds.
	Arrived struct {
		Handle            Handle
		Method, URL, Host string
		Header            http.Header
		Body              []byte
		Preflight         bool
		// Order grows in the order in which the browser sent requests to one origin.
		Order      uint64
		Connection Connection
	}
	// Left is a request that is over, for either side.
	Left struct{ Request Handle }
	// Heard is a WebSocket message from the page.
	Heard struct {
		Request Handle
		Data    []byte
		Binary  bool
	}
	// Resized is a connection whose capacity may have changed.
	Resized struct{ Connection Connection }
)

// Connection is one from the browser to the proxy.
type Connection struct {
	Handle Handle
	// Capacity is how many requests can be open on it, and Carries the start of their URLs.
	Capacity int
	Carries  string
}

// What the driver tells.
type (
	// StepBegan is step N starting to act or to watch.
	StepBegan struct{ N int }
	// Decided is the answer to a question of Decide.
	Decided struct {
		Question Question
		Plan     *answer.Answer
	}
	// Failed ends the replay.
	Failed struct{ Err error }
	// Woke follows an Alarm.
	Woke struct{}
)

func (e Failed) apply(s *Scheduler) { s.fail(e.Err) }

func (Woke) apply(s *Scheduler) {
	s.alarm = 0
	s.watchArrivals()
}
