package stage

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/appliance/internal/pool"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// confine runs before the stage opens a page. It bounds the page's traffic, and
// refuses a card that may not run in this browser.
func (s *Stage) confine(ctx context.Context) error {
	if _, is := s.mode.(*capturing); is {
		// A capture ends as soon as no card could hold it. Its bodies go to the disk.
		const fix = "capture a shorter journey, or one without its largest transfers"
		s.lease.Proxy.Bound(s.allowance("capture_memory", card.MaxManifestSize, fix), s.allowance("capture_traffic", card.MaxFileSize, fix))
		return nil
	}
	s.lease.Proxy.Bound(s.allowance("replay_memory", intercept.ReplayAllowance(s.card),
		"it sends far more than it did in the capture, so look for a request in a loop"), nil)
	return withSandboxCode(s.lease.Admit(ctx, s.card))
}

// allowance ends the stage's browser once its page has used up the bytes.
func (s *Stage) allowance(limit string, bytes int64, fix string) *intercept.Allowance {
	process := s.lease.Process
	return intercept.NewAllowance(bytes, func() {
		past := &Error{model.CodeTooLarge, fmt.Sprintf("the page's traffic is past the limit %s of %d MiB; %s", limit, bytes>>20, fix)}
		process.Abort(fmt.Errorf("%w: %w", browser.ErrDied, past))
	})
}

// CodeNoSandbox is work that needs Chromium's sandbox where that does not start.
const CodeNoSandbox = "no_sandbox"

func withSandboxCode(err error) error {
	if refusal, is := errors.AsType[*pool.SandboxError](err); is {
		return &Error{CodeNoSandbox, refusal.Error()}
	}
	return err
}
