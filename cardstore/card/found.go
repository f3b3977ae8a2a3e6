package card

import "regexp"

var notOne = regexp.MustCompile(`^(?:missing: no element|ambiguous: \d+ elements) match`)

// FoundValue reports whether what a check found is a text, a value or a count of the page's, and no remark on a missing element.
func (s Step) FoundValue(found string) bool {
	return s.Named() && s.State == "" && !notOne.MatchString(found) && (s.Text != nil || s.Contains != nil || s.Value != nil || s.Count != nil)
}
