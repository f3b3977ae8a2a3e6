package model

// AffectedRequest asks which of Cards a change to Files may affect.
type AffectedRequest struct {
	Cards []string `json:"cards"`
	// Files are paths as a repository has them: src/Cart.jsx.
	Files []string `json:"files"`
	// TopLevels holds, for those files that the caller could read, the hash of what
	// they now hold outside their functions. The Go client fills it in.
	TopLevels map[string]string `json:"top_levels,omitempty"`
}

// AffectedList answers for each card, in the order of the request.
type AffectedList struct {
	Cards []AffectedCard `json:"cards"`
}

// AffectedCard tells whether a card must run after a change, and why.
type AffectedCard struct {
	Card     string `json:"card"`
	Name     string `json:"name"`
	Affected bool   `json:"affected"`
	Reason   string `json:"reason"`
}

// BlameKind is what a run says about a change.
type BlameKind string

// The things that a run can say.
const (
	BlamePassed     BlameKind = "passed"
	BlameRegression BlameKind = "regression"
	BlameFinding    BlameKind = "finding"
)

// Blame calls a failure a regression only when a comparable run on the base passed.
type Blame struct {
	Run    string    `json:"run"`
	Kind   BlameKind `json:"kind"`
	Reason string    `json:"reason"`
	// Base is the id of the run on the base, if there is one.
	Base string `json:"base,omitempty"`
}
