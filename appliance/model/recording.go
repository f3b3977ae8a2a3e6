package model

// Recorder tells the Chrome extension what its token is.
type Recorder struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
}

// RecordingDraft is the draft that the extension's log of a tab became.
type RecordingDraft struct {
	Draft Draft `json:"draft"`
	// Journey words each step.
	Journey []string `json:"journey"`
}

// SavedRecording is the card that such a draft became, and a link to it.
type SavedRecording struct {
	Card CardSummary `json:"card"`
	Link Share       `json:"link"`
}
