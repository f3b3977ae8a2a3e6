package evidence

import "fmt"

// HeaderChange is a policy header or a content type that the app sent, and that is not as recorded.
type HeaderChange struct {
	// URL is one of the pages, scripts or styles that had it.
	URL      string `json:"url"`
	Name     string `json:"name"`
	Recorded string `json:"recorded"`
	Sent     string `json:"sent"`
}

// KeptCode is code of the app that a run on an app still took from the card. Such a run does not pass.
type KeptCode struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Reason string `json:"reason"`
}

// String says why the run proves nothing of the app, and what to do.
func (k KeptCode) String() string {
	return fmt.Sprintf("%s %s came from the card and not from the app, so the app's version of it was not tested (%s); "+
		"if it is no part of the app, name it with --data-path", k.Method, k.URL, k.Reason)
}
