package verdicts

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// changedHeader describes the first policy header or content type that the two runs got
// differently, or is empty. Each run lists those that were not as recorded.
func changedHeader(before, after evidence.Run) string {
	lacks := func(run evidence.Run) func(evidence.HeaderChange) bool {
		return func(c evidence.HeaderChange) bool {
			return !slices.ContainsFunc(run.ChangedHeaders, func(other evidence.HeaderChange) bool { return other.Name == c.Name && other.Sent == c.Sent })
		}
	}
	describe := func(c evidence.HeaderChange, now string) string {
		return fmt.Sprintf("the header %s of %s is now %.200q", c.Name, c.URL, cmp.Or(now, "absent"))
	}
	if i := slices.IndexFunc(after.ChangedHeaders, lacks(before)); i >= 0 {
		return describe(after.ChangedHeaders[i], after.ChangedHeaders[i].Sent)
	}
	if i := slices.IndexFunc(before.ChangedHeaders, lacks(after)); i >= 0 {
		return describe(before.ChangedHeaders[i], before.ChangedHeaders[i].Recorded)
	}
	return ""
}
