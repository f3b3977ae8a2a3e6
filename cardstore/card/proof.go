package card

// CodeDiffers is the reason in a card's [Support] that gives the difference of its proof.
const CodeDiffers = "differs"

// Proof is what a replay of the redacted card showed before the card was saved.
type Proof struct {
	// Exact is set when every step and check went as in the capture, and no request missed.
	Exact bool `json:"exact"`
	// Difference names the first thing that went otherwise, and its cause where that is known.
	Difference string `json:"difference,omitempty"`
}

func (p Proof) String() string {
	if p.Exact {
		return "replays exactly"
	}
	return "does not replay exactly: " + p.Difference
}
