package evidence

import "time"

// Baseline is the frames that a person accepted for a card and its revisions.
type Baseline struct {
	Lineage string `json:"lineage"`
	Name    string `json:"name,omitempty"`
	// Run is the run that was promoted, and Card its card. A folder keeps neither, nor the time.
	Run        string    `json:"run,omitempty"`
	Card       string    `json:"card,omitempty"`
	PromotedAt time.Time `json:"promoted_at,omitzero"`

	Renderer Renderer `json:"renderer"`
	// State and Routes are those of the promoted run. Only runs with the same are compared.
	State  bool         `json:"state,omitempty"`
	Routes []Route      `json:"routes,omitempty"`
	Pixels PixelOptions `json:"pixels,omitzero"`
	Frames []Frame      `json:"frames"`
}

// BaselineCheck is how a run's frames compare with a baseline.
type BaselineCheck struct {
	// Against is the baseline as it stood when the run was queued.
	Against Baseline `json:"against"`
	// Result is absent until the run has ended, and when it broke.
	Result Likeness `json:"result,omitempty"`
	// Reason names the first difference, or says why there is no comparison.
	Reason string      `json:"reason,omitempty"`
	Frames []FrameDiff `json:"frames,omitempty"`
}
