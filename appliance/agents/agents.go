// Package agents keeps the settings that say what coding agents may do.
package agents

import (
	"context"
	"errors"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

// Settings are shared by every appliance on one store.
type Settings struct {
	store *cardstore.Store
}

func New(store *cardstore.Store) *Settings {
	return &Settings{store: store}
}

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

func (a *Settings) records() cardstore.Collection[bool] {
	return cardstore.Records[bool](a.store, "agent-settings")
}

// Get returns what agents may do, on every appliance that shares this store.
func (a *Settings) Get(ctx context.Context) (model.AgentSettings, error) {
	settings := model.AgentSettings{Capture: true, ReplayControl: true}
	for _, s := range agentSwitches(&settings, model.AgentSettingsChange{}) {
		switch stored, err := a.records().Get(ctx, s.key); {
		case err == nil:
			*s.value = stored
		case !errors.Is(err, cardstore.ErrNotFound):
			return model.AgentSettings{}, err
		}
	}
	return settings, nil
}

// Change stores settings. The stages that they forbid close soon after.
func (a *Settings) Change(ctx context.Context, change model.AgentSettingsChange) (model.AgentSettings, error) {
	for _, s := range agentSwitches(&model.AgentSettings{}, change) {
		if s.change == nil {
			continue
		}
		if err := a.records().Put(ctx, s.key, *s.change); err != nil {
			return model.AgentSettings{}, err
		}
	}
	return a.Get(ctx)
}

// Refusal is the error for a kind of stage that settings forbid, or nil.
func Refusal(settings model.AgentSettings, kind model.StageKind) error {
	const fix = "tell the user, who can turn it on with `reprobox mcp settings --%s` or on the agent settings page"
	switch {
	case kind == model.CaptureStage && !settings.Capture:
		return fault.New(fault.Forbidden, model.CodeAgentForbidden, "agent capture is turned off; "+fix, "capture")
	case kind == model.ReplayStage && !settings.ReplayControl:
		return fault.New(fault.Forbidden, model.CodeAgentForbidden, "replay control by agents is turned off; "+fix, "replay-control")
	}
	return nil
}
