package sources

import (
	"cmp"
	"slices"
)

// Block is a function or a branch, and how often it ran. It says nothing of the blocks inside it.
type Block struct {
	Range
	Count int
}

// LineCounts tells how often each line of a file began to run, by its number from 1.
func (s *Script) LineCounts(file *File, blocks []Block) map[int]int {
	blocks = slices.Clone(blocks)
	slices.SortStableFunc(blocks, func(a, b Block) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	counts, firstColumns := map[int]int{}, map[int]int{}
	var open []Block
	for _, mark := range s.Marks(file) {
		for len(blocks) > 0 && blocks[0].Start <= mark.Offset {
			open, blocks = append(open, blocks[0]), blocks[1:]
		}
		for len(open) > 0 && open[len(open)-1].End <= mark.Offset {
			open = open[:len(open)-1]
		}
		if first, seen := firstColumns[mark.Line]; !seen || mark.Column < first {
			firstColumns[mark.Line], counts[mark.Line] = mark.Column, 0
			if len(open) > 0 {
				counts[mark.Line] = open[len(open)-1].Count
			}
		}
	}
	return counts
}
