package model

import "github.com/reprobox/reprobox/cardstore/evidence"

// CompareRequest asks how the run After differs from the run Before.
type CompareRequest struct {
	// Before and After are ids of runs, or the starts of them.
	Before string                `json:"before"`
	After  string                `json:"after"`
	Pixels evidence.PixelOptions `json:"pixels,omitzero"`
}

// PromoteRequest makes a run's frames the baseline of its card's lineage.
type PromoteRequest struct {
	Run string `json:"run"`
	// Pixels loosens every later check. Without it, those of the stored baseline carry over.
	Pixels *evidence.PixelOptions `json:"pixels,omitempty"`
	// Detached returns the baseline without storing it, for a caller that keeps its own.
	Detached bool `json:"detached,omitempty"`
}

// BaselineList holds the stored baselines, by name.
type BaselineList struct {
	Baselines []evidence.Baseline `json:"baselines"`
}

// BaselineChoice replaces the stored baseline for one run.
type BaselineChoice struct {
	// Use is the baseline to check against. Without one, none is checked.
	Use *evidence.Baseline `json:"use,omitempty"`
	// Required fails a run that takes a frame when there is no baseline to use.
	Required bool `json:"required,omitempty"`
	// Pictures are the PNGs of its frames.
	Pictures [][]byte `json:"pictures,omitempty"`
}
