package browser

import (
	"context"
	"math"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
)

// ClockProbe is the console message with which a page script has Chromium's
// clock read. The clocks that scripts can read themselves are coarsened.
const ClockProbe = "reprobox:clock"

// maxTasksWithoutTime lets a budget run out under a page that posts tasks for ever.
const maxTasksWithoutTime = 5000

// StopTime puts the renderer on virtual time, standing at start. It returns
// that moment on the clock that frames are stamped with.
func (t *Tab) StopTime(ctx context.Context, start time.Time) (baseMS float64, err error) {
	result, err := send(t.session, emulation.SetVirtualTimePolicy, emulation.SetVirtualTimePolicyParams{
		Policy: emulation.VirtualTimePolicyPause, InitialVirtualTime: cdp.TimeSinceEpoch(float64(start.UnixMilli()) / 1000),
	}).wait(ctx)
	return result.VirtualTimeTicksBase, err
}

// RunFor lets the renderer run its tasks until it has been idle for d of
// virtual time, and stops it again.
func (t *Tab) RunFor(ctx context.Context, d time.Duration) error {
	return t.session.conn.gate.run(d, func(d time.Duration) error { return t.grant(ctx, d) })
}

func (t *Tab) grant(ctx context.Context, d time.Duration) error {
	expired := make(chan struct{})
	t.update(func() { t.expired = expired })
	budget := exactMS(d.Seconds() * 1000)
	err := send(t.session, emulation.SetVirtualTimePolicy, emulation.SetVirtualTimePolicyParams{
		Policy: emulation.VirtualTimePolicyAdvance, Budget: &budget, MaxVirtualTimeTaskStarvationCount: maxTasksWithoutTime,
	}).finish(ctx)
	if err != nil {
		return err
	}
	return t.session.conn.await(ctx, expired, "its tasks")
}

// exactMS is ms in a form that survives Chromium's rounding down to microseconds.
func exactMS(ms float64) float64 { return (math.Round(ms*1000) + 0.5) / 1000 }

func (t *Tab) budgetExpired() {
	t.update(func() {
		if t.expired != nil {
			close(t.expired)
			t.expired = nil
		}
	})
}

func (t *Tab) clockRead(ms float64) { t.update(func() { t.clockMS = ms }) }

// LastClockProbe is Chromium's time, in ms since 1970, at the tab's last ClockProbe.
func (t *Tab) LastClockProbe() float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.clockMS
}
