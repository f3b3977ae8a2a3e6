package browser

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/target"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Binding is the global function through which a page script sends a Told event.
const Binding = "__reprobox_tell"

// Setup is what a Context needs to know before its first page.
type Setup struct {
	Environment card.Environment
	// Library runs first in every document, and then Script, which SetScript replaces.
	Library, Script string
	// WorkerScript returns what runs first in the worker at a URL.
	WorkerScript func(url string) string
	// ClientHints fills navigator.userAgentData, which is empty in a card of the first format.
	ClientHints bool
	// Coverage makes Tab.Coverage work.
	Coverage bool
	// Debugger may be nil. Now tells its pauses where the page stands.
	Debugger *Debugger
	Now      func() card.Moment
	// Listener gets every event in order. It must neither block nor wait for a command.
	Listener func(Event)
}

// Context is one clean browser profile whose traffic goes through one proxy.
// It starts with one blank tab.
type Context struct {
	process *Process
	id      cdp.BrowserContextID
	// Dir is a scratch folder that the browser can read. Downloads land in it,
	// each under its id.
	Dir string
	// opening is the address of the window that a page is about to open. Only the reading goroutine uses it.
	opening string
	caches  atomic.Bool
	booted  atomic.Pointer[time.Time]

	mu        sync.Mutex
	setup     *Setup
	targets   map[target.SessionID]*Target
	tabs      []*Tab
	realms    []*Realm
	firstTab  chan struct{}
	downloads map[string]*os.File
}

// Target is a tab or a worker.
type Target struct {
	// Type is page, worker, shared_worker or service_worker.
	Type    string
	id      target.ID
	url     string
	session session
	context *Context
	tab     *Tab
	// startPause is the breakpoint before a worker's first line.
	startPause reply[debugger.SetInstrumentationBreakpointResult]
	// prepared is set once a worker under a debugger has had its first script.
	prepared bool
}

// IsWorker reports whether the target has a thread of its own.
func (t *Target) IsWorker() bool { return t.tab == nil }

// Tab is the target as a tab, or nil for a worker.
func (t *Target) Tab() *Tab { return t.tab }

// IsServiceWorker reports whether the target may answer other targets' requests.
func (t *Target) IsServiceWorker() bool { return t.Type == "service_worker" }

// NewContext opens a context. An empty proxy lets it reach 127.0.0.1 directly.
func (p *Process) NewContext(ctx context.Context, proxy string) (*Context, error) {
	params := target.CreateBrowserContextParams{}
	if proxy != "" {
		params.ProxyServer, params.ProxyBypassList = proxy, "<-loopback>"
	}
	created, err := send(p.root, target.CreateBrowserContext, params).wait(ctx)
	if err != nil {
		return nil, err
	}
	c := &Context{
		process: p, id: created.BrowserContextID, Dir: filepath.Join(p.dir.Path, "files-"+string(created.BrowserContextID)),
		targets: map[target.SessionID]*Target{}, firstTab: make(chan struct{}), downloads: map[string]*os.File{},
	}
	if err := os.Mkdir(c.Dir, 0o700); err != nil {
		return nil, err
	}
	p.current.Store(c)
	err = finishAll(ctx,
		send(p.root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: c.id, EnableBeginFrameControl: new(!p.RealTime)}).call,
		send(p.root, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
			Behavior: "allowAndName", BrowserContextID: c.id, DownloadPath: c.Dir, EventsEnabled: new(true),
		}).call)
	if err != nil {
		return nil, err
	}
	if err := p.root.conn.await(ctx, c.firstTab, "its first tab"); err != nil {
		return nil, err
	}
	tab := c.Tabs()[0]
	if err := finishAll(ctx, append(tab.enable(), resume(tab.session))...); err != nil || p.RealTime {
		return c, err
	}
	return c, tab.awaitFrames(ctx)
}

// Start applies setup to the first tab and to every target that follows.
func (c *Context) Start(ctx context.Context, setup Setup) error {
	if setup.Environment.UserAgent == "" {
		setup.Environment.UserAgent = c.process.UserAgent
	}
	c.mu.Lock()
	c.setup = &setup
	c.mu.Unlock()
	return finishAll(ctx, c.Tabs()[0].configure(setup)...)
}

// SetScript replaces the script of documents to come. It does not wait, so a
// listener may call it.
func (c *Context) SetScript(script string) {
	c.mu.Lock()
	setup := *c.setup
	setup.Script = script
	c.setup = &setup
	c.mu.Unlock()
	for _, tab := range c.OpenTabs() {
		tab.setScript(script)
	}
}

// Tabs lists all tabs in the order they opened, closed ones included.
func (c *Context) Tabs() []*Tab {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.tabs)
}

// OpenTabs lists the tabs that have not closed.
func (c *Context) OpenTabs() []*Tab { return slices.DeleteFunc(c.Tabs(), (*Tab).Closed) }

// Realms lists the living documents and workers, oldest first.
func (c *Context) Realms() []*Realm {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.realms)
}

// FlushEvents has every target send the events that it keeps until its task ends.
// It does not wait.
func (c *Context) FlushEvents() {
	c.mu.Lock()
	targets := slices.Collect(maps.Values(c.targets))
	c.mu.Unlock()
	for _, t := range targets {
		// Any reply flushes.
		t.interrupt()
	}
}

// Interrupt returns once the target's thread has answered, which it does in a running script and in Atomics.wait too.
func (t *Target) Interrupt(ctx context.Context) error { return t.interrupt().finish(ctx) }

// interrupt sends one of the few commands that need no idle thread, and change nothing.
func (t *Target) interrupt() *call {
	return send(t.session, debugger.SetBreakpointsActive, debugger.SetBreakpointsActiveParams{Active: true}).call
}

// Excuse keeps the page from counting as hung until the returned function is called: it may be waiting for us.
func (c *Context) Excuse() (over func()) {
	conn := c.process.root.conn
	conn.excuses.Add(1)
	return func() {
		conn.excusedAt.Store(new(time.Now()))
		conn.excuses.Add(-1)
	}
}

// Close discards the context with all that it stored.
func (c *Context) Close(ctx context.Context) error {
	c.process.current.CompareAndSwap(c, nil)
	err := send(c.process.root, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: c.id}).finish(ctx)
	c.mu.Lock()
	for id := range c.targets {
		c.process.root.conn.abandon(id)
	}
	c.mu.Unlock()
	c.process.root.conn.gate.reset()
	c.closeDownloads()
	_ = os.RemoveAll(c.Dir)
	return err
}

func (c *Context) currentSetup() *Setup {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.setup
}

func (c *Context) emit(event Event) {
	if setup := c.currentSetup(); setup != nil && setup.Listener != nil {
		setup.Listener(event)
	}
}
