package pool

import (
	"context"
	"fmt"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/cardstore/card"
)

// SandboxError is work that is refused because Chromium's sandbox does not start.
type SandboxError struct {
	// Refused says what needs the sandbox.
	Refused string
	Cause   error
}

// SandboxFix tells how to get the sandbox, or to do without it.
const SandboxFix = "it needs user namespaces, so in Docker add --security-opt seccomp=images/seccomp.json; " +
	"or set REPROBOX_SANDBOX=off to accept that a page which exploits the browser can act as you"

func (e *SandboxError) Error() string {
	return fmt.Sprintf("%s Chromium's sandbox, which does not start here (%v); %s", e.Refused, e.Cause, SandboxFix)
}

// start launches a browser in the sandbox. Where one starts only without it, auto goes on without.
func (p *Pool) start(ctx context.Context, options browser.Options) (*browser.Process, error) {
	options.Sandbox = p.sandboxed()
	process, cause := browser.Launch(ctx, options)
	if cause == nil || !options.Sandbox || ctx.Err() != nil {
		return process, cause
	}
	// No page has been opened yet, and this tells the sandbox's faults from the browser's.
	options.Sandbox = false
	process, err := browser.Launch(ctx, options)
	if err != nil {
		return nil, err
	}
	if p.config.Sandbox == "require" {
		process.Close()
		return nil, &SandboxError{"a server, like any command whose sandbox is set to require, needs", cause}
	}
	p.noSandbox.Store(&cause)
	return process, nil
}

func (p *Pool) sandboxed() bool { return p.config.Sandbox != "off" && p.noSandbox.Load() == nil }

// Admit refuses a card from elsewhere once the sandbox has failed.
func (l *Lease) Admit(ctx context.Context, c *card.Card) error {
	p := l.pool
	cause := p.noSandbox.Load()
	if cause == nil || p.config.FromElsewhere == nil {
		return nil
	}
	foreign, err := p.config.FromElsewhere(ctx, c)
	if foreign {
		return &SandboxError{"a card that was not captured here needs", *cause}
	}
	return err
}
