// Package sources maps places in scripts to the source files that they were built from.
package sources

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Mapper reads each script and source map once. It is safe for concurrent use.
type Mapper struct {
	fetch func(ctx context.Context, url string) ([]byte, error)

	mu      sync.Mutex
	scripts map[string]*Script
}

// NewMapper returns a mapper that gets scripts and maps from fetch.
func NewMapper(fetch func(ctx context.Context, url string) ([]byte, error)) *Mapper {
	return &Mapper{fetch: fetch, scripts: map[string]*Script{}}
}

// Resolve maps each entry's Stack in place, and sets its Source and Excerpt from
// the first frame that is the app's own. A frame without a map keeps its script's URL.
func (m *Mapper) Resolve(ctx context.Context, entries []card.ConsoleEntry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range entries {
		m.resolve(ctx, &entries[i])
	}
}

func (m *Mapper) resolve(ctx context.Context, entry *card.ConsoleEntry) {
	var top *Place
	for i := range entry.Stack {
		frame := &entry.Stack[i]
		if frame.URL == "" {
			continue
		}
		if !isAddress(frame.URL) && entry.Source != "" {
			return // mapped before
		}
		s := m.script(ctx, frame.URL)
		p := s.Place(frame.Line-1, frame.Column-1)
		if s.segmentAt(frame.Line-1, frame.Column-1) != nil {
			frame.URL, frame.Line, frame.Column = p.Path, p.Line, p.Column
		}
		if top == nil || top.Dependency && !p.Dependency {
			top = &p
		}
	}
	if top != nil {
		entry.Source, entry.Excerpt = top.String(), excerpt(top.Content, top.Line)
	}
}

// isOwnSource tells a script that is served as it was written from a bundle,
// whose lines say nothing, and from a document, which may hold a user's data.
func isOwnSource(text string) bool {
	const largest, longestLine = 256 << 10, 1000
	if len(text) > largest || strings.HasPrefix(strings.TrimSpace(text), "<") {
		return false
	}
	for line := range strings.Lines(text) {
		if len(line) > longestLine {
			return false
		}
	}
	return true
}

func cutLine(text string) string {
	const widest = 160
	if len(text) > widest {
		return strings.ToValidUTF8(text[:widest], "") + "…"
	}
	return text
}

// excerpt numbers the lines around one, which it marks.
func excerpt(content string, line int) string {
	const around = 2
	var lines []string
	n := 0
	for text := range strings.Lines(content) {
		if n++; n > line+around {
			break
		}
		if n < line-around {
			continue
		}
		text = cutLine(strings.TrimRight(text, " \t\r\n"))
		mark := " "
		if n == line {
			mark = ">"
		}
		lines = append(lines, strings.TrimRight(fmt.Sprintf("%s %*d | %s", mark, len(fmt.Sprint(line+around)), n, text), " "))
	}
	if n < line {
		return ""
	}
	return strings.Join(lines, "\n")
}
