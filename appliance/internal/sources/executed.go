package sources

import (
	"context"
	"maps"
	"slices"
	"unicode"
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
	if !s.Mapped() {
		return []string{s.own.Path}
	}
	s.layOut()
	files := map[string]bool{}
	for _, r := range ran {
		// All code has words, so asking at the start of each finds every file.
		for at := r.Start; at < min(r.End, len(s.ascii)); at++ {
			if isLetter(s.ascii[at]) && (at == r.Start || !isLetter(s.ascii[at-1])) {
				if segment := s.segmentAt(s.Position(at)); segment != nil {
					files[segment.file.Path] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(files))
}

func isLetter(c byte) bool { return unicode.IsLetter(rune(c)) || c == '_' || c == '$' }
