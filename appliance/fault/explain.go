package fault

import (
	"context"
	"errors"
	"syscall"

	"github.com/reprobox/reprobox/appliance/internal/guard"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/queue"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/serverlink"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
)

var classOfStageCode = map[string]Class{
	stage.CodeUnreachable: Invalid,
	stage.CodeBadOptions:  Invalid,
	stage.CodeApp:         Invalid,
	stage.CodeStaleID:     Conflict,
	stage.CodeClosed:      Conflict,

	model.CodeServerExited:      Invalid,
	model.CodeServerSilent:      Invalid,
	model.CodeServerPortTaken:   Invalid,
	model.CodeServerNotAttached: Invalid,
}

// Explain gives any error of the appliance its class and code.
func Explain(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[*stage.Error](err); ok {
		return &Error{classOfStageCode[e.Code], e.Code, e.Message}
	}
	if e, ok := errors.AsType[*serverlink.Failure](err); ok {
		return &Error{classOfStageCode[e.Code], e.Code, e.Error()}
	}
	as := func(class Class, code string) *Error { return &Error{class, code, err.Error()} }
	switch {
	case Is[*card.LimitError](err):
		return as(TooLarge, model.CodeTooLarge)
	case Is[*card.Error](err):
		return as(Invalid, model.CodeBadCard)
	case Is[*guard.RefusedError](err):
		return as(Forbidden, model.CodeHostNotAllowed)
	case Is[*page.ProblemError](err):
		return as(Invalid, model.CodeBadStep)
	case Is[*cardstore.AmbiguousError](err):
		return as(Invalid, model.CodeAmbiguousID)
	case Is[*queue.FullError](err):
		return as(Busy, model.CodeQueueFull)
	case Is[*queue.UnavailableError](err):
		return as(Unavailable, model.CodeQueueDown)
	case cardstore.Retryable(err) || errors.Is(err, syscall.ENOSPC):
		return as(Unavailable, model.CodeStoreDown)
	case errors.Is(err, queue.ErrLocked):
		return as(Conflict, model.CodeQueueDown)
	case errors.Is(err, cardstore.ErrNotFound):
		return as(NotFound, model.CodeNotFound)
	case errors.Is(err, context.Canceled):
		return as(Conflict, model.CodeCancelled)
	}
	return as(Broken, model.CodeInternal)
}

// ForLog is an error's text without the secrets that its URLs may hold.
func ForLog(err error) string { return guard.MaskText(err.Error()) }
