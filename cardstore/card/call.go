package card

// Call is a function of the app at the moment of an error.
type Call struct {
	// Source is file:line.
	Source string `json:"source"`
	// Locals holds a preview of each variable, by its name in the source.
	Locals map[string]string `json:"locals"`
}
