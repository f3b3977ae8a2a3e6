// Package pool supervises the browsers behind stages: one process for each open stage.
package pool

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	defaultJobsPerBrowser = 50
	// cleanUpLimit bounds how long a browser may take to discard a context and open the next.
	cleanUpLimit = 10 * time.Second
)

// Config sets up a [Pool].
type Config struct {
	// Chromium is the headless shell's path; empty looks for it on PATH.
	Chromium string
	// Sandbox is auto (the default), require or off.
	Sandbox string
	// FromElsewhere, when not nil, tells the cards that auto does not run without the sandbox.
	FromElsewhere func(context.Context, *card.Card) (bool, error)
	// Spare is how many idle browsers are kept warm.
	Spare int
	// JobsPerBrowser is how many stages a browser serves before it is replaced.
	JobsPerBrowser int
	// MemoryLimitMB bounds one stage's browser; 0 is no bound.
	MemoryLimitMB int
	// Patience is how long a page may not respond; 0 is 30 seconds.
	Patience time.Duration
	// WarmUp, when not nil, is given each spare's context while nobody is waiting for it.
	WarmUp func(context.Context, *browser.Context) error
	// Restarted, when not nil, is told why a browser was replaced.
	Restarted func(reason string)
	Log       zerolog.Logger
}

// Pool starts browsers, keeps some warm, and replaces those that are worn or broken.
type Pool struct {
	config   Config
	identity func() (*intercept.Identity, error)
	fonts    func() browser.Fonts
	life     context.Context
	end      context.CancelFunc
	work     sync.WaitGroup

	mu        sync.Mutex
	processes map[*browser.Process]bool
	// spares each yield one lease, or nil when it could not be made ready.
	spares []chan *Lease
	// noSandbox is why the sandbox does not start here, once that is known.
	noSandbox atomic.Pointer[error]
}

// New returns a pool that has started no browser yet.
func New(config Config) *Pool {
	config.JobsPerBrowser = cmp.Or(config.JobsPerBrowser, defaultJobsPerBrowser)
	p := &Pool{
		config: config, identity: sync.OnceValues(intercept.NewIdentity), fonts: sync.OnceValue(browser.InstalledFonts),
		processes: map[*browser.Process]bool{},
	}
	p.life, p.end = context.WithCancel(context.Background())
	return p
}

// Warm starts a browser in the background, for a stage that is about to be needed.
func (p *Pool) Warm() {
	p.addSpare(max(1, p.config.Spare), func() *Lease {
		l, _ := p.newLease(p.life, false)
		return l
	})
}

// addSpare runs prepare in the background unless there are limit spares already.
func (p *Pool) addSpare(limit int, prepare func() *Lease) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.spares) >= limit || p.life.Err() != nil {
		return false
	}
	ready := make(chan *Lease, 1)
	p.spares = append(p.spares, ready)
	p.work.Go(func() { ready <- p.warmedUp(prepare(), ready) })
	return true
}

// warmedUp spends idle time on a spare, unless a stage has claimed it already.
func (p *Pool) warmedUp(l *Lease, ready chan *Lease) *Lease {
	p.mu.Lock()
	unclaimed := slices.Contains(p.spares, ready)
	p.mu.Unlock()
	if l == nil || l.warm || !unclaimed || p.config.WarmUp == nil {
		return l
	}
	ctx, cancel := context.WithTimeout(p.life, cleanUpLimit)
	defer cancel()
	if err := p.config.WarmUp(ctx, l.Context); err != nil {
		p.config.Log.Debug().Err(err).Msg("a spare browser failed its warm-up")
		p.discard(l)
		return nil
	}
	l.warm = true
	return l
}

// Close ends every browser.
func (p *Pool) Close() {
	p.mu.Lock()
	p.end()
	spares := p.spares
	p.spares = nil
	for process := range p.processes {
		p.work.Go(process.Close)
	}
	p.mu.Unlock()
	p.work.Wait()
	for _, ready := range spares {
		if l := <-ready; l != nil {
			p.discard(l)
		}
	}
}

// Health is what a probe found.
type Health struct {
	Renderer  evidence.Renderer
	Path      string
	Sandboxed bool
	// SandboxFailure is nil when the sandbox is on, or was turned off.
	SandboxFailure error
	// MissingFonts lists which of latin, emoji and cjk have no font.
	MissingFonts []string
}

// Probe checks that a browser starts and answers.
func (p *Pool) Probe(ctx context.Context) (Health, error) {
	l, err := p.acquire(ctx)
	if err != nil {
		return Health{}, err
	}
	if _, err := l.Context.Cookies(ctx); err != nil {
		p.discard(l)
		return Health{}, err
	}
	if !p.addSpare(max(1, p.config.Spare), func() *Lease { return l }) {
		p.discard(l)
	}
	path, _ := browser.Find(p.config.Chromium)
	health := Health{Renderer: l.Renderer(), Path: path, Sandboxed: p.sandboxed(), MissingFonts: p.fonts().Missing}
	if cause := p.noSandbox.Load(); cause != nil {
		health.SandboxFailure = *cause
	}
	return health, nil
}

func (p *Pool) acquire(ctx context.Context) (*Lease, error) {
	for {
		p.mu.Lock()
		if len(p.spares) == 0 {
			p.mu.Unlock()
			return p.newLease(ctx, false)
		}
		ready := p.spares[0]
		p.spares = p.spares[1:]
		p.mu.Unlock()
		if l := <-ready; l != nil && l.Process.Err() == nil {
			return l, nil
		} else if l != nil {
			p.replace(l, "died")
		}
	}
}

func (p *Pool) renew(l *Lease) *Lease {
	ctx, cancel := context.WithTimeout(p.life, cleanUpLimit)
	defer cancel()
	if l.Context.Close(ctx) != nil || p.openContext(ctx, l) != nil {
		p.discard(l)
		return nil
	}
	return l
}

func (p *Pool) replace(l *Lease, reason string) {
	p.discard(l)
	if p.life.Err() != nil {
		return
	}
	p.config.Log.Debug().Str("reason", reason).Int("jobs", l.jobs).Msg("browser replaced")
	if p.config.Restarted != nil {
		p.config.Restarted(reason)
	}
	if p.config.Spare > 0 {
		p.Warm()
	}
}

func (p *Pool) discard(l *Lease) {
	if l.Proxy != nil {
		l.Proxy.Close()
	}
	l.Process.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.processes, l.Process)
}
