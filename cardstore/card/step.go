package card

import "encoding/json"

// Action is what a step does.
type Action string

// Actions that act on the page.
const (
	Goto     Action = "goto"
	Click    Action = "click"
	DblClick Action = "dblclick"
	Hover    Action = "hover"
	Fill     Action = "fill"
	Press    Action = "press"
	Select   Action = "select"
	Check    Action = "check"
	Uncheck  Action = "uncheck"
	Scroll   Action = "scroll"
	Upload   Action = "upload"
	Drag     Action = "drag"
	Manual   Action = "manual"
)

// Actions that ask an MCP app's server, and draw the widget that comes with its answer.
const (
	CallTool     Action = "call_tool"
	ReadResource Action = "read_resource"
)

// Actions that only watch.
const (
	Wait    Action = "wait"
	WaitFor Action = "wait_for"
	Expect  Action = "expect"
	Capture Action = "capture"
)

// Watches reports whether the action leaves the page alone.
func (a Action) Watches() bool {
	return a == Wait || a == WaitFor || a == Expect || a == Capture
}

// Step is one literal step of a journey.
type Step struct {
	Action Action `json:"action"`
	// Name labels a check or a frame.
	Name string `json:"name,omitempty"`
	Element
	// Frame is the selector of the iframe that holds the element. Nested frames
	// are joined by " >> ".
	Frame string `json:"frame,omitempty"`
	// Tab counts pages in the order they opened, from 0.
	Tab int `json:"tab,omitempty"`

	// Value is the URL, text, key, option or file of a step that acts, the
	// instruction of a manual step, or the form value that expect waits for.
	Value *string `json:"value,omitempty"`
	// Credential and Env name where a fill takes its text from when it talks
	// to a real backend. In a card, Value then holds the stand-in.
	Credential string `json:"credential,omitempty"`
	Env        string `json:"env,omitempty"`

	To     *Element `json:"to,omitempty"`
	X      *int     `json:"x,omitempty"`
	Y      *int     `json:"y,omitempty"`
	MS     int      `json:"ms,omitempty"`
	Dialog *Dialog  `json:"dialog,omitempty"`
	// TimeoutMS bounds the wait for the element or condition; 0 is DefaultTimeoutMS.
	TimeoutMS int `json:"timeout_ms,omitempty"`
	// PauseMS is how long a person waited before this step.
	PauseMS  int  `json:"pause_ms,omitempty"`
	FullPage bool `json:"full_page,omitempty"`

	Text     *string `json:"text,omitempty"`
	Contains *string `json:"contains,omitempty"`
	Count    *int    `json:"count,omitempty"`
	// State is visible, absent, enabled, disabled, checked or unchecked.
	State string `json:"state,omitempty"`
	// Request makes Count the number of requests so far that fit this pattern.
	Request      string `json:"request,omitempty"`
	NoPageErrors bool   `json:"no_page_errors,omitempty"`

	// Tool is called with Arguments, a JSON object.
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// SecretArgument names a further argument, which takes the text of Credential or Env.
	SecretArgument string `json:"secret_argument,omitempty"`
	// URI is the resource that read_resource reads.
	URI string `json:"uri,omitempty"`
	// Compare applies to the calls that a step of an MCP app sets off.
	Compare *Compare `json:"compare,omitempty"`
}

// DefaultTimeoutMS is how long a step waits unless it says otherwise.
const DefaultTimeoutMS = 5000

// Element names one element, by exactly one of its fields.
type Element struct {
	Selector string  `json:"selector,omitempty"`
	Target   *Target `json:"target,omitempty"`
}

// Named reports whether an element is named at all.
func (e Element) Named() bool { return e.Selector != "" || e.Target != nil }

// Target names an element by what it means: Role with an exact Name, or one of
// TestID, Label and Text.
type Target struct {
	Role   string `json:"role,omitempty"`
	Name   string `json:"name,omitempty"`
	TestID string `json:"testid,omitempty"`
	Label  string `json:"label,omitempty"`
	Text   string `json:"text,omitempty"`
}

// Dialog answers an alert, confirm or prompt that a step opens.
type Dialog struct {
	Accept bool   `json:"accept"`
	Text   string `json:"text,omitempty"`
}
