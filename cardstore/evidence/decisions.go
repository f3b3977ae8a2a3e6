package evidence

import "fmt"

// FirstOtherDecision says where the decisions of two runs part. It is empty if they do not, or if a run kept none.
func FirstOtherDecision(a, b []string) string {
	if len(a) == 0 || len(b) == 0 {
		return ""
	}
	quoted := func(lines []string, i int) string {
		if i == len(lines) {
			return "none"
		}
		return fmt.Sprintf("%q", lines[i])
	}
	for i := range max(len(a), len(b)) {
		if i == len(a) || i == len(b) || a[i] != b[i] {
			return fmt.Sprintf("decision %d (%s, then %s)", i+1, quoted(a, i), quoted(b, i))
		}
	}
	return ""
}
