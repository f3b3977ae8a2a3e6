package evidence

// Overlaid is an answer as the page got it, after all overlays.
type Overlaid struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	// Status is absent for an answer that was dropped.
	Status int `json:"status,omitempty"`
	// Body is set when an overlay changed it, and Cut when it is only the start.
	Body *string `json:"body,omitempty"`
	Cut  bool    `json:"cut,omitempty"`
}

// OverlaidBody is the body that overlays gave a request in place of the recorded one, or nil.
func (r Run) OverlaidBody(request Request) *string {
	for _, overlay := range r.Overlays {
		for _, answer := range overlay.Answers {
			if answer.Method == request.Method && answer.URL == request.URL && answer.Body != nil {
				return answer.Body
			}
		}
	}
	return nil
}
