package probe

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/appliance/model"
)

// counted is how often the lines of one file ran. Those with code that never did have 0.
type counted struct {
	reply  model.Reply
	file   *sources.File
	counts map[int]int
}

func (s *Subject) count(ctx context.Context, name string, step int) (result counted, err error) {
	err = s.play(ctx, &browser.Debugger{Counting: true}, nil, func(ctx context.Context, r replay) error {
		if step > 0 {
			if err := r.playTo(ctx, step-1); err != nil {
				return err
			}
			if _, err := r.debugger.Counts(ctx); err != nil {
				return err
			}
		}
		var loads []browser.Counts
		run, err := r.runTo(ctx, step, func() (err error) {
			loads, err = r.debugger.Counts(ctx)
			return err
		})
		if err != nil {
			return err
		}
		code := r.code
		copies, err := code.find(ctx, name)
		if err != nil {
			return err
		}
		result = counted{withRun(model.Reply{}, run, step), copies[0].File, map[int]int{}}
		for _, c := range copies {
			if c.Content != result.file.Content {
				result.file = &sources.File{Path: c.Path} // The scripts of one document each know only their own lines.
			}
			for line := range code.of(ctx, c.script).LineCounts(c.File, nil) {
				result.counts[line] += 0
			}
			for _, load := range loads {
				if load.Script == c.script {
					for line, count := range code.of(ctx, c.script).LineCounts(c.File, blocksOf(load)) {
						result.counts[line] += count
					}
				}
			}
		}
		result.reply.Source, result.reply.Lines = result.file.Path, []model.LineCount{}
		return nil
	})
	return result, err
}

func blocksOf(load browser.Counts) []sources.Block {
	blocks := make([]sources.Block, len(load.Blocks))
	for i, b := range load.Blocks {
		blocks[i] = sources.Block{Range: sources.Range{Start: b.Start, End: b.End}, Count: b.Count}
	}
	return blocks
}

// lines lists those of a file that ran.
func (s *Subject) lines(ctx context.Context, name string, step int) (model.Reply, error) {
	c, err := s.count(ctx, name, step)
	for _, line := range slices.Sorted(maps.Keys(c.counts)) {
		if count := c.counts[line]; count > 0 {
			c.reply.Lines = append(c.reply.Lines, model.LineCount{Line: line, Count: count, Code: c.file.LineText(line)})
		}
	}
	return c.reply, err
}

// differingLines lists those of a file that ran a different number of times in another replay.
func (s *Subject) differingLines(ctx context.Context, other *Subject, name string, step int) (model.Reply, error) {
	if step > len(other.Options.Card.Journey) {
		return model.Reply{}, other.noStep(step)
	}
	here, err := s.count(ctx, name, step)
	if err != nil {
		return model.Reply{}, err
	}
	there, err := other.count(ctx, name, step)
	if err != nil {
		return model.Reply{}, err
	}
	here.reply.Lines = append(here.reply.Lines, differences(here, there)...)
	return here.reply, nil
}

// differences pairs lines by their text, so that an edit above them makes no difference.
func differences(here, there counted) (lines []model.LineCount) {
	line, otherLine := 1, 1
	pairUpTo := func(end int) {
		for ; line < end; line, otherLine = line+1, otherLine+1 {
			if count, against := here.counts[line], there.counts[otherLine]; count != against {
				l := model.LineCount{Line: line, Count: count, Against: &against, Code: here.file.LineText(line)}
				if otherLine != line {
					l.AgainstLine = otherLine
				}
				lines = append(lines, l)
			}
		}
	}
	var edits []lcs.Diff
	if here.file.Content != "" && there.file.Content != "" {
		edits = lcs.DiffLines(trimmedLines(here.file.Content), trimmedLines(there.file.Content))
	}
	for _, edit := range edits {
		for pairUpTo(edit.Start + 1); line <= edit.End; line++ {
			if count := here.counts[line]; count > 0 {
				lines = append(lines, model.LineCount{Line: line, Count: count, Code: here.file.LineText(line)})
			}
		}
		for ; otherLine <= edit.ReplEnd; otherLine++ {
			if against := there.counts[otherLine]; against > 0 {
				lines = append(lines, model.LineCount{Against: &against, AgainstLine: otherLine, Code: there.file.LineText(otherLine)})
			}
		}
	}
	last := func(counts map[int]int) int { return slices.Max(append(slices.Collect(maps.Keys(counts)), 0)) }
	pairUpTo(max(last(here.counts), last(there.counts)+line-otherLine) + 1)
	return lines
}

func trimmedLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}
