package model

// Health is the answer of the liveness and readiness probes.
type Health struct {
	Status string `json:"status"`
}

// Diagnosis tells whether an appliance can do its work.
type Diagnosis struct {
	Version string  `json:"version"`
	Probes  []Probe `json:"probes"`
}

// ProbeStatus is how a probe went.
type ProbeStatus string

// The results of a probe.
const (
	ProbeOK   ProbeStatus = "ok"
	ProbeWarn ProbeStatus = "warn"
	ProbeFail ProbeStatus = "fail"
)

// Probe is one part of a Diagnosis.
type Probe struct {
	Name   string      `json:"name"`
	Status ProbeStatus `json:"status"`
	Detail string      `json:"detail"`
	// Fix says what to do unless the status is ok.
	Fix string `json:"fix,omitempty"`
}
