package appliance

import (
	"context"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
)

// onStage runs one operation on a stage, in its turn and under a deadline.
func onStage[T any](ctx context.Context, a *Appliance, id string, operation func(context.Context, *liveStage) (T, error)) (T, error) {
	var none T
	s, found := a.stages.get(id)
	if !found {
		return none, stageNotFound(id)
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	if _, found := a.stages.get(id); !found {
		return none, stageNotFound(id)
	}
	a.touch(s)
	defer a.touch(s)
	// Work that is cut short ends the browser, and a caller that hangs up must not lose its capture.
	ctx, stop := a.withDeadline(context.WithoutCancel(ctx), s.extraTime)
	defer stop()
	result, err := operation(ctx, s)
	if err != nil {
		return none, s.reach.blame(withCause(ctx, err))
	}
	return result, nil
}

func stageNotFound(id string) error {
	return notFound(model.CodeStageNotFound, "there is no open stage %.80q; it was closed or stayed idle too long, so open another (an idle capture is kept as a draft)", id)
}

func (a *Appliance) touch(s *liveStage) {
	s.update(func(view *model.Stage) {
		if _, open := a.stages.get(view.ID); open {
			view.ExpiresAt = time.Now().UTC().Add(a.config.StageIdle)
			s.timer.Reset(a.config.StageIdle)
		}
	})
}

// expire closes an idle stage. One that is in use is touched when that use ends.
func (a *Appliance) expire(s *liveStage) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		if !time.Now().Before(s.status().ExpiresAt) {
			a.retire(s, a.config.RunTimeout)
		}
	default:
	}
}

// retire closes a stage that nobody asked to close. A capture is kept as a draft,
// which is there once the stage is gone, and once any call of this has returned.
func (a *Appliance) retire(s *liveStage, patience time.Duration) {
	s.retiring.Do(func() {
		id := s.status().ID
		if _, open := a.stages.get(id); open && s.recording != nil {
			ctx, cancel := context.WithTimeout(a.life, patience)
			defer cancel()
			if _, err := a.draftOf(ctx, s); err != nil {
				a.log.Warn().Err(err).Str("stage", id).Msg("an open capture could not be kept as a draft")
			}
		}
		if a.stages.remove(id) {
			s.close()
		}
	})
}

func (a *Appliance) closeStages() {
	var closing sync.WaitGroup
	for _, s := range a.stages.all() {
		closing.Go(func() { a.retire(s, salvageTime) })
	}
	closing.Wait()
}
