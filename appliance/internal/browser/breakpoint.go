package browser

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/runtime"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Breakpoint is a place where a script can be stopped. It holds in every script with the same text, in any replay.
type Breakpoint struct {
	Location
	// Expression, if there is one, goes to [Debugger.Logged] in place of a pause. Nothing keeps it from changing the page.
	Expression string
}

// logContext begins the name of the console through which a breakpoint tells a value. Its number follows, and whether it threw.
const logContext = "reprobox-log"

// condition never holds. A table's preview has one level more than any other message's.
func (b Breakpoint) condition(number int) string {
	if b.Expression == "" {
		return ""
	}
	return fmt.Sprintf(`try { globalThis.console.context("%[1]s %[2]d false ").table(%[3]s); }
		catch (error) { globalThis.console.context("%[1]s %[2]d true ").table(error); } false`, logContext, number, b.Expression)
}

// Break adds breakpoints, now and in the tabs and workers to come.
func (d *Debugger) Break(ctx context.Context, breakpoints []Breakpoint) {
	d.change(ctx, func() { d.breakpoints = append(d.breakpoints, breakpoints...) })
}

// BreakOnExceptions pauses wherever something is thrown, now and in the tabs and workers to come.
func (d *Debugger) BreakOnExceptions(ctx context.Context) {
	d.change(ctx, func() { d.exceptions = true })
}

// IgnoreExceptions undoes BreakOnExceptions. It does not wait, so Paused may call it.
func (d *Debugger) IgnoreExceptions() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.exceptions = false
	for _, t := range d.targets {
		send(t.session, debugger.SetPauseOnExceptions, debugger.SetPauseOnExceptionsParams{State: "none"})
	}
}

func (d *Debugger) change(ctx context.Context, change func()) {
	d.mu.Lock()
	change()
	targets := slices.Clone(d.targets)
	d.mu.Unlock()
	for _, t := range targets {
		d.arm(ctx, t)
	}
}

// arm gives a target the breakpoints that it lacks. One that has gone refuses them, which is no loss.
func (d *Debugger) arm(ctx context.Context, t *Target) {
	var calls []*call
	d.mu.Lock()
	if !slices.Contains(d.targets, t) {
		d.targets = append(d.targets, t)
	}
	if d.set == nil {
		d.set = map[*Target][]reply[debugger.SetBreakpointByURLResult]{}
	}
	for _, b := range d.breakpoints[len(d.set[t]):] {
		set := send(t.session, debugger.SetBreakpointByURL, debugger.SetBreakpointByURLParams{
			ScriptHash: b.Script.Hash, LineNumber: int64(b.Line), ColumnNumber: new(int64(b.Column)), Condition: b.condition(len(d.set[t])),
		})
		d.set[t], calls = append(d.set[t], set), append(calls, set.call)
	}
	if d.exceptions {
		calls = append(calls, send(t.session, debugger.SetPauseOnExceptions, debugger.SetPauseOnExceptionsParams{State: "all"}).call)
	}
	d.mu.Unlock()
	_ = finishAll(ctx, calls...)
}

// Logging is the value of a breakpoint's expression, or what that threw.
type Logging struct {
	// Breakpoint counts those that were added, from 0.
	Breakpoint int
	At         card.Moment
	Threw      bool
	value      *runtime.RemoteObject
}

// Preview words the value in about limit bytes.
func (l Logging) Preview(limit int) string { return cut(shortPreview(l.value), limit) }

// logged reports whether a console message is a breakpoint's.
func (d *Debugger) logged(t *Target, msg *cdproto.Message) (ours bool) {
	if d.Logged == nil || !bytes.Contains(msg.Params, []byte(logContext)) {
		return false
	}
	on(t.context, msg, func(e runtime.EventConsoleAPICalled) {
		logged := Logging{At: t.context.currentSetup().Now()}
		_, err := fmt.Sscanf(e.Context, logContext+" %d %t", &logged.Breakpoint, &logged.Threw)
		if ours = err == nil && len(e.Args) > 0; !ours {
			return
		}
		if logged.value = e.Args[0]; !d.Logged(logged) {
			d.disarm(t)
		}
	})
	return ours
}

// disarm removes a target's breakpoints, once.
func (d *Debugger) disarm(t *Target) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for i, set := range d.set[t] {
		if d.set[t][i].call = nil; set.call != nil {
			go func() {
				result, _ := set.wait(context.Background())
				send(t.session, debugger.RemoveBreakpoint, debugger.RemoveBreakpointParams{BreakpointID: result.BreakpointID})
			}()
		}
	}
}

// Loaded is a script that is about to run. It is of use only until [Debugger.Loading] returns.
type Loaded struct {
	Script  *Script
	session session
	id      cdp.ScriptID
}

// Stops lists the places from one up to another where the script can be stopped.
func (l Loaded) Stops(ctx context.Context, from, to Location) (stops []Location) {
	in := func(at Location) *debugger.Location {
		return &debugger.Location{ScriptID: l.id, LineNumber: int64(at.Line), ColumnNumber: new(int64(at.Column))}
	}
	// A refusal leaves none.
	result, _ := send(l.session, debugger.GetPossibleBreakpoints, debugger.GetPossibleBreakpointsParams{Start: in(from), End: in(to)}).wait(ctx)
	for _, at := range result.Locations {
		stops = append(stops, Location{l.Script, int(at.LineNumber), int(at.ColumnNumber)})
	}
	return stops
}

// loading handles the pause before a script. In a tab that one leaves the page's loads and its clock alone.
func (d *Debugger) loading(t *Target, e debugger.EventPaused) {
	s, isStart := t.session, t.IsWorker() && !t.prepared
	if isStart {
		t.prepared = true
		t.prepareWorker()
		t.context.addRealm(&Realm{Target: t})
	}
	go func() {
		ctx := context.Background()
		defer send(s, debugger.Resume, debugger.ResumeParams{})
		if isStart {
			// Resuming would overtake the worker's first script.
			_ = send(s, runtime.GetIsolateID, cdp.Empty{}).finish(ctx)
			d.arm(ctx, t)
			if start, _ := t.startPause.wait(ctx); d.Loading == nil {
				send(s, debugger.RemoveBreakpoint, debugger.RemoveBreakpointParams(start))
			} else {
				_ = send(s, debugger.SetBlackboxPatterns, ownScripts).finish(ctx)
			}
		}
		if d.Loading == nil || len(e.CallFrames) == 0 {
			return
		}
		if id := e.CallFrames[0].Location.ScriptID; d.script(t, id) != nil {
			d.Loading(ctx, Loaded{d.script(t, id), s, id})
		}
	}()
}

// ownScripts are those that [Debugger.Loading] is not told of.
var ownScripts = debugger.SetBlackboxPatternsParams{Patterns: []string{ScriptURL}, SkipAnonymous: new(true)}
