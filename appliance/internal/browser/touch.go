package browser

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/reprobox/reprobox/cardstore/card"
)

// finger stands in for the left button on a touch screen.
//
// Chromium tells a tap from a long press by a timer that runs in real time, so a finger
// that has not moved touches the screen only when it is lifted.
type finger struct {
	at       Mouse
	touching bool
	// clockMS stamps its events. Their real times would decide what is a double tap or a fling.
	clockMS int64
}

func (t *Tab) device() card.Device { return t.context.currentSetup().Environment.Device }

// isFinger reports whether a finger does what the mouse is asked to.
func (t *Tab) isFinger(m Mouse) bool { return m.Button == "left" && t.device().Touch }

func (t *Tab) fingerDown(m Mouse) {
	t.finger.at, t.finger.touching = m, false
	if t.finger.clockMS == 0 {
		t.finger.clockMS = time.Now().UnixMilli()
	} else if m.Clicks <= 1 {
		const longerThanADoubleTapMS = 1000
		t.finger.clockMS += longerThanADoubleTapMS
	}
}

func (t *Tab) fingerMove(ctx context.Context, m Mouse) error {
	if !t.finger.touching {
		t.finger.touching = true
		t.touch("touchStart", t.finger.at)
	}
	return t.deliver(ctx, t.touch("touchMove", m))
}

func (t *Tab) fingerUp(ctx context.Context, m Mouse) error {
	if !t.finger.touching {
		t.touch("touchStart", m)
	}
	return t.deliver(ctx, t.touch("touchEnd", m))
}

func (t *Tab) touch(kind string, m Mouse) *call {
	// It is short enough for a tap, and long enough for the finger to have come to rest before it is lifted.
	const gapMS = 100
	t.finger.clockMS += gapMS
	points := []map[string]float64{}
	if kind != "touchEnd" {
		points = append(points, map[string]float64{"x": m.X, "y": m.Y})
	}
	return t.session.start(input.DispatchTouchEvent.Method, map[string]any{
		"type": kind, "touchPoints": points, "modifiers": m.Modifiers, "timestamp": float64(t.finger.clockMS) / 1000,
	})
}
