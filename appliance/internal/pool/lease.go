package pool

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Lease is a browser with a clean context behind a proxy of its own.
type Lease struct {
	Process *browser.Process
	Context *browser.Context
	Proxy   *intercept.Proxy

	pool     *Pool
	jobs     int
	released chan struct{}
	// warm is set once Context has had its warm-up.
	warm bool
}

// Sealed leases a browser whose clock and frames its holder drives.
func (p *Pool) Sealed(ctx context.Context) (*Lease, error) { return p.lend(p.acquire(ctx)) }

// RealTime leases a new browser that keeps its own time.
func (p *Pool) RealTime(ctx context.Context) (*Lease, error) { return p.lend(p.newLease(ctx, true)) }

// Desktop leases a Chrome with a window, behind the caller's proxy, whose key it trusts.
func (p *Pool) Desktop(ctx context.Context, chrome, proxy, trustedKey string) (*Lease, error) {
	identity, err := p.identity()
	if err != nil {
		return nil, err
	}
	l := &Lease{pool: p}
	l.Process, err = p.start(ctx, browser.Options{
		Path: chrome, Desktop: true, RealTime: true, TrustedKey: trustedKey, Patience: p.config.Patience,
	})
	if err != nil {
		return nil, &StartError{err}
	}
	var listenErr error
	l.Proxy, listenErr = intercept.Listen(identity)
	l.Context, err = l.Process.NewContext(ctx, "https://"+proxy)
	if err := errors.Join(listenErr, err); err != nil {
		p.discard(l)
		return nil, err
	}
	return p.lend(l, nil)
}

func (p *Pool) lend(l *Lease, err error) (*Lease, error) {
	if err != nil {
		return nil, err
	}
	l.released = make(chan struct{})
	if p.config.MemoryLimitMB > 0 {
		go p.watchMemory(l.Process, l.released)
	}
	return l, nil
}

// Renderer names what draws the lease's pictures.
func (l *Lease) Renderer() evidence.Renderer { return l.pool.renderer(l.Process) }

// Release gives the browser back. It gets a new context, or is ended.
func (l *Lease) Release(broken bool) {
	close(l.released)
	l.pool.release(l, broken)
}

func (p *Pool) release(l *Lease, broken bool) {
	l.Proxy.Close()
	l.jobs++
	switch {
	case l.Process.RealTime:
		// It has talked to real servers, and is of no use to a replay.
		p.discard(l)
	case broken || l.Process.Err() != nil:
		p.replace(l, "broken")
	case l.jobs >= p.config.JobsPerBrowser:
		p.replace(l, "worn")
	case !p.addSpare(max(1, p.config.Spare), func() *Lease { return p.renew(l) }):
		p.discard(l)
	}
}

// watchMemory ends a browser that outgrows the limit, until done is closed.
func (p *Pool) watchMemory(process *browser.Process, done <-chan struct{}) {
	limit, usedMB := p.config.MemoryLimitMB, process.MemoryGauge()
	checks := time.NewTicker(250 * time.Millisecond)
	defer checks.Stop()
	for {
		select {
		case <-done:
			return
		case <-checks.C:
			if usedMB() > limit {
				process.Abort(fmt.Errorf("%w: the page used more than the limit of %d MB of memory", browser.ErrDied, limit))
				process.Close()
				return
			}
		}
	}
}
