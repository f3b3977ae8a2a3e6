package stages

import (
	"context"

	"github.com/reprobox/reprobox/appliance/internal/play"
	"github.com/reprobox/reprobox/appliance/internal/recapture"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// updatedParent makes the revision that a capture of a card was for. fresh is redacted.
func (m *Manager) updatedParent(ctx context.Context, s *session, fresh *card.Card, backend recapture.Backend) (*card.Card, error) {
	return recapture.Update(ctx, s.recording.parent, recapture.Capture{
		Card: fresh, Blobs: s.blobs, Ledger: s.Ledger(), NewJourney: s.recording.scenario != nil, Options: s.options, App: s.reach.App, Backend: backend,
		Replay: func(ctx context.Context, c *card.Card) (evidence.Run, error) {
			st, err := m.engine.Replay(ctx, stage.ReplayOptions{Card: c, Bodies: s.blobs, Blobs: &card.MemoryBlobs{}})
			if err != nil {
				return evidence.Run{}, err
			}
			defer st.Close()
			return play.Through(ctx, st)
		},
	})
}
