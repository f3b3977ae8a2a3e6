package evidence

// Server is the app's own server, which reprobox started for a run. Its calls
// are among the run's requests and misses, with the kind "server".
type Server struct {
	// Attached says how its calls were taken.
	Attached string `json:"attached"`
	// Output is the end of what it printed, redacted.
	Output string `json:"output,omitempty"`
	// Outside names the connections and database files that it used past the seal.
	Outside []string `json:"outside,omitempty"`
}

// Pages tells where a run with an app got the pages that a server renders.
type Pages struct {
	// Rendered is set when the app's sealed server made them from the card's data.
	Rendered bool `json:"rendered,omitempty"`
	// Recorded is set when they came from the card, so that only the app's scripts and styles were tested.
	Recorded bool `json:"recorded,omitempty"`
	// Unsealed is the first request that a server outside the seal answered with data of its own.
	Unsealed string `json:"unsealed,omitempty"`
	// Fault is the first error or redirect that a server sent in place of what the capture got.
	Fault string `json:"fault,omitempty"`
	// FaultStep is the step in which it did.
	FaultStep int `json:"fault_step,omitempty"`
}
