// Package driver gives a stage a person's input.
package driver

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/replay"
	"github.com/reprobox/reprobox/appliance/internal/stage/steps"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/appliance/model"
)

const (
	inputQueue = 256
	// mostQueuedBytes bounds the text and the files of the input that waits.
	mostQueuedBytes = 2 * model.MaxLiveUpload
)

// Turns is how a driver gets to use its stage.
type Turns interface {
	// Do runs work once nobody else uses the stage.
	Do(ctx context.Context, work func(context.Context) error) error
	// Ends reports whether nothing more can be done on the stage after err.
	Ends(err error) bool
}

// Driver passes one person's input to the page, and to its [Mode].
type Driver struct {
	turns  Turns
	runner *steps.Runner
	tabs   *tabs.Set
	mode   Mode
	tell   func(model.LiveEvent)
	inputs chan model.LiveInput
	stop   func()
	// stopped is closed to end the driver, and done once it has ended.
	stopped, done chan struct{}
	paused        atomic.Bool
	queuedBytes   atomic.Int64
	// acting is set while the driver has the stage's turn.
	acting    atomic.Bool
	questions questions

	// The rest belongs to the driver's goroutine.
	// mouse has a Button while one is held.
	mouse    browser.Mouse
	tabCount int
	// last is what was last clicked or typed in.
	last tabs.Spot
}

// New returns a driver that queues input until it is started. tell must not block.
func New(turns Turns, runner *steps.Runner, mode Mode, tell func(model.LiveEvent)) *Driver {
	d := &Driver{
		turns: turns, runner: runner, tabs: runner.Tabs, mode: mode, tell: tell, tabCount: len(runner.Tabs.Browser.Tabs()),
		inputs: make(chan model.LiveInput, inputQueue), stopped: make(chan struct{}), done: make(chan struct{}),
	}
	d.stop = sync.OnceFunc(func() { close(d.stopped) })
	return d
}

// Start takes the stage from the previous driver, if that is not nil.
func (d *Driver) Start(previous *Driver) {
	go func() {
		defer close(d.done)
		if previous != nil {
			previous.Stop()
		}
		d.run()
		d.stop()
	}()
}

// Stop waits for the input that was sent, and lets a replay's clock stand still.
func (d *Driver) Stop() {
	d.stop()
	d.answerDialog(model.LiveInput{})
	<-d.done
}

// Active reports whether the driver still has the stage.
func (d *Driver) Active() bool {
	select {
	case <-d.stopped:
		return false
	default:
		return true
	}
}

// Pause holds or frees a replay's clock. Input still moves it by a frame.
func (d *Driver) Pause(paused bool) { d.paused.Store(paused && !d.mode.RealTime()) }

// Paused reports whether the clock is held.
func (d *Driver) Paused() bool { return d.paused.Load() }

// Send queues input. It never waits, for the page may be waiting for the answer that comes next.
func (d *Driver) Send(input model.LiveInput) {
	if input.Kind == model.InputAnswer && d.answerDialog(input) {
		return
	}
	if input.Kind == model.InputMove && len(d.inputs) > inputQueue/2 {
		return
	}
	if d.queuedBytes.Add(sizeOf(input)) <= mostQueuedBytes {
		select {
		case d.inputs <- input:
			return
		default:
		}
	}
	d.queuedBytes.Add(-sizeOf(input))
	d.tell(model.LiveEvent{Refusal: "the page is busy, and some input was dropped"})
}

func sizeOf(input model.LiveInput) int64 { return int64(len(input.Text) + len(input.File)) }

func (d *Driver) run() {
	beat := time.NewTimer(0)
	defer beat.Stop()
	for {
		var inputs []model.LiveInput
		select {
		case input := <-d.inputs:
			inputs = append(inputs, input)
		case <-beat.C:
		case <-d.stopped:
		}
		leaving := !d.Active()
		if inputs = d.queued(inputs); leaving && d.mouse.Button != "" {
			inputs = append(inputs, model.LiveInput{Kind: model.InputUp, X: d.mouse.X, Y: d.mouse.Y, Button: d.mouse.Button})
		}
		begun := time.Now()
		// Work that is cut short breaks the stage, so only closing it interrupts a round.
		err := d.turns.Do(context.Background(), func(ctx context.Context) error { return d.round(ctx, inputs, leaving) })
		if leaving || d.turns.Ends(err) {
			return
		}
		if err != nil {
			d.tell(model.LiveEvent{Refusal: err.Error()})
		}
		if errors.Is(err, replay.ErrNoTab) {
			return
		}
		beat.Reset(d.mode.Beat() - time.Since(begun))
	}
}

// queued adds the input that waits. Of moves in a row it keeps the first and the last.
func (d *Driver) queued(inputs []model.LiveInput) []model.LiveInput {
	for range len(d.inputs) {
		input, n := <-d.inputs, len(inputs)
		follows := func(back int) bool { return n >= back && inputs[n-back].Kind == input.Kind }
		switch {
		case input.Kind == model.InputMove && follows(1) && follows(2), input.Kind == model.InputPeek && follows(1):
			inputs[n-1] = input
		case input.Kind == model.InputWheel && follows(1):
			inputs[n-1].DX, inputs[n-1].DY = inputs[n-1].DX+input.DX, inputs[n-1].DY+input.DY
		default:
			inputs = append(inputs, input)
		}
	}
	return inputs
}

func (d *Driver) round(ctx context.Context, inputs []model.LiveInput, leaving bool) error {
	d.acting.Store(true)
	defer d.acting.Store(false)
	touched := false
	for _, input := range inputs {
		touched = touched || (input.Kind != model.InputMove && input.Kind != model.InputPeek) || d.mouse.Button != ""
		if err := d.apply(ctx, input); err != nil && !errors.Is(err, browser.ErrGone) {
			if d.turns.Ends(err) {
				return err
			}
			d.tell(model.LiveEvent{Refusal: err.Error()})
		}
		d.recordDialog()
		d.queuedBytes.Add(-sizeOf(input))
	}
	if touched {
		d.runner.ForgetChecks()
	}
	if all := d.tabs.Browser.Tabs(); len(all) > d.tabCount {
		d.tabCount = len(all)
		d.tabs.Show(all[len(all)-1])
	}
	d.tabs.Screen.Follow(d.tabs.Shown())
	d.recordDialog()
	return d.mode.EndRound(ctx, Round{Touched: touched, Leaving: leaving, Paused: d.Paused(), InputWaits: func() bool { return len(d.inputs) > 0 }})
}
