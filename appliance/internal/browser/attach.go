package browser

import (
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

// autoAttach makes new targets of these types wait until they are set up.
func autoAttach(s session, types ...string) *call {
	type entry struct {
		Type string `json:"type"`
	}
	filter := make([]entry, len(types))
	for i, name := range types {
		filter[i].Type = name
	}
	// cdproto's Filter type has no fields.
	return s.start(target.SetAutoAttach.Method, map[string]any{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter})
}

func resume(s session) *call { return send(s, runtime.RunIfWaitingForDebugger, cdp.Empty{}).call }

// observe turns on what tabs and workers have in common.
func observe(t *Target) []*call {
	s := t.session
	return []*call{
		send(s, runtime.Enable, cdp.Empty{}).call,
		// By default V8 walks 200 frames for every Error, and our scripts take a stack for each reading.
		send(s, runtime.SetMaxCallStackSizeToCapture, runtime.SetMaxCallStackSizeToCaptureParams{Size: maxStack + ownFrames}).call,
		send(s, runtime.AddBinding, runtime.AddBindingParams{Name: Binding}).call,
		// The proxy has the bodies; Chromium need not keep copies.
		send(s, network.Enable, network.EnableParams{MaxTotalBufferSize: new(int64(0)), MaxResourceBufferSize: new(int64(0)), MaxPostDataSize: new(int64(maxPostData))}).call,
		send(s, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: !t.context.caches.Load()}).call,
		// A worklet waits to be resumed even when it is not asked for.
		autoAttach(s, "worker", "worklet"),
	}
}

const maxPostData = 64 << 10

type attachment struct {
	SessionID  target.SessionID `json:"sessionId"`
	TargetInfo struct {
		TargetID         target.ID            `json:"targetId"`
		Type             string               `json:"type"`
		URL              string               `json:"url"`
		BrowserContextID cdp.BrowserContextID `json:"browserContextId"`
	} `json:"targetInfo"`
}

// attached sets up a new target without waiting for any reply: its opener is
// blocked until it resumes, and this runs on the reading goroutine.
func (c *Context) attached(a attachment) {
	info := a.TargetInfo
	s := session{conn: c.process.root.conn, id: a.SessionID, urgent: info.Type != "page"}
	if info.BrowserContextID != c.id || info.Type == "worklet" {
		resume(s)
		return
	}
	t := &Target{Type: info.Type, id: info.TargetID, url: info.URL, session: s, context: c}
	c.mu.Lock()
	c.targets[s.id] = t
	if info.Type == "page" {
		t.tab = newTab(t, len(c.tabs))
		c.tabs = append(c.tabs, t.tab)
	}
	setup := c.setup
	c.mu.Unlock()

	switch {
	case t.IsWorker():
		observe(t)
		t.startWorker()
	case t.tab.Index == 0:
		close(c.firstTab)
	default:
		t.tab.enable()
		t.tab.configure(*setup)
		resume(s)
		c.emit(TabOpened{Tab: t.tab, URL: c.opening})
		c.opening = ""
	}
}

// startWorker runs the worker up to its first line. At the start-up pause
// itself, setTimeout and its like do not exist yet.
func (t *Target) startWorker() {
	send(t.session, debugger.Enable, debugger.EnableParams{})
	t.prepared = false
	t.context.currentSetup().Debugger.attach(t)
	t.startPause = send(t.session, debugger.SetInstrumentationBreakpoint, debugger.SetInstrumentationBreakpointParams{Instrumentation: "beforeScriptExecution"})
	resume(t.session)
}

func (t *Target) prepareWorker() {
	if script := t.context.currentSetup().WorkerScript; script != nil {
		send(t.session, runtime.Evaluate, runtime.EvaluateParams{Expression: script(t.url), DisableBreaks: new(true)})
	}
}

func (t *Target) workerPaused() {
	t.prepareWorker()
	send(t.session, debugger.Disable, cdp.Empty{})
	t.context.addRealm(&Realm{Target: t})
}

func (c *Context) detached(id target.SessionID) {
	c.mu.Lock()
	t := c.targets[id]
	delete(c.targets, id)
	c.mu.Unlock()
	if t == nil {
		return
	}
	if t.tab != nil {
		t.tab.markClosed()
	}
	c.dropRealms(func(r *Realm) bool { return r.Target == t })
	c.process.root.conn.abandon(id)
	c.emit(TargetGone{Target: t})
}

// realm is the one in which a script of this target runs, or nil.
func (t *Target) realm(id runtime.ExecutionContextID) *Realm {
	t.context.mu.Lock()
	defer t.context.mu.Unlock()
	for _, r := range t.context.realms {
		if r.Target == t && (r.id == id || t.IsWorker()) {
			return r
		}
	}
	return nil
}

func (c *Context) addRealm(r *Realm) {
	c.mu.Lock()
	c.realms = append(c.realms, r)
	c.mu.Unlock()
	c.emit(RealmsChanged{NewDocument: !r.Target.IsWorker()})
}

func (c *Context) dropRealms(which func(*Realm) bool) {
	c.mu.Lock()
	before := len(c.realms)
	c.realms = slices.DeleteFunc(c.realms, which)
	changed := len(c.realms) != before
	c.mu.Unlock()
	if changed {
		c.emit(RealmsChanged{})
	}
}
