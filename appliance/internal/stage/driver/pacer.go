package driver

import (
	"context"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/stage/screen"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	frameMS = float64(browser.FrameInterval) / float64(time.Millisecond)
	// mostBehindMS is how much page time a slow machine makes up for. The rest it drops.
	mostBehindMS = 250
)

// pacer runs a replay at normal speed, and records nothing.
type pacer struct {
	tabs   *tabs.Set
	camera *screen.Camera
	// beatAt is the wall time of the last beat, and dueMS the page time that went with it.
	beatAt time.Time
	dueMS  float64
}

// Pacing is the mode of a replay.
func Pacing(set *tabs.Set) Mode {
	return &pacer{tabs: set, camera: screen.NewCamera(set.Screen, set.World.Tick), beatAt: time.Now()}
}

func (p *pacer) Beat() time.Duration {
	if p.camera.Stirred() {
		return browser.FrameInterval
	}
	return screen.RestingBeat
}

// EndRound moves the replay's clock on as far as the wall's has moved.
func (p *pacer) EndRound(ctx context.Context, round Round) error {
	w, begun := p.tabs.World, time.Now()
	elapsedMS := float64(begun.Sub(p.beatAt).Microseconds()) / 1000
	p.beatAt = begun
	if round.Paused {
		elapsedMS, p.dueMS = 0, 0
	}
	p.dueMS = min(max(p.dueMS, w.Now().MS-frameMS)+elapsedMS, w.Now().MS+mostBehindMS)
	// The picture that answers input comes first, and lost time is made up afterwards.
	for !round.Touched && !round.InputWaits() && w.Now().MS+2*frameMS <= p.dueMS && time.Since(begun) < screen.RestingBeat {
		if err := w.Pass(ctx, p.dueMS-2*frameMS); err != nil {
			return err
		}
	}
	if !round.Touched && w.Now().MS+frameMS > p.dueMS {
		return nil
	}
	if round.Touched {
		p.camera.Wake()
	}
	drew, err := p.camera.Shoot(ctx, p.tabs.Shown())
	if !drew {
		_, err = w.Tick(ctx, nil, nil)
	}
	return err
}

const errNoRecording = tabs.Stop("a replay records no steps; revise the card to change its journey")

func (*pacer) Add(context.Context, *card.Step) error { return errNoRecording }
func (*pacer) Remove(int, bool) error                { return errNoRecording }

func (*pacer) Aim(ctx context.Context, tab *browser.Tab, mouse browser.Mouse, _ bool) (tabs.Spot, error) {
	return tabs.SpotAt(ctx, tab, mouse.X, mouse.Y, true)
}

func (*pacer) Wheel(_ context.Context, tab *browser.Tab, mouse browser.Mouse, dx, dy float64) error {
	tab.Wheel(mouse, dx, dy)
	return nil
}

func (*pacer) RealTime() bool                                             { return false }
func (*pacer) Admit() error                                               { return nil }
func (*pacer) Move(context.Context, *browser.Tab, browser.Mouse) error    { return nil }
func (*pacer) Press(context.Context, tabs.Spot, browser.Mouse, int) error { return nil }
func (*pacer) Drag(browser.Mouse)                                         {}
func (*pacer) Dialog(*card.Dialog)                                        {}

func (*pacer) Release(_ context.Context, _ browser.Mouse, _ bool, letGo func() error) error {
	return letGo()
}
func (*pacer) Typing(_ context.Context, _ tabs.Spot, _ string, send func() error) error {
	return send()
}
func (*pacer) Paste(_ context.Context, _ tabs.Spot, _ string, send func() error) error { return send() }
func (*pacer) Around(_ context.Context, _ card.Step, act func() error) error           { return act() }
func (*pacer) Upload(_ context.Context, _ Chosen, choose func() error) error           { return choose() }
