// Package fault is how the appliance tells a caller what went wrong: a class, a stable code
// and a message.
package fault

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprobox/reprobox/cardstore"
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

// New words a failure.
func New(class Class, code, format string, args ...any) *Error {
	return &Error{Class: class, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalidf words a request that is wrong in itself.
func Invalidf(code, format string, args ...any) error { return New(Invalid, code, format, args...) }

// NotFoundf words a request for what is not there.
func NotFoundf(code, format string, args ...any) error {
	return New(NotFound, code, format, args...)
}

// OrNotFound words the store's ErrNotFound, and passes on any other error.
func OrNotFound(err error, code, format string, args ...any) error {
	if errors.Is(err, cardstore.ErrNotFound) {
		return NotFoundf(code, format, args...)
	}
	return err
}

// Is reports whether err wraps an error of type E.
func Is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// WithCause prefers the reason for which ctx was ended to the error that this led to.
func WithCause(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
