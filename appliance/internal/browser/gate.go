package browser

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
)

// gate keeps a pause from showing in a replay. A paused page still takes commands: it would drop input, and run
// scripts, frames and the clock in the middle of a task. So those wait until the task that paused has ended.
type gate struct {
	// debugging is set while the context has a Debugger.
	debugging atomic.Bool

	mu sync.Mutex
	// pauses counts those that have begun.
	pauses  int
	closed  bool
	waiting []func()
	// owed is virtual time that was run to finish tasks after pauses, and that nobody asked for.
	owed time.Duration
}

var gated = []string{"Input.", "HeadlessExperimental.", "Runtime.evaluate", "Runtime.callFunctionOn", "Emulation.setVirtualTimePolicy", "Page.navigate"}

// pass calls write now, or once the gate opens.
func (g *gate) pass(s session, method cdproto.MethodType, write func()) {
	if !g.debugging.Load() || s.urgent || !slices.ContainsFunc(gated, func(prefix string) bool { return strings.HasPrefix(string(method), prefix) }) {
		write()
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		g.waiting = append(g.waiting, write)
	} else {
		write()
	}
}

func (g *gate) paused() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.pauses, g.closed = g.pauses+1, true
}

// resumed opens the gate once the page's thread has answered outside any pause.
func (g *gate) resumed(s session) {
	pauses := g.count()
	answer := send(s, runtime.GetIsolateID, cdp.Empty{})
	go func() {
		_ = answer.finish(context.Background())
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.pauses == pauses {
			g.open()
		}
	}()
}

func (g *gate) open() {
	for _, write := range g.waiting {
		write()
	}
	g.closed, g.waiting = false, nil
}

// reset readies the gate for the next context.
func (g *gate) reset() {
	g.debugging.Store(false)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.open()
	g.owed = 0
}

func (g *gate) count() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.pauses
}

// run lets d of virtual time pass through grant. A budget runs out during a pause, with tasks still waiting, so
// they get another microsecond, which a later budget pays back.
func (g *gate) run(d time.Duration, grant func(time.Duration) error) error {
	g.mu.Lock()
	repaid := max(0, min(g.owed, d-time.Microsecond))
	g.owed -= repaid
	g.mu.Unlock()
	for d -= repaid; ; d = time.Microsecond {
		pauses := g.count()
		if err := grant(d); err != nil || g.count() == pauses {
			return err
		}
		g.mu.Lock()
		g.owed += time.Microsecond
		g.mu.Unlock()
	}
}
