package appliance

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

// agentPoll is how soon a setting that another process changed closes a stage of this one.
const agentPoll = time.Second

// agentSwitch is one setting. Each has a record of its own, so that two
// changes at once never undo each other.
type agentSwitch struct {
	key    string
	value  *bool
	change *bool
}

func agentSwitches(s *model.AgentSettings, c model.AgentSettingsChange) []agentSwitch {
	return []agentSwitch{
		{"capture", &s.Capture, c.Capture},
		{"replay_control", &s.ReplayControl, c.ReplayControl},
		{"save_unasked", &s.SaveUnasked, c.SaveUnasked},
	}
}

func (a *Appliance) agentRecords() cardstore.Collection[bool] {
	return cardstore.Records[bool](a.store, "agent-settings")
}

// AgentSettings returns what agents may do, on every appliance that shares this store.
func (a *Appliance) AgentSettings(ctx context.Context) (model.AgentSettings, error) {
	settings := model.AgentSettings{Capture: true, ReplayControl: true}
	for _, s := range agentSwitches(&settings, model.AgentSettingsChange{}) {
		switch stored, err := a.agentRecords().Get(ctx, s.key); {
		case err == nil:
			*s.value = stored
		case !errors.Is(err, cardstore.ErrNotFound):
			return model.AgentSettings{}, err
		}
	}
	return settings, nil
}

// ChangeAgentSettings closes the stages that agents may no longer have before
// it returns. A capture among them is kept as a draft.
func (a *Appliance) ChangeAgentSettings(ctx context.Context, change model.AgentSettingsChange) (model.AgentSettings, error) {
	for _, s := range agentSwitches(&model.AgentSettings{}, change) {
		if s.change == nil {
			continue
		}
		if err := a.agentRecords().Put(ctx, s.key, *s.change); err != nil {
			return model.AgentSettings{}, err
		}
	}
	settings, err := a.AgentSettings(ctx)
	if err != nil {
		return settings, err
	}
	var closing sync.WaitGroup
	for _, s := range a.stages.all() {
		if view := s.status(); view.Agent && agentRefusal(settings, view.Kind) != nil {
			closing.Go(func() { a.retire(s, salvageTime) })
		}
	}
	closing.Wait()
	return settings, nil
}

func agentRefusal(settings model.AgentSettings, kind model.StageKind) error {
	const fix = "tell the user, who can turn it on with `reprobox mcp settings --%s` or on the agent settings page"
	switch {
	case kind == model.CaptureStage && !settings.Capture:
		return failure(Forbidden, model.CodeAgentForbidden, "agent capture is turned off; "+fix, "capture")
	case kind == model.ReplayStage && !settings.ReplayControl:
		return failure(Forbidden, model.CodeAgentForbidden, "replay control by agents is turned off; "+fix, "replay-control")
	}
	return nil
}

// admitAgent refuses an agent's stage that the settings forbid, before its browser starts.
func (a *Appliance) admitAgent(ctx context.Context, req model.StageRequest) error {
	if !req.Agent {
		return nil
	}
	settings, err := a.AgentSettings(ctx)
	if err != nil {
		return err
	}
	if req.Capture != nil {
		return agentRefusal(settings, model.CaptureStage)
	}
	return agentRefusal(settings, model.ReplayStage)
}

// superviseAgent closes an agent's open stage once the settings forbid it. An
// adapter's own appliance shares only the store with the one that changed them.
func (a *Appliance) superviseAgent(s *liveStage) {
	ticker := time.NewTicker(agentPoll)
	defer ticker.Stop()
	for {
		view := s.status()
		if _, open := a.stages.get(view.ID); !open {
			return
		}
		if settings, err := a.AgentSettings(a.life); err == nil && agentRefusal(settings, view.Kind) != nil {
			a.retire(s, salvageTime)
			return
		}
		select {
		case <-ticker.C:
		case <-a.life.Done():
			return
		}
	}
}
