package card

import "encoding/json"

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
	// Credential and Env name where a step takes its text from when it talks
	// to a real backend. In a card, Value then holds the stand-in.
	Credential string `json:"credential,omitempty"`
	Env        string `json:"env,omitempty"`

	To *Element `json:"to,omitempty"`
	// X and Y are a point of the element, from its top left corner, or the offsets of a scroll.
	X *int `json:"x,omitempty"`
	Y *int `json:"y,omitempty"`
	// DX and DY are how far a wheel turns, in pixels.
	DX int `json:"dx,omitempty"`
	DY int `json:"dy,omitempty"`
	// Button is left, middle or right, and Modifiers are the keys that are held meanwhile.
	Button    string   `json:"button,omitempty"`
	Modifiers []string `json:"modifiers,omitempty"`

	MS     int     `json:"ms,omitempty"`
	Dialog *Dialog `json:"dialog,omitempty"`
	// TimeoutMS bounds the wait for the element or condition; 0 is DefaultTimeoutMS.
	TimeoutMS int `json:"timeout_ms,omitempty"`
	// PauseMS is how long a person waited before this step.
	PauseMS  int  `json:"pause_ms,omitempty"`
	FullPage bool `json:"full_page,omitempty"`

	Text     *string `json:"text,omitempty"`
	Contains *string `json:"contains,omitempty"`
	Count    *int    `json:"count,omitempty"`
	// Bound makes Count a least or a greatest number of elements: at_least or at_most.
	Bound string `json:"bound,omitempty"`
	// State is visible, absent, enabled, disabled, checked or unchecked.
	State string `json:"state,omitempty"`
	// Request makes Count the number of requests so far that fit this pattern.
	Request      string `json:"request,omitempty"`
	NoPageErrors bool   `json:"no_page_errors,omitempty"`
	// URL is the tab's address: a path with its query, or a whole URL. A * stands for any text.
	URL string `json:"url,omitempty"`
	// Attribute and Style hold the element's attributes and computed styles, by name.
	Attribute map[string]string `json:"attribute,omitempty"`
	Style     map[string]string `json:"style,omitempty"`
	// Transient judges a check at the first moment at which it holds, and not at rest.
	Transient bool `json:"transient,omitempty"`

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

// Element names one element, by exactly one of Selector and Target.
type Element struct {
	Selector string  `json:"selector,omitempty"`
	Target   *Target `json:"target,omitempty"`
	// X and Y are the point of the element at which a drag ends. A step's own X and Y hide them.
	X *int `json:"x,omitempty"`
	Y *int `json:"y,omitempty"`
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
	// Within narrows the search to one of several rows, items or the like.
	Within Within `json:"within,omitzero"`
}

// Within names the elements with a Role that hold an element whose whole text is Text.
type Within struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

// Dialog answers an alert, confirm or prompt that a step opens.
type Dialog struct {
	Accept bool   `json:"accept"`
	Text   string `json:"text,omitempty"`
}
