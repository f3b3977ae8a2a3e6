package evidence

// Likeness is the result of a comparison.
type Likeness string

// The results of a comparison.
const (
	Same          Likeness = "same"
	Different     Likeness = "different"
	NotComparable Likeness = "not_comparable"
)

// PixelOptions loosen a comparison of frames. The zero value is exact.
type PixelOptions struct {
	// Threshold, from 0 to 1, is the share of its range by which a colour channel
	// may differ before its pixel counts as changed.
	Threshold float64 `json:"threshold,omitempty"`
	Masks     []Mask  `json:"masks,omitempty"`
}

// Mask is an area whose pixels are not compared.
type Mask struct {
	Box
	// Frame limits the mask to the frames with this name.
	Frame string `json:"frame,omitempty"`
}

// Comparison is how one run differs from another. Its lists hold only what
// changed, but for Frames.
type Comparison struct {
	// Before and After are the ids of the runs.
	Before string   `json:"before"`
	After  string   `json:"after"`
	Result Likeness `json:"result"`
	// Reason says why the runs are not comparable, or where they first differ.
	Reason string `json:"reason,omitempty"`
	// Notes name what else sets the runs apart, such as their apps.
	Notes  []string     `json:"notes,omitempty"`
	Pixels PixelOptions `json:"pixels,omitzero"`

	BeforeStatus Status      `json:"before_status"`
	AfterStatus  Status      `json:"after_status"`
	Divergence   *Divergence `json:"divergence,omitempty"`

	Checks   []CheckChange   `json:"checks,omitempty"`
	Console  []ConsoleChange `json:"console,omitempty"`
	Requests []RequestChange `json:"requests,omitempty"`
	Outline  []OutlineChange `json:"outline,omitempty"`
	// OutlineOmitted counts the changed lines that Outline had no room for.
	OutlineOmitted int         `json:"outline_omitted,omitempty"`
	Frames         []FrameDiff `json:"frames,omitempty"`
}

// Divergence is the first step at which two runs differ; 0 is the page's opening.
type Divergence struct {
	Step int `json:"step"`
	// Kind is step, url, request, check, console, dialog, download, pixels or outline.
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
}

// CheckChange is a check whose result differs. A run that did not reach it has nil.
type CheckChange struct {
	Name   string `json:"name"`
	Step   int    `json:"step"`
	Before *Check `json:"before,omitempty"`
	After  *Check `json:"after,omitempty"`
}

// ConsoleChange is a message that the runs logged a different number of times.
type ConsoleChange struct {
	Level    string `json:"level"`
	Text     string `json:"text"`
	Source   string `json:"source,omitempty"`
	Uncaught bool   `json:"uncaught,omitempty"`
	// Step is where one run logged it once more than the other ever did.
	Step   int `json:"step"`
	Before int `json:"before"`
	After  int `json:"after"`
}

// RequestChange is a request that one step sent a different number of times, or
// that was answered differently.
type RequestChange struct {
	Step   int    `json:"step"`
	Method string `json:"method"`
	URL    string `json:"url"`
	// Before and After count the calls.
	Before int `json:"before"`
	After  int `json:"after"`
	// The answers are a status, miss, blocked, failed or pending for each call.
	BeforeAnswers []string `json:"before_answers,omitempty"`
	AfterAnswers  []string `json:"after_answers,omitempty"`
}

// OutlineChange is a line that only one run's outline has.
type OutlineChange struct {
	// Added is set for a line of the later run. Line counts from 1 in its own outline.
	Added bool   `json:"added"`
	Line  int    `json:"line"`
	Text  string `json:"text"`
}

// FrameDiff is how a frame differs from an earlier one or from its baseline.
type FrameDiff struct {
	Name   string   `json:"name"`
	Step   int      `json:"step"`
	Result Likeness `json:"result"`
	// Reason describes the difference, or says why there is no comparison.
	Reason string `json:"reason,omitempty"`
	// Before, After and Diff are the hashes of PNGs, each empty when there is none.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	Diff   string `json:"diff,omitempty"`
	// Changed of Total pixels differ, all of them inside Box. The counts are 0
	// when the files are the same.
	Changed int  `json:"changed"`
	Total   int  `json:"total,omitempty"`
	Box     *Box `json:"box,omitempty"`
}
