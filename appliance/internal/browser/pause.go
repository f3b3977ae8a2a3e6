package browser

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/runtime"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Pause is a script that stands still. It is of use only until [Debugger.Paused] returns.
type Pause struct {
	At card.Moment
	// Frames are the calls of the page's scripts, the innermost first.
	Frames []Frame
	// Thrown words an exception as the console does. It is empty at a breakpoint.
	Thrown string

	session     session
	breakpoints []string
}

// Frame is one call.
type Frame struct {
	Location
	// Function is where the function begins.
	Function Location
	// Scopes are the innermost first, without the global object.
	Scopes []Scope
	id     debugger.CallFrameID
}

// Scope holds variables.
type Scope struct {
	// Local is set for the call's own, and not for those of the functions around it.
	Local bool
	// Start and End have no Script for the top level.
	Start, End Location
	object     runtime.RemoteObjectID
}

func (d *Debugger) paused(t *Target, e debugger.EventPaused) {
	s := t.session
	s.urgent = true
	s.conn.dialogs.Add(2) // The time of a pause is not the page's.
	if e.Reason == debugger.PausedReasonInstrumentation {
		d.loading(t, e)
		return
	}
	if !t.IsWorker() {
		s.conn.gate.paused()
	}
	at := t.context.currentSetup().Now()
	go func() {
		defer send(s, debugger.Resume, debugger.ResumeParams{})
		if d.Paused != nil {
			d.Paused(context.Background(), d.pauseOf(t, s, e, at))
		}
	}()
}

func (d *Debugger) pauseOf(t *Target, s session, e debugger.EventPaused, at card.Moment) *Pause {
	p := &Pause{At: at, session: s, breakpoints: e.HitBreakpoints}
	var thrown runtime.RemoteObject
	if (e.Reason == debugger.PausedReasonException || e.Reason == debugger.PausedReasonPromiseRejection) && json.Unmarshal(e.Data, &thrown) == nil {
		p.Thrown = describe(&thrown)
	}
	for _, call := range e.CallFrames {
		frame, local := Frame{Location: d.location(t, call.Location), Function: d.location(t, call.FunctionLocation), id: call.CallFrameID}, true
		for _, scope := range call.ScopeChain {
			switch scope.Type {
			case debugger.ScopeTypeGlobal, debugger.ScopeTypeWith:
			case debugger.ScopeTypeScript, debugger.ScopeTypeModule:
				frame.Scopes = append(frame.Scopes, Scope{Local: local, object: scope.Object.ObjectID})
			default:
				frame.Scopes = append(frame.Scopes, Scope{local, d.location(t, scope.StartLocation), d.location(t, scope.EndLocation), scope.Object.ObjectID})
				local = local && scope.Type != debugger.ScopeTypeLocal
			}
		}
		if frame.Script != nil {
			p.Frames = append(p.Frames, frame)
		}
	}
	return p
}

// AtBreakpoint tells a breakpoint from an exception or a debugger statement.
func (p *Pause) AtBreakpoint() bool { return len(p.breakpoints) > 0 }

// Forget removes the breakpoints that led to this pause.
func (p *Pause) Forget() {
	for _, id := range p.breakpoints {
		send(p.session, debugger.RemoveBreakpoint, debugger.RemoveBreakpointParams{BreakpointID: debugger.BreakpointID(id)})
	}
}

// Variable is a name in a script, and its value.
type Variable struct {
	Name  string
	value *runtime.RemoteObject
}

// IsFunction reports whether the value is one.
func (v Variable) IsFunction() bool { return v.value.Type == "function" }

// Variables lists those of a scope that have a value.
func (p *Pause) Variables(ctx context.Context, scope Scope) ([]Variable, error) {
	result, err := inPause(ctx, send(p.session, runtime.GetProperties, runtime.GetPropertiesParams{ObjectID: scope.object, OwnProperties: new(true), GeneratePreview: new(true)}))
	var variables []Variable
	for _, property := range result.Result {
		if property.Value != nil {
			variables = append(variables, Variable{property.Name, property.Value})
		}
	}
	return variables, err
}

// EvaluationLimit is how long an expression may take.
const EvaluationLimit = 5 * time.Second

// The ways in which [Pause.Evaluate] refuses, besides a [*ScriptError].
var (
	ErrSideEffect = errors.New("the expression may have a side effect")
	ErrEndless    = errors.New("the expression did not end")
	ErrLeaving    = errors.New("the page was leaving")
)

// Evaluate gives the value of an expression in a frame. V8 stops it before it changes anything.
func (p *Pause) Evaluate(ctx context.Context, frame Frame, expression string) (Variable, error) {
	evaluation := send(p.session, debugger.EvaluateOnCallFrame, debugger.EvaluateOnCallFrameParams{
		CallFrameID: frame.id, Expression: expression, ObjectGroup: "backtrace", Silent: new(true), GeneratePreview: new(true), ThrowOnSideEffect: new(true),
	})
	// The command's own timeout goes by virtual time.
	if !evaluation.answeredWithin(EvaluationLimit) {
		send(p.session, runtime.TerminateExecution, cdp.Empty{})
	}
	result, err := inPause(ctx, evaluation)
	switch {
	case err != nil && strings.Contains(err.Error(), "Execution was terminated"):
		return Variable{}, ErrEndless
	case err != nil:
		return Variable{}, err
	case result.ExceptionDetails == nil:
		return Variable{value: result.Result}, nil
	}
	message := describe(result.Result)
	if strings.HasPrefix(message, "EvalError: Possible side-effect") {
		return Variable{}, ErrSideEffect
	}
	return Variable{}, &ScriptError{Message: message}
}

// inPause waits for a reply, but not for a navigation, which holds commands back and itself waits for the pause.
func inPause[R any](ctx context.Context, r reply[R]) (result R, err error) {
	if !r.answeredWithin(EvaluationLimit) {
		return result, ErrLeaving
	}
	return r.wait(ctx)
}
