package schedule

import (
	"time"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Action is something that the driver finishes before it calls Next again.
type Action interface{ action() }

// RunFor lets the page's tasks run until none is left, and Chromium's clock by Duration. It ends in a TasksRan.
type RunFor struct{ Duration time.Duration }

// Wait ends at the next event, or after Limit of real time.
type Wait struct{ Limit time.Duration }

// RollCall asks realms how they stand. Each gives a Reported that is an answer: a document
// before the action ends, and a worker when its tasks are done. One document also
// compares Chromium's clock with NativeMS, and a ClockRead follows if they differ.
type RollCall struct {
	Realms   []Handle
	NativeMS float64
}

// HandOver has a realm give its finished work to the page, in the order it was asked for.
type HandOver struct{ Realm Handle }

// Advance moves every realm's clock to PageMS, which lets the timers on the way run.
type Advance struct {
	PageMS float64
	// WithinTick is set when no new tick begins.
	WithinTick bool
}

// Frame runs one frame in every tab.
type Frame struct {
	PageMS float64
	// AdvanceMS, unless it is 0, is an Advance that goes first and has no timer to run.
	AdvanceMS float64
	// Jumped is set when the frame before was more than a tick ago.
	Jumped bool
}

// ReadClock ends in a ClockRead, if there is a document to read Chromium's clock.
type ReadClock struct{}

// AskAnimations ends in an AnimationEnds, if an animation is running.
type AskAnimations struct{}

// Decide finds answers in the order of its questions, and gives a Decided for each.
// As an effect it goes on beside whatever else the driver does.
type Decide struct{ Questions []Question }

// Question is a request that needs its answer.
type Question struct {
	Request answer.Request
	// TopLevel is set for the document of a tab.
	TopLevel bool
	load     *load
}

func (RunFor) action()        {}
func (Wait) action()          {}
func (RollCall) action()      {}
func (HandOver) action()      {}
func (Advance) action()       {}
func (Frame) action()         {}
func (ReadClock) action()     {}
func (AskAnimations) action() {}
func (Decide) action()        {}

// Effect is something that the driver sets going at once, in order, and does not wait for.
type Effect interface{ effect() }

// Send gives a request one part of its answer. For a WebSocket that is the handshake.
type Send struct {
	To   Handle
	Kind card.Kind
	Plan *answer.Answer
	Part int
}

// SendMessage gives a WebSocket a message.
type SendMessage struct {
	To      Handle
	Message answer.Message
}

// Bypassed tells of an image that the page got from somewhere else than the proxy.
type Bypassed struct{ URL string }

// Flush has DevTools send the events that it keeps until the page's task ends.
type Flush struct{}

// Alarm asks for a Woke after this much real time, in place of any earlier Alarm.
type Alarm struct{ After time.Duration }

func (Send) effect()        {}
func (SendMessage) effect() {}
func (Bypassed) effect()    {}
func (Flush) effect()       {}
func (Alarm) effect()       {}
func (Decide) effect()      {}
