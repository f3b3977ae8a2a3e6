package compare

import (
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

const maxOutlineChanges = 200

// outlineChanges lists the lines to remove and add, and counts those past the bound.
func outlineChanges(beforeText, afterText string) (changes []evidence.OutlineChange, omitted int) {
	before, after := lines(beforeText), lines(afterText)
	for _, d := range lcs.DiffLines(before, after) {
		for i := d.Start; i < d.End; i++ {
			changes = append(changes, evidence.OutlineChange{Line: i + 1, Text: before[i]})
		}
		for i := d.ReplStart; i < d.ReplEnd; i++ {
			changes = append(changes, evidence.OutlineChange{Added: true, Line: i + 1, Text: after[i]})
		}
	}
	kept := min(len(changes), maxOutlineChanges)
	return changes[:kept], len(changes) - kept
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}
