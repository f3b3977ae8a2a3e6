package stage

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/replay"
	"github.com/reprobox/reprobox/appliance/model"
)

const (
	frameMS = float64(browser.FrameInterval) / float64(time.Millisecond)
	// mostBehindMS is how much page time a slow machine makes up for. The rest it drops.
	mostBehindMS = 250
	// restingBeat replaces the frame interval while the page shows no change.
	restingBeat = 3 * browser.FrameInterval
	inputQueue  = 256
	// mostQueuedBytes bounds the text and the files of the input that waits.
	mostQueuedBytes = 2 * model.MaxLiveUpload
)

// Driver gives a stage a person's input. A replay runs at normal speed while it
// has one, and a capture records the input as steps.
type Driver struct {
	stage  *Stage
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
	camera   camera
	recorder *recorder
	// beatAt is the wall time of the last beat, and dueMS the page time that went with it.
	beatAt time.Time
	dueMS  float64
	// mouse has a Button while one is held.
	mouse browser.Mouse
	tabs  int
	// last is what was last clicked or typed in.
	last spot
}

// Drive hands the stage to a person, and takes it from whoever had it. tell must not block.
func (s *Stage) Drive(tell func(model.LiveEvent)) *Driver {
	d := &Driver{
		stage: s, tell: tell, inputs: make(chan model.LiveInput, inputQueue), stopped: make(chan struct{}), done: make(chan struct{}),
		camera: camera{screen: &s.screen}, tabs: len(s.browser.Tabs()),
	}
	d.stop = sync.OnceFunc(func() { close(d.stopped) })
	if s.capture != nil {
		d.recorder = &recorder{stage: s}
	}
	var previous *Driver
	s.screen.locked(func() { previous, s.screen.driver = s.screen.driver, d })
	go func() {
		defer close(d.done)
		if previous != nil {
			previous.Stop()
		}
		d.run()
		d.stop()
	}()
	return d
}

func (s *Stage) driver() (d *Driver) {
	s.screen.locked(func() { d = s.screen.driver })
	return d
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
func (d *Driver) Pause(paused bool) { d.paused.Store(paused && d.recorder == nil) }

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
	d.beatAt = time.Now()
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
		err := d.stage.do(context.Background(), func(ctx context.Context) error { return d.round(ctx, inputs, leaving) })
		if leaving || endsStage(err) {
			return
		}
		if err != nil {
			d.tell(model.LiveEvent{Refusal: err.Error()})
		}
		if errors.Is(err, replay.ErrNoTab) {
			return
		}
		interval := restingBeat
		if !d.camera.sharpAt.IsZero() {
			interval = browser.FrameInterval
		}
		beat.Reset(interval - time.Since(begun))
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
	s, touched := d.stage, false
	for _, input := range inputs {
		touched = touched || (input.Kind != model.InputMove && input.Kind != model.InputPeek) || d.mouse.Button != ""
		if err := d.apply(ctx, input); err != nil && !errors.Is(err, browser.ErrGone) {
			if endsStage(explain(err)) {
				return err
			}
			d.tell(model.LiveEvent{Refusal: err.Error()})
		}
		d.recordDialog()
		d.queuedBytes.Add(-sizeOf(input))
	}
	if tabs := s.browser.Tabs(); len(tabs) > d.tabs {
		d.tabs, s.active = len(tabs), tabs[len(tabs)-1]
	}
	s.screen.locked(func() { s.screen.tab = s.shownTab() })
	if d.recorder == nil {
		return d.keepTime(ctx, touched)
	}
	d.recordDialog()
	return d.recorder.follow(ctx, leaving)
}

// keepTime moves a replay's clock on as far as the wall's has moved.
func (d *Driver) keepTime(ctx context.Context, touched bool) error {
	w, begun := d.stage.screen.world, time.Now()
	elapsedMS := float64(begun.Sub(d.beatAt).Microseconds()) / 1000
	d.beatAt = begun
	if d.Paused() {
		elapsedMS, d.dueMS = 0, 0
	}
	d.dueMS = min(max(d.dueMS, w.Now().MS-frameMS)+elapsedMS, w.Now().MS+mostBehindMS)
	// The picture that answers input comes first, and lost time is made up afterwards.
	for !touched && len(d.inputs) == 0 && w.Now().MS+2*frameMS <= d.dueMS && time.Since(begun) < restingBeat {
		if err := w.Pass(ctx, d.dueMS-2*frameMS); err != nil {
			return err
		}
	}
	if !touched && w.Now().MS+frameMS > d.dueMS {
		return nil
	}
	if touched {
		d.camera.wake()
	}
	drew, err := d.camera.shoot(ctx, d.stage.shownTab())
	if !drew {
		_, err = w.Tick(ctx, nil, nil)
	}
	return err
}
