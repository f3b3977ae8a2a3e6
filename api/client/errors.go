package client

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/reprobox/reprobox/appliance/model"
)

// Problem is the error of a request that the appliance refused.
type Problem = model.Problem

// ErrUnreachable is wrapped by the error of a request that got no answer.
var ErrUnreachable = errors.New("no appliance answers")

// CodeNotAnAppliance is the code of a refusal that came from some other server.
const CodeNotAnAppliance = "not_an_appliance"

// InputError is bad input that was found before the appliance was asked: a
// missing file, a scenario that does not parse, a dead link.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

func inputErrorf(format string, args ...any) error {
	return &InputError{fmt.Errorf(format, args...)}
}

// Code returns the stable code of the [Problem] in err, or "" when it holds none.
func Code(err error) string {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p.Code
	}
	return ""
}

// IsBadInput reports whether err is the caller's to mend, so that the same
// request would fail again.
func IsBadInput(err error) bool {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p.Status < http.StatusInternalServerError && p.Status != http.StatusTooManyRequests
	}
	_, ok := errors.AsType[*InputError](err)
	return ok
}
