// Package page finds, reads, saves and measures what is in one document.
//
// Its functions run the scripts in js/ through a [Frame]. They use no timer and
// no clock, and never wait: a caller that wants to wait calls again. Only the
// storage functions need the page's tasks to run before they return.
//
// Roles and names are worked out here, because a card names its elements by them and they
// must not move with a library or a browser. dom-accessibility-api 0.7.1 gives a password
// field no role and ignores placeholders, which loses most sign-in forms. Chromium's tree
// applies text-transform, names no table row, and puts a file input's state in its name.
package page

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// Frame is one document in which [Script] has been evaluated.
type Frame interface {
	// Eval evaluates an expression, awaits it if it is a promise, and decodes
	// its JSON value into out.
	Eval(ctx context.Context, expression string, out any) error
}

//go:embed js/*.js
var scripts embed.FS

// Script must be evaluated in an isolated world of a document before any other
// call there. Evaluating it again changes nothing.
var Script = joinScripts()

func joinScripts() string {
	var script strings.Builder
	script.WriteString("void (globalThis.reproboxPage ??= (() => {'use strict';\n")
	// Neither call can fail: the pattern is constant and the files are embedded.
	names, _ := fs.Glob(scripts, "js/*.js")
	for _, name := range names {
		source, _ := scripts.ReadFile(name)
		script.Write(source)
	}
	script.WriteString("return entry;})())")
	return script.String()
}

// ProblemError is a fact about the page that kept a call from doing its job,
// such as a missing element. Any other error means that the frame broke.
type ProblemError struct {
	Problem string
	// Permanent is set when waiting cannot help.
	Permanent bool
}

func (e *ProblemError) Error() string { return e.Problem }

// call runs one of the operations in js/entry.js.
func call[T any](ctx context.Context, frame Frame, operation string, args ...any) (T, error) {
	var reply struct {
		Value     T
		Problem   string
		Permanent bool
	}
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return reply.Value, fmt.Errorf("encode the arguments of %s: %w", operation, err)
	}
	var text string
	expression := fmt.Sprintf("reproboxPage.call(%q, %s)", operation, literal(string(encoded)))
	if err := frame.Eval(ctx, expression, &text); err != nil {
		return reply.Value, err
	}
	if err := json.Unmarshal([]byte(text), &reply); err != nil {
		return reply.Value, fmt.Errorf("decode the result of %s: %w", operation, err)
	}
	if reply.Problem != "" {
		return reply.Value, &ProblemError{Problem: reply.Problem, Permanent: reply.Permanent}
	}
	return reply.Value, nil
}

// do is call for an operation with no result.
func do(ctx context.Context, frame Frame, operation string, args ...any) error {
	_, err := call[struct{}](ctx, frame, operation, args...)
	return err
}

// literal writes plain data as JavaScript.
func literal(value any) string {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // Strings and steps always encode.
	return string(encoded)
}

func asProblem(err error) (*ProblemError, bool) { return errors.AsType[*ProblemError](err) }
