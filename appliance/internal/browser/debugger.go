package browser

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/profiler"
)

// Debugger looks into the scripts of one Context, in its tabs and its workers. The caller sets what it needs before the
// context starts.
type Debugger struct {
	// Script runs in every document, before any other.
	Script string
	// Loading is called before each script of the page runs, which waits for it.
	Loading func(context.Context, Loaded)
	// Paused is called at each breakpoint without an expression, and at exceptions. The page waits for it. Each pause
	// moves Chromium's clock by 10 ms while a request is open, so from then on a replay is no longer exact.
	Paused func(context.Context, *Pause)
	// Logged is given the value at a breakpoint with an expression, in order, and must not block. The page never stops
	// for those. When it returns false, they are removed.
	Logged func(Logging) bool
	// Counting makes [Debugger.Counts] work, and Styles makes [Element.Styles] work.
	Counting, Styles bool

	mu          sync.Mutex
	targets     []*Target
	scripts     []*Script
	byID        map[scriptKey]*Script
	sheets      map[cdp.StyleSheetID]*css.StyleSheetHeader
	breakpoints []Breakpoint
	exceptions  bool
	// set lists the breakpoints that each target has.
	set map[*Target][]reply[debugger.SetBreakpointByURLResult]
}

// scriptKey names a script in one thread. Tabs share theirs, so worker is nil for them.
type scriptKey struct {
	worker *Target
	id     cdp.ScriptID
}

func (t *Target) keyOf(id cdp.ScriptID) scriptKey {
	if t.IsWorker() {
		return scriptKey{t, id}
	}
	return scriptKey{nil, id}
}

// Script is one of the page's, however often it was loaded.
type Script struct {
	URL, Hash, MapURL string
	// Line and Column, from 0, are where it begins in its document.
	Line, Column int
	source       reply[debugger.GetScriptSourceResult]
}

// Source is the script's text. It was asked for at once, since a script goes with its document.
func (s *Script) Source(ctx context.Context) (string, error) {
	result, err := s.source.wait(ctx)
	return result.ScriptSource, err
}

// Location is a place in a script. Its line and column count from 0. Script is nil for one that is not the page's.
type Location struct {
	Script       *Script
	Line, Column int
}

// library is what runs first in every document.
func (s Setup) library() string {
	if s.Debugger == nil {
		return s.Library
	}
	return s.Debugger.Script + "\n" + s.Library
}

// attach turns the debugger on in a target, before any script of the page runs there.
func (d *Debugger) attach(t *Target) []*call {
	s := t.session
	s.conn.gate.debugging.Store(d != nil)
	if d == nil {
		return nil
	}
	calls := []*call{send(s, debugger.Enable, debugger.EnableParams{}).call}
	switch {
	case t.IsWorker():
	case d.Loading != nil:
		calls = append(calls,
			send(s, debugger.SetBlackboxPatterns, ownScripts).call,
			send(s, debugger.SetInstrumentationBreakpoint, debugger.SetInstrumentationBreakpointParams{Instrumentation: "beforeScriptExecution"}).call)
	case d.Paused == nil:
		// The page's own debugger statements would stop it.
		calls = append(calls, send(s, debugger.SetSkipAllPauses, debugger.SetSkipAllPausesParams{Skip: true}).call)
	}
	if enabled := calls[0]; !t.IsWorker() {
		// A breakpoint would overtake the command that allows it, so the page is held until both are through.
		s.conn.gate.paused()
		go func() {
			_ = enabled.finish(context.Background())
			d.arm(context.Background(), t)
			s.conn.gate.resumed(s)
		}()
	}
	if d.Counting && t.counts() {
		calls = append(calls, send(s, profiler.Enable, cdp.Empty{}).call,
			send(s, profiler.StartPreciseCoverage, profiler.StartPreciseCoverageParams{CallCount: new(true), Detailed: new(true)}).call)
	}
	// On a page that has loaded, enabling this would fetch its style sheets again.
	if d.Styles && !t.IsWorker() {
		calls = append(calls, send(s, dom.Enable, dom.EnableParams{}).call, send(s, css.Enable, cdp.Empty{}).call)
	}
	return calls
}

// handle takes the events that are the debugger's, and reports whether msg was one.
func (d *Debugger) handle(t *Target, msg *cdproto.Message) bool {
	if d == nil {
		return false
	}
	switch msg.Method {
	case "Debugger.scriptParsed":
		on(t.context, msg, func(e debugger.EventScriptParsed) { d.parsed(t, e) })
	case "Debugger.paused":
		on(t.context, msg, func(e debugger.EventPaused) { d.paused(t, e) })
	case "Runtime.consoleAPICalled":
		return d.logged(t, msg)
	case "Debugger.resumed":
		if !t.IsWorker() {
			t.session.conn.gate.resumed(t.session)
		}
	case "CSS.styleSheetAdded":
		on(t.context, msg, func(e css.EventStyleSheetAdded) {
			d.mu.Lock()
			defer d.mu.Unlock()
			if d.sheets == nil {
				d.sheets = map[cdp.StyleSheetID]*css.StyleSheetHeader{}
			}
			d.sheets[e.Header.StyleSheetID] = e.Header
		})
	default:
		return false
	}
	return true
}

func (d *Debugger) parsed(t *Target, e debugger.EventScriptParsed) {
	if e.URL == "" || e.URL == ScriptURL || strings.HasPrefix(e.URL, "wasm:") {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	script := &Script{URL: e.URL, Hash: e.Hash, MapURL: e.SourceMapURL, Line: int(e.StartLine), Column: int(e.StartColumn)}
	if i := slices.IndexFunc(d.scripts, func(s *Script) bool {
		return s.Hash == script.Hash && s.URL == script.URL && s.Line == script.Line && s.Column == script.Column
	}); i >= 0 {
		script = d.scripts[i]
	} else {
		script.source = send(t.session, debugger.GetScriptSource, debugger.GetScriptSourceParams{ScriptID: e.ScriptID})
		d.scripts = append(d.scripts, script)
	}
	if d.byID == nil {
		d.byID = map[scriptKey]*Script{}
	}
	d.byID[t.keyOf(e.ScriptID)] = script
}

func locationIn(script *Script, at *debugger.Location) Location {
	location := Location{Script: script, Line: int(at.LineNumber)}
	if at.ColumnNumber != nil {
		location.Column = int(*at.ColumnNumber)
	}
	return location
}

func (d *Debugger) script(t *Target, id cdp.ScriptID) *Script {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.byID[t.keyOf(id)]
}

func (d *Debugger) location(t *Target, at *debugger.Location) Location {
	if at == nil {
		return Location{}
	}
	return locationIn(d.script(t, at.ScriptID), at)
}

// Scripts lists those that the page has loaded so far.
func (d *Debugger) Scripts() []*Script {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.scripts)
}

// Block is a function or a branch of a script, in UTF-16 units, and how often it ran.
type Block struct{ Start, End, Count int }

// Counts is what ran in one load of a script.
type Counts struct {
	Script *Script
	Blocks []Block
}

// counts holds for one target of each thread: starting to count in a second tab would set the first one's counts back.
func (t *Target) counts() bool { return t.IsWorker() || t.tab.Index == 0 }

// Counts tells what has run since it was last called. A worker that has ended has taken its counts with it.
func (d *Debugger) Counts(ctx context.Context) ([]Counts, error) {
	d.mu.Lock()
	targets := slices.DeleteFunc(slices.Clone(d.targets), func(t *Target) bool { return !t.counts() })
	d.mu.Unlock()
	var all []Counts
	for _, t := range targets {
		taken, err := send(t.session, profiler.TakePreciseCoverage, cdp.Empty{}).wait(ctx)
		if err != nil && (!t.IsWorker() || !errors.Is(err, ErrGone)) {
			return nil, err
		}
		for _, covered := range taken.Result {
			counts := Counts{Script: d.script(t, covered.ScriptID)}
			for _, function := range covered.Functions {
				for _, r := range function.Ranges {
					counts.Blocks = append(counts.Blocks, Block{int(r.StartOffset), int(r.EndOffset), int(r.Count)})
				}
			}
			if counts.Script != nil {
				all = append(all, counts)
			}
		}
	}
	return all, nil
}
