package stage

import (
	"errors"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/pool"
	"github.com/reprobox/reprobox/appliance/internal/replay"
	"github.com/reprobox/reprobox/appliance/internal/schedule"
	"github.com/reprobox/reprobox/appliance/internal/stage/steps"
	"github.com/reprobox/reprobox/appliance/serverlink"
)

// Error is a failure of the stage, as opposed to a fact about its page.
type Error struct {
	Code    string
	Message string
}

func (e *Error) Error() string { return e.Message }

// The codes of an Error.
const (
	CodeNoBrowser   = "no_browser"
	CodeBrowserDied = "browser_died"
	CodePageHung    = "page_hung"
	CodeStalled     = "replay_stalled"
	CodeUnreachable = "unreachable"
	CodeStaleID     = "stale_id"
	CodeBadOptions  = "bad_options"
	CodeApp         = "app_failed"
	CodeClosed      = "stage_closed"
)

// ErrManual means that the journey has come to a manual step and waits for Resume.
var ErrManual = steps.ErrManual

var errClosed = &Error{CodeClosed, "the stage is closed; open a new one"}

// explain gives the failures that end a stage their code and their remedy.
func explain(err error) error {
	var known *Error
	var unanswered *replay.AnswerError
	var stall *schedule.Stall
	var unstarted *pool.StartError
	var server *serverlink.Failure
	switch {
	case errors.As(err, &known):
		return known
	case errors.As(err, &server):
		return &Error{server.Code, server.Error()}
	case errors.As(err, &unstarted):
		return &Error{CodeNoBrowser, unstarted.Error()}
	case errors.As(err, &unanswered):
		return &Error{CodeApp, unanswered.Error()}
	case errors.As(err, &stall):
		return &Error{CodeStalled, stall.Error() + ", and a replay that went on without it would not be exact: look for work that never ends, or run on a less busy machine"}
	case errors.Is(err, browser.ErrHung):
		return &Error{CodePageHung, err.Error() + ": look for an endless loop in its scripts, or a server that never answers a navigation"}
	case errors.Is(err, browser.ErrDied):
		return &Error{CodeBrowserDied, err.Error() + "; the next run gets a new one"}
	}
	return err
}
