package stage

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	defaultJobsPerBrowser = 50
	// cleanUpLimit bounds how long a browser may take to discard a context and open the next.
	cleanUpLimit = 10 * time.Second
)

// Engine supervises the browsers behind stages: one process for each open stage.
type Engine struct {
	config   Config
	identity func() (*intercept.Identity, error)
	fonts    func() browser.Fonts
	life     context.Context
	end      context.CancelFunc
	work     sync.WaitGroup

	mu        sync.Mutex
	processes map[*browser.Process]bool
	// spares each yield one slot, or nil when it could not be made ready.
	spares []chan *slot
	// unsandboxed is set once the sandbox is known not to work here.
	unsandboxed bool
}

// slot is a browser with a clean context behind a proxy of its own.
type slot struct {
	process *browser.Process
	context *browser.Context
	proxy   *intercept.Proxy
	jobs    int
}

// NewEngine returns an engine that has started no browser yet.
func NewEngine(config Config) *Engine {
	if config.JobsPerBrowser == 0 {
		config.JobsPerBrowser = defaultJobsPerBrowser
	}
	e := &Engine{
		config: config, identity: sync.OnceValues(intercept.NewIdentity), fonts: sync.OnceValue(browser.InstalledFonts),
		processes: map[*browser.Process]bool{},
		// Chromium refuses to sandbox itself as root.
		unsandboxed: config.Sandbox == "off" || (config.Sandbox != "require" && os.Geteuid() == 0),
	}
	e.life, e.end = context.WithCancel(context.Background())
	return e
}

// Warm starts a browser in the background, for a stage that is about to be needed.
func (e *Engine) Warm() {
	e.addSpare(max(1, e.config.Spare), func() *slot {
		s, _ := e.newSlot(e.life, false)
		return s
	})
}

// addSpare runs prepare in the background unless there are limit spares already.
func (e *Engine) addSpare(limit int, prepare func() *slot) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.spares) >= limit || e.life.Err() != nil {
		return false
	}
	ready := make(chan *slot, 1)
	e.spares = append(e.spares, ready)
	e.work.Go(func() { ready <- prepare() })
	return true
}

// Close ends every browser.
func (e *Engine) Close() {
	e.mu.Lock()
	e.end()
	spares := e.spares
	e.spares = nil
	for process := range e.processes {
		e.work.Go(process.Close)
	}
	e.mu.Unlock()
	e.work.Wait()
	for _, ready := range spares {
		if s := <-ready; s != nil {
			e.discard(s)
		}
	}
}

// Health is what a probe found.
type Health struct {
	Renderer  evidence.Renderer
	Path      string
	Sandboxed bool
	// MissingFonts lists which of latin, emoji and cjk have no font.
	MissingFonts []string
}

// Probe checks that a browser starts and answers.
func (e *Engine) Probe(ctx context.Context) (Health, error) {
	s, err := e.acquire(ctx)
	if err != nil {
		return Health{}, err
	}
	if _, err := s.context.Cookies(ctx); err != nil {
		e.discard(s)
		return Health{}, explain(err)
	}
	if !e.addSpare(max(1, e.config.Spare), func() *slot { return s }) {
		e.discard(s)
	}
	path, _ := browser.Find(e.config.Chromium)
	e.mu.Lock()
	defer e.mu.Unlock()
	return Health{Renderer: e.renderer(s), Path: path, Sandboxed: !e.unsandboxed, MissingFonts: e.fonts().Missing}, nil
}

func (e *Engine) renderer(s *slot) evidence.Renderer {
	r := evidence.Renderer{Chromium: s.process.Version, Fonts: e.fonts().Digest, Arch: runtime.GOARCH}
	sum := sha256.Sum256(fmt.Append(nil, r.Chromium, " ", r.Fonts, " ", r.Arch))
	r.Fingerprint = hex.EncodeToString(sum[:6])
	return r
}

func (e *Engine) acquire(ctx context.Context) (*slot, error) {
	for {
		e.mu.Lock()
		if len(e.spares) == 0 {
			e.mu.Unlock()
			return e.newSlot(ctx, false)
		}
		ready := e.spares[0]
		e.spares = e.spares[1:]
		e.mu.Unlock()
		if s := <-ready; s != nil && s.process.Err() == nil {
			return s, nil
		} else if s != nil {
			e.replace(s, "died")
		}
	}
}

func (e *Engine) newSlot(ctx context.Context, realTime bool) (*slot, error) {
	process, err := e.launch(ctx, realTime)
	if err != nil {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, &Error{CodeNoBrowser, err.Error()}
	}
	e.mu.Lock()
	e.processes[process] = true
	e.mu.Unlock()
	s := &slot{process: process}
	if err := errors.Join(e.life.Err(), e.openContext(ctx, s)); err != nil {
		e.discard(s)
		return nil, explain(err)
	}
	return s, nil
}

func (e *Engine) launch(ctx context.Context, realTime bool) (*browser.Process, error) {
	path, err := browser.Find(e.config.Chromium)
	if err != nil {
		return nil, err
	}
	identity, err := e.identity()
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	options := browser.Options{Path: path, RealTime: realTime, Sandbox: !e.unsandboxed, TrustedKey: identity.TrustedKey, Patience: e.config.Patience}
	e.mu.Unlock()
	process, err := browser.Launch(ctx, options)
	if err == nil || !options.Sandbox || ctx.Err() != nil {
		return process, err
	}
	if e.config.Sandbox == "require" {
		return nil, fmt.Errorf("%w; its sandbox is required, so run as a user other than root, in a container with the seccomp profile of compose.yaml, or set REPROBOX_SANDBOX=auto", err)
	}
	options.Sandbox = false
	if process, err = browser.Launch(ctx, options); err == nil {
		e.mu.Lock()
		e.unsandboxed = true
		e.mu.Unlock()
	}
	return process, err
}

func (e *Engine) openContext(ctx context.Context, s *slot) error {
	identity, err := e.identity()
	if err != nil {
		return err
	}
	if s.proxy, err = intercept.Listen(identity); err != nil {
		return err
	}
	s.context, err = s.process.NewContext(ctx, s.proxy.URL())
	return err
}

// release takes back a used slot. Its browser gets a new context, or is ended.
func (e *Engine) release(s *slot, broken bool) {
	s.proxy.Close()
	s.jobs++
	switch {
	case s.process.RealTime:
		// It has talked to real servers, and is of no use to a replay.
		e.discard(s)
	case broken || s.process.Err() != nil:
		e.replace(s, "broken")
	case s.jobs >= e.config.JobsPerBrowser:
		e.replace(s, "worn")
	case !e.addSpare(max(1, e.config.Spare), func() *slot { return e.renew(s) }):
		e.discard(s)
	}
}

func (e *Engine) renew(s *slot) *slot {
	ctx, cancel := context.WithTimeout(e.life, cleanUpLimit)
	defer cancel()
	if s.context.Close(ctx) != nil || e.openContext(ctx, s) != nil {
		e.discard(s)
		return nil
	}
	return s
}

func (e *Engine) replace(s *slot, reason string) {
	e.discard(s)
	if e.life.Err() != nil {
		return
	}
	e.config.Log.Debug().Str("reason", reason).Int("jobs", s.jobs).Msg("browser replaced")
	if e.config.Restarted != nil {
		e.config.Restarted(reason)
	}
	if e.config.Spare > 0 {
		e.Warm()
	}
}

func (e *Engine) discard(s *slot) {
	if s.proxy != nil {
		s.proxy.Close()
	}
	s.process.Close()
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.processes, s.process)
}

// watchMemory ends a browser that outgrows the limit, until done is closed.
func (e *Engine) watchMemory(process *browser.Process, done <-chan struct{}) {
	limit, usedMB := e.config.MemoryLimitMB, process.MemoryGauge()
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
