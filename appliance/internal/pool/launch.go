package pool

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"runtime"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// StartError is why a browser could not be started.
type StartError struct{ error }

func (e *StartError) Unwrap() error { return e.error }

func (p *Pool) newLease(ctx context.Context, realTime bool) (*Lease, error) {
	process, err := p.launch(ctx, realTime)
	if err != nil {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, &StartError{err}
	}
	p.mu.Lock()
	p.processes[process] = true
	p.mu.Unlock()
	l := &Lease{Process: process, pool: p}
	if err := errors.Join(p.life.Err(), p.openContext(ctx, l)); err != nil {
		p.discard(l)
		return nil, err
	}
	return l, nil
}

func (p *Pool) launch(ctx context.Context, realTime bool) (*browser.Process, error) {
	path, err := browser.Find(p.config.Chromium)
	if err != nil {
		return nil, err
	}
	identity, err := p.identity()
	if err != nil {
		return nil, err
	}
	return p.start(ctx, browser.Options{Path: path, RealTime: realTime, TrustedKey: identity.TrustedKey, Patience: p.config.Patience})
}

func (p *Pool) openContext(ctx context.Context, l *Lease) error {
	identity, err := p.identity()
	if err != nil {
		return err
	}
	if l.Proxy, err = intercept.Listen(identity); err != nil {
		return err
	}
	l.warm = false
	l.Context, err = l.Process.NewContext(ctx, l.Proxy.URL())
	return err
}

func (p *Pool) renderer(process *browser.Process) evidence.Renderer {
	r := evidence.Renderer{Chromium: process.Version, Fonts: p.fonts().Digest, Arch: runtime.GOARCH}
	sum := sha256.Sum256(fmt.Append(nil, r.Chromium, " ", r.Fonts, " ", r.Arch))
	r.Fingerprint = hex.EncodeToString(sum[:6])
	return r
}
