package sources

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Range is a stretch of a script that ran, in UTF-16 code units. End is exclusive.
type Range struct {
	Start, End int
}

// Executed returns, sorted, the source files that have code in these ranges of a
// script. Without a map that is the script's own path.
func (m *Mapper) Executed(ctx context.Context, scriptURL string, ran []Range) []string {
	ran = slices.DeleteFunc(slices.Clone(ran), func(r Range) bool { return r.End <= r.Start })
	if len(ran) == 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.script(ctx, scriptURL)
	if s.sourceMap == nil {
		return []string{scriptPath(scriptURL)}
	}
	slices.SortFunc(ran, func(a, b Range) int { return a.Start - b.Start })
	files := map[string]bool{}
	offset, line, column, inWord := 0, 1, 0, false
	text, inComment := string(s.text), false
	for i, c := range text {
		// A bundler's comment on the next file would count for the one before it.
		if column == 0 {
			inComment = strings.HasPrefix(strings.TrimLeft(text[i:], " \t"), "//")
		}
		for len(ran) > 0 && ran[0].End <= offset {
			ran = ran[1:]
		}
		if len(ran) == 0 {
			break
		}
		// All code has words, so asking at the start of each finds every file.
		isLetter := unicode.IsLetter(c) || c == '_' || c == '$'
		if offset >= ran[0].Start && isLetter && !inComment && (!inWord || offset == ran[0].Start) {
			if p, ok := s.placeOf(line, column); ok {
				files[p.file] = true
			}
		}
		width := max(1, utf16.RuneLen(c))
		offset, column, inWord = offset+width, column+width, isLetter
		if c == '\n' {
			line, column = line+1, 0
		}
	}
	return slices.Sorted(maps.Keys(files))
}
