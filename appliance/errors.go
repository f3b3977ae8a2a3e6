package appliance

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/reprobox/reprobox/appliance/internal/guard"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/queue"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Class tells whose fault an error is, and whether trying again may help.
type Class int

// The classes of error.
const (
	// Broken is the appliance's or the browser's fault.
	Broken Class = iota
	Invalid
	NotFound
	// Conflict is a request that does not fit the state of what it names.
	Conflict
	Forbidden
	TooLarge
	// Busy and Unavailable may pass.
	Busy
	Unavailable
)

// Error is a failure as the caller is told of it.
type Error struct {
	Class Class
	// Code is stable.
	Code string
	// Message names what failed, why, and what to do.
	Message string
}

func (e *Error) Error() string { return e.Message }

var errShuttingDown = &Error{Unavailable, model.CodeShuttingDown, "the appliance is shutting down; try again once it is back"}

func failure(class Class, code, format string, args ...any) *Error {
	return &Error{Class: class, Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalid(code, format string, args ...any) error { return failure(Invalid, code, format, args...) }

func notFound(code, format string, args ...any) error {
	return failure(NotFound, code, format, args...)
}

// orNotFound words the store's ErrNotFound, and passes on any other error.
func orNotFound(err error, code, format string, args ...any) error {
	if errors.Is(err, cardstore.ErrNotFound) {
		return notFound(code, format, args...)
	}
	return err
}

var classOfStageCode = map[string]Class{
	stage.CodeUnreachable: Invalid,
	stage.CodeBadOptions:  Invalid,
	stage.CodeApp:         Invalid,
	stage.CodeStaleID:     Conflict,
	stage.CodeClosed:      Conflict,
}

// Explain gives any error of an [Appliance] its class and code.
func Explain(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[*stage.Error](err); ok {
		return &Error{classOfStageCode[e.Code], e.Code, e.Message}
	}
	as := func(class Class, code string) *Error { return &Error{class, code, err.Error()} }
	switch {
	case is[*card.LimitError](err):
		return as(TooLarge, model.CodeTooLarge)
	case is[*card.Error](err):
		return as(Invalid, model.CodeBadCard)
	case is[*guard.RefusedError](err):
		return as(Forbidden, model.CodeHostNotAllowed)
	case is[*page.ProblemError](err):
		return as(Invalid, model.CodeBadStep)
	case is[*cardstore.AmbiguousError](err):
		return as(Invalid, model.CodeAmbiguousID)
	case is[*queue.FullError](err):
		return as(Busy, model.CodeQueueFull)
	case is[*queue.UnavailableError](err):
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

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// withCause prefers the reason for which ctx was ended to the error that this led to.
func withCause(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
