package stages

import (
	"context"
	"time"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
)

// stepOnShow is how long a person gets to see each step of a journey that plays.
const stepOnShow = 400 * time.Millisecond

func (v *viewer) take(ctx context.Context, input model.LiveInput) {
	d := v.driver.Load()
	driving := d != nil && d.Active()
	switch {
	case input.Kind == model.InputSeen:
		select {
		case <-v.unseen:
		default:
		}
	case input.Kind == model.InputWatch:
		v.letGo()
	case input.Kind == model.InputControl && !driving:
		v.driver.Store(v.stage.Drive(v.tell))
	case input.Kind != model.InputControl && driving:
		v.stages.touch(v.stage)
		v.drive(ctx, d, input)
	}
}

func (v *viewer) letGo() {
	v.playing.Store(false)
	if d := v.driver.Swap(nil); d != nil {
		d.Stop()
	}
}

func (v *viewer) drive(ctx context.Context, d *stage.Driver, input model.LiveInput) {
	switch input.Kind {
	case model.InputPause, model.InputRun:
		v.playing.Store(false)
		d.Pause(input.Kind == model.InputPause)
	case model.InputStep, model.InputPlay, model.InputResume:
		if !v.player.TryLock() {
			return
		}
		v.playing.Store(true)
		v.work.Go(func() {
			defer v.player.Unlock()
			if err := v.play(ctx, d, input.Kind); err != nil {
				v.tell(model.LiveEvent{Refusal: v.stage.scrubbedText(fault.Explain(err).Message)})
			}
		})
	default:
		d.Send(input)
	}
}

// play plays one step, or the rest of the journey. The clock stands still between
// steps, so that they meet the page as they do in a run.
func (v *viewer) play(ctx context.Context, d *stage.Driver, kind model.InputKind) error {
	wasPaused := d.Paused()
	d.Pause(true)
	defer func() {
		// Whoever stopped the playing has said what the clock is to do.
		if v.playing.Swap(false) {
			d.Pause(wasPaused)
		}
	}()
	advance := v.stages.Play
	if kind == model.InputResume {
		advance = v.stages.Resume
	}
	for view := v.stage.status(); view.Done < view.Total && v.playing.Load() && d.Active(); advance = v.stages.Play {
		var err error
		view, err = advance(ctx, v.id, model.PlayRequest{Step: new(view.Done + 1)})
		if err != nil || kind == model.InputStep || view.State != model.StageReady || view.Done == view.Total {
			return err
		}
		select {
		case <-time.After(stepOnShow):
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}
