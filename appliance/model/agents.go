package model

// AgentSettings say what agents may do, and what they are told to do.
type AgentSettings struct {
	// Capture lets agents open stages on a real backend. It is on by default.
	Capture bool `json:"capture"`
	// ReplayControl lets agents open stages on cards and act on them. It is on by
	// default. Runs, which no agent steers, do not depend on it.
	ReplayControl bool `json:"replay_control"`
	// SaveUnasked tells agents to save a reproduction without asking first. It is off by default.
	SaveUnasked bool `json:"save_unasked"`
}

// AgentSettingsChange changes the settings that it names.
type AgentSettingsChange struct {
	Capture       *bool `json:"capture,omitempty"`
	ReplayControl *bool `json:"replay_control,omitempty"`
	SaveUnasked   *bool `json:"save_unasked,omitempty"`
}
