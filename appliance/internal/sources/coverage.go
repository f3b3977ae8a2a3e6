package sources

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Function is one that V8 reports. A script's top level is one too.
type Function struct {
	Range
	Ran bool
}

// Ran returns the stretches whose innermost function ran: one that was never
// called lies inside a top level that was. A script that was loaded twice may
// list a function twice.
func Ran(functions []Function) []Range {
	ran, end := map[Range]bool{}, 0
	for _, f := range functions {
		ran[f.Range], end = ran[f.Range] || f.Ran, max(end, f.End)
	}
	var ranges, open []Range
	at := 0
	advance := func(to int) {
		for len(open) > 0 && at < to {
			inner := open[len(open)-1]
			until := min(inner.End, to)
			if until > at && ran[inner] {
				ranges = append(ranges, Range{at, until})
			}
			if at = max(at, until); inner.End <= to {
				open = open[:len(open)-1]
			}
		}
		at = to
	}
	for _, f := range slices.SortedFunc(maps.Keys(ran), func(a, b Range) int { return cmp.Or(a.Start-b.Start, b.End-a.End) }) {
		advance(f.Start)
		open = append(open, f)
	}
	advance(end)
	return ranges
}

// minifiedLine is longer than any that a person writes.
const minifiedLine = 500

var (
	builtName   = regexp.MustCompile(`(?:^|/)(?:dist|build|assets|_next|_nuxt|chunks)/|bundle|[.-]min\.|[.-](?:[0-9a-f]{8,}|[A-Z0-9]{8})\.`)
	bundlerMark = regexp.MustCompile(`__webpack_require__|parcelRequire|(?m)^\s*//(?:#region)? [\w@./-]+/[\w.-]+\.[cm]?[jt]sx?$`)
)

// UnmappedBundle names a script if it looks built from other files and has no map to tell which.
func (m *Mapper) UnmappedBundle(ctx context.Context, scriptURL string) (string, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s, file := m.script(ctx, scriptURL), scriptPath(scriptURL)
	if s.Mapped() || isDependency(file) {
		return "", false
	}
	for line := range strings.Lines(s.Source) {
		if len(line) > minifiedLine {
			return file, true
		}
	}
	return file, builtName.MatchString(file) || bundlerMark.MatchString(s.Source)
}
