package compare

import (
	"strings"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	maxOutlineChanges = 200
	// maxAlignedCells bounds the table that aligns two outlines. Beyond it, all
	// between their common start and end counts as replaced.
	maxAlignedCells = 16 << 20
)

// outlineChanges lists the fewest lines to remove and add, and counts those past the bound.
func outlineChanges(beforeText, afterText string) (changes []evidence.OutlineChange, omitted int) {
	before, after := lines(beforeText), lines(afterText)
	start := 0
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	before, after = before[start:], after[start:]
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	common := commonLengths(before, after)
	for b, a := 0, 0; b < len(before) || a < len(after); {
		switch {
		case b < len(before) && a < len(after) && before[b] == after[a]:
			b, a = b+1, a+1
		case a == len(after) || b < len(before) && common(b+1, a) >= common(b, a+1):
			changes = append(changes, evidence.OutlineChange{Line: start + b + 1, Text: before[b]})
			b++
		default:
			changes = append(changes, evidence.OutlineChange{Added: true, Line: start + a + 1, Text: after[a]})
			a++
		}
	}
	kept := min(len(changes), maxOutlineChanges)
	return changes[:kept], len(changes) - kept
}

// commonLengths gives the length of the longest common subsequence of before[b:] and after[a:].
func commonLengths(before, after []string) func(b, a int) uint16 {
	width := len(after) + 1
	if (len(before)+1)*width > maxAlignedCells {
		return func(int, int) uint16 { return 0 }
	}
	table := make([]uint16, (len(before)+1)*width)
	for b := len(before) - 1; b >= 0; b-- {
		for a := len(after) - 1; a >= 0; a-- {
			if cell := b*width + a; before[b] == after[a] {
				table[cell] = table[cell+width+1] + 1
			} else {
				table[cell] = max(table[cell+width], table[cell+1])
			}
		}
	}
	return func(b, a int) uint16 { return table[b*width+a] }
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}
