package model

import (
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// MaxLiveUpload bounds, in bytes, a file that a person gives to a live stage.
const MaxLiveUpload = 16 << 20

// InputKind is what a [LiveInput] asks for.
type InputKind string

// Input for the page.
const (
	InputMove    InputKind = "move"
	InputDown    InputKind = "down"
	InputUp      InputKind = "up"
	InputWheel   InputKind = "wheel"
	InputKeyDown InputKind = "keydown"
	InputKeyUp   InputKind = "keyup"
	InputPaste   InputKind = "paste"
	// InputText is text that came without keys, such as the end of a composition.
	InputText    InputKind = "text"
	InputCompose InputKind = "compose"
	InputGoto    InputKind = "goto"
	InputBack    InputKind = "back"
	InputForward InputKind = "forward"
	InputReload  InputKind = "reload"
	InputTab     InputKind = "tab"
	// InputAnswer answers the latest [LiveQuestion].
	InputAnswer InputKind = "answer"
)

// Input for a replay's clock and journey.
const (
	InputPause  InputKind = "pause"
	InputRun    InputKind = "run"
	InputFrame  InputKind = "frame"
	InputStep   InputKind = "step"
	InputPlay   InputKind = "play"
	InputResume InputKind = "resume"
)

// Input for a recording, and for the viewer itself.
const (
	// InputPeek and InputPick ask what a check at a point would look at.
	InputPeek InputKind = "peek"
	InputPick InputKind = "pick"
	// InputRemove takes the step with Number out of the recording, and InputRestore puts it back.
	InputRemove  InputKind = "remove"
	InputRestore InputKind = "restore"
	// InputAdd records Step: a check, a picture or a manual step.
	InputAdd     InputKind = "add"
	InputControl InputKind = "control"
	InputWatch   InputKind = "watch"
	// InputSeen acknowledges a picture.
	InputSeen InputKind = "seen"
)

// LiveInput is one message from a person at a live stage.
type LiveInput struct {
	Kind InputKind `json:"kind"`
	// X and Y are a point of the viewport, and DX and DY a wheel's turn, in pixels.
	X  float64 `json:"x,omitempty"`
	Y  float64 `json:"y,omitempty"`
	DX float64 `json:"dx,omitempty"`
	DY float64 `json:"dy,omitempty"`
	// Button is left, middle or right, and Clicks counts its presses in a row.
	Button string `json:"button,omitempty"`
	Clicks int    `json:"clicks,omitempty"`
	// Modifiers adds up Alt 1, Control 2, Meta 4 and Shift 8.
	Modifiers int `json:"modifiers,omitempty"`
	// Key is a KeyboardEvent's key.
	Key string `json:"key,omitempty"`
	// Text is also an address, an answer or a file's name.
	Text   string     `json:"text,omitempty"`
	Tab    int        `json:"tab,omitempty"`
	Number int        `json:"number,omitempty"`
	Accept bool       `json:"accept,omitempty"`
	File   []byte     `json:"file,omitempty"`
	Step   *card.Step `json:"step,omitempty"`
}

// LiveEvent is one message to a person at a live stage. One field is set.
type LiveEvent struct {
	Status   *LiveStatus   `json:"status,omitempty"`
	PageMS   *float64      `json:"page_ms,omitempty"`
	Question *LiveQuestion `json:"question,omitempty"`
	Peeked   *evidence.Box `json:"peeked,omitempty"`
	Picked   *LivePick     `json:"picked,omitempty"`
	// Copied is text for the person's clipboard.
	Copied string `json:"copied,omitempty"`
	// Refusal tells of input that did not work.
	Refusal string `json:"refusal,omitempty"`
	// Ended says why nothing more will come.
	Ended string `json:"ended,omitempty"`
}

// LiveStatus is how a live stage stands. Its text comes from the page and the card.
type LiveStatus struct {
	State  StageState `json:"state"`
	Reason string     `json:"reason,omitempty"`
	// Driving is set for the one viewer whose input reaches the page.
	Driving bool `json:"driving"`
	Paused  bool `json:"paused"`
	Playing bool `json:"playing"`
	// Tabs holds each tab's address by its number; a closed tab's is empty.
	Tabs  []string   `json:"tabs"`
	Tab   int        `json:"tab"`
	Steps []LiveStep `json:"steps"`
	// Misses and Errors hold the latest ones.
	Misses []evidence.Miss `json:"misses"`
	Errors []string        `json:"errors"`
	// MissCount and ErrorCount include the earlier ones.
	MissCount  int `json:"miss_count"`
	ErrorCount int `json:"error_count"`
}

// LiveStep is one step of the journey. Status is empty until it has run.
type LiveStep struct {
	Action card.Action `json:"action"`
	Text   string      `json:"text"`
	Status string      `json:"status,omitempty"`
	Detail string      `json:"detail,omitempty"`
	// Removed is set for a step that the recording's card will not have.
	Removed bool `json:"removed,omitempty"`
}

// Popup is what a select or an input for a date, time or colour would offer.
type Popup struct {
	// Type is select, or the input's type.
	Type    string        `json:"type"`
	Options []PopupOption `json:"options,omitempty"`
	Value   string        `json:"value,omitempty"`
	Min     string        `json:"min,omitempty"`
	Max     string        `json:"max,omitempty"`
	Step    string        `json:"step,omitempty"`
}

// PopupOption is one option of a select.
type PopupOption struct {
	Value    string `json:"value"`
	Label    string `json:"label"`
	Selected bool   `json:"selected,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
}

// LiveQuestion stands for a window that a headless browser does not draw.
type LiveQuestion struct {
	// Kind is alert, confirm, prompt, beforeunload, popup or file.
	Kind    string `json:"kind"`
	Message string `json:"message,omitempty"`
	Default string `json:"default,omitempty"`
	Popup   *Popup `json:"popup,omitempty"`
}

// LivePick is the element that a person wants to check.
type LivePick struct {
	// Step names it, without a condition.
	Step  card.Step `json:"step"`
	Label string    `json:"label"`
	Text  string    `json:"text"`
	// Value is nil for what has none, and for a password.
	Value *string `json:"value,omitempty"`
	// Checked is nil for what cannot be checked.
	Checked *bool `json:"checked,omitempty"`
}

// PassState is what has become of a pass's stage.
type PassState string

// The states of a pass. The last two are final.
const (
	PassOpen PassState = "open"
	// PassInReview is a recording that waits as a draft.
	PassInReview PassState = "in_review"
	PassSaved    PassState = "saved"
	PassClosed   PassState = "closed"
)

// Pass lets a browser with no credentials use one stage, and save its recording.
type Pass struct {
	// Path is the live page, under the appliance's address. It is a secret.
	Path  string    `json:"path"`
	State PassState `json:"state"`
	// Card is the saved recording.
	Card *CardSummary `json:"card,omitempty"`
}

// Ended reports whether the state is final.
func (s PassState) Ended() bool { return s == PassSaved || s == PassClosed }
