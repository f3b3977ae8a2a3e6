package stages

import (
	"context"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/agents"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/model"
)

// agentPoll is how soon a setting that another process changed closes a stage of this one.
const agentPoll = time.Second

// admitAgent refuses an agent's stage that the settings forbid, before its browser starts.
func (m *Manager) admitAgent(ctx context.Context, req model.StageRequest) error {
	if !req.Agent {
		return nil
	}
	settings, err := m.agents.Get(ctx)
	if err != nil {
		return err
	}
	if req.Capture != nil {
		return agents.Refusal(settings, model.CaptureStage)
	}
	return agents.Refusal(settings, model.ReplayStage)
}

// superviseAgent closes an agent's open stage once the settings forbid it. An
// adapter's own appliance shares only the store with the one that changed them.
func (m *Manager) superviseAgent(s *session) {
	ticker := time.NewTicker(agentPoll)
	defer ticker.Stop()
	for {
		view := s.status()
		if _, open := m.open.Get(view.ID); !open {
			return
		}
		if settings, err := m.agents.Get(m.life.Context()); err == nil && agents.Refusal(settings, view.Kind) != nil {
			m.retire(s, life.SalvageTime)
			return
		}
		select {
		case <-ticker.C:
		case <-m.life.Context().Done():
			return
		}
	}
}

// ChangeAgentSettings closes the stages that agents may no longer have before
// it returns. A capture among them is kept as a draft.
func (m *Manager) ChangeAgentSettings(ctx context.Context, change model.AgentSettingsChange) (model.AgentSettings, error) {
	settings, err := m.agents.Change(ctx, change)
	if err != nil {
		return settings, err
	}
	var closing sync.WaitGroup
	for _, s := range m.open.All() {
		if view := s.status(); view.Agent && agents.Refusal(settings, view.Kind) != nil {
			closing.Go(func() { m.retire(s, life.SalvageTime) })
		}
	}
	closing.Wait()
	return settings, nil
}
