package evidence

// Lead is an answer that holds what a failed check found, and so may be where it came from. Only a question proves it.
type Lead struct {
	// Step is the check's.
	Step     int    `json:"step"`
	Method   string `json:"method"`
	URL      string `json:"url"`
	Exchange int    `json:"exchange"`
	// Fields are JSON pointers, where * is any item, or a sum or a product of them.
	Fields string `json:"fields"`
}
