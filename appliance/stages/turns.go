package stages

import (
	"context"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/model"
)

// onStage runs one operation on a stage, in its turn and under a deadline.
func onStage[T any](ctx context.Context, m *Manager, id string, operation func(context.Context, *session) (T, error)) (T, error) {
	var none T
	s, found := m.open.Get(id)
	if !found {
		return none, stageNotFound(id)
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	if _, found := m.open.Get(id); !found {
		return none, stageNotFound(id)
	}
	m.touch(s)
	defer m.touch(s)
	// Work that is cut short ends the browser, and a caller that hangs up must not lose its capture.
	ctx, stop := m.life.WithDeadline(context.WithoutCancel(ctx), s.extraTime)
	defer stop()
	result, err := operation(ctx, s)
	if err != nil {
		return none, s.reach.Blame(fault.WithCause(ctx, err))
	}
	return result, nil
}

func stageNotFound(id string) error {
	return fault.NotFoundf(model.CodeStageNotFound, "there is no open stage %.80q; it was closed or stayed idle too long, so open another (an idle capture is kept as a draft)", id)
}

func (m *Manager) touch(s *session) {
	s.update(func(view *model.Stage) {
		if _, open := m.open.Get(view.ID); open {
			view.ExpiresAt = time.Now().UTC().Add(m.config.StageIdle)
			s.timer.Reset(m.config.StageIdle)
		}
	})
}

// expire closes an idle stage. One that is in use is touched when that use ends.
func (m *Manager) expire(s *session) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		if !time.Now().Before(s.status().ExpiresAt) {
			m.retire(s, m.config.RunTimeout)
		}
	default:
	}
}

// retire closes a stage that nobody asked to close. A capture is kept as a draft,
// which is there once the stage is gone, and once any call of this has returned.
func (m *Manager) retire(s *session, patience time.Duration) {
	s.retiring.Do(func() {
		id := s.status().ID
		if _, open := m.open.Get(id); open && s.recording != nil {
			ctx, cancel := context.WithTimeout(m.life.Context(), patience)
			defer cancel()
			if _, err := m.draftOf(ctx, s); err != nil {
				m.log.Warn().Err(err).Str("stage", id).Msg("an open capture could not be kept as a draft")
			}
		}
		if m.open.Remove(id) {
			s.close()
		}
	})
}

// CloseAll closes every stage. Captures are kept as drafts.
func (m *Manager) CloseAll() {
	var closing sync.WaitGroup
	for _, s := range m.open.All() {
		closing.Go(func() { m.retire(s, life.SalvageTime) })
	}
	closing.Wait()
}
