package browser

import (
	"cmp"
	"context"
	"time"

	"github.com/chromedp/cdproto/input"
)

// FlushKey is the code of a key-up event that page scripts must swallow.
// Chromium holds mouse moves and wheel turns until the next frame, or until an
// event of another kind follows them; this is that event.
const FlushKey = "F24"

// Mouse is one mouse event at a point of the tab's viewport.
type Mouse struct {
	X, Y float64
	// Button is left, middle or right: the one that changes, or that is held during a move.
	Button    string
	Clicks    int
	Modifiers Modifiers
}

var buttonBits = map[string]int64{"left": 1, "right": 2, "middle": 4}

func (m Mouse) params(kind input.DispatchMouseEventType) input.DispatchMouseEventParams {
	p := input.DispatchMouseEventParams{
		Type: kind, X: m.X, Y: m.Y, Button: input.MouseButton(m.Button), ClickCount: int64(m.Clicks), Modifiers: int64(m.Modifiers),
	}
	if kind != "mouseReleased" && m.Button != "" {
		p.Buttons, p.Force = buttonBits[m.Button], 0.5
	}
	return p
}

// MouseDown presses a button.
func (t *Tab) MouseDown(ctx context.Context, m Mouse) error {
	if t.isFinger(m) {
		t.fingerDown(m)
		return nil
	}
	return send(t.session, input.DispatchMouseEvent, m.params("mousePressed")).finish(ctx)
}

// MouseUp releases a button.
func (t *Tab) MouseUp(ctx context.Context, m Mouse) error {
	if t.isFinger(m) {
		return t.fingerUp(ctx, m)
	}
	return send(t.session, input.DispatchMouseEvent, m.params("mouseReleased")).finish(ctx)
}

// MouseMove moves the pointer.
func (t *Tab) MouseMove(ctx context.Context, m Mouse) error {
	if t.isFinger(m) {
		return t.fingerMove(ctx, m)
	}
	return t.flush(ctx, send(t.session, input.DispatchMouseEvent, m.params("mouseMoved")).call)
}

// Wheel turns the wheel by pixels. The page scrolls in the frames that follow.
func (t *Tab) Wheel(m Mouse, dx, dy float64) { t.wheel(m, dx, dy) }

// TurnWheel is [Tab.Wheel] that returns once the page has had the turn.
func (t *Tab) TurnWheel(ctx context.Context, m Mouse, dx, dy float64) error {
	return t.deliver(ctx, t.wheel(m, dx, dy))
}

// deliver waits for a touch or a turn of the wheel, and for the click or the scroll that is made of it.
func (t *Tab) deliver(ctx context.Context, sent *call) error {
	if t.context.process.RealTime {
		return cmp.Or(sent.finish(ctx), t.Nudge(ctx))
	}
	// Chromium wants a frame before it sends such input on, and another to deliver it.
	for begun := time.Now(); !sent.answeredWithin(2*time.Millisecond) && time.Since(begun) < t.session.conn.patience; {
		if err := t.redraw(ctx); err != nil {
			return err
		}
	}
	if err := sent.finish(ctx); err != nil {
		return err
	}
	// However many frames that took, what follows from it is now to be over.
	const framesToScroll = 3
	for range framesToScroll {
		if err := cmp.Or(t.Nudge(ctx), t.redraw(ctx)); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tab) wheel(m Mouse, dx, dy float64) *call {
	// cdproto leaves out a delta of 0, and Chromium demands both.
	return t.session.start(input.DispatchMouseEvent.Method, map[string]any{
		"type": "mouseWheel", "x": m.X, "y": m.Y, "modifiers": m.Modifiers, "deltaX": dx, "deltaY": dy,
	})
}

// Nudge sends FlushKey, which passes through the compositor's thread and the page's.
func (t *Tab) Nudge(ctx context.Context) error {
	return send(t.session, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyUp", Key: FlushKey, Code: FlushKey}).finish(ctx)
}

func (t *Tab) flush(ctx context.Context, held *call) error {
	for begun := time.Now(); time.Since(begun) < t.session.conn.patience; {
		if err := t.Nudge(ctx); err != nil {
			return err
		}
		// The key overtakes a move that is still being hit-tested.
		if held.answeredWithin(2 * time.Millisecond) {
			break
		}
	}
	return held.finish(ctx)
}

// Dragging reports whether the page has begun a native drag, which DragOver
// and Drop then carry on in place of the mouse.
func (t *Tab) Dragging() bool { return t.dragData() != nil }

// AwaitDrag waits for the browser to learn of a drag that the page has begun.
func (t *Tab) AwaitDrag(ctx context.Context) error {
	return t.session.conn.await(ctx, t.dragBegan, "a drag")
}

func (t *Tab) dragData() *input.DragData {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.drag
}

// DragOver moves a native drag to a point.
func (t *Tab) DragOver(ctx context.Context, m Mouse) error {
	if err := t.dragEvent(ctx, "dragEnter", m); err != nil {
		return err
	}
	return t.dragEvent(ctx, "dragOver", m)
}

// Drop ends a native drag at a point.
func (t *Tab) Drop(ctx context.Context, m Mouse) error {
	defer t.update(func() { t.drag = nil })
	return t.dragEvent(ctx, "drop", m)
}

func (t *Tab) dragEvent(ctx context.Context, kind input.DispatchDragEventType, m Mouse) error {
	return send(t.session, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: m.X, Y: m.Y, Data: t.dragData()}).finish(ctx)
}
