// Package sources maps places in scripts to the source files that they were built from.
package sources

import (
	"bytes"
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
	scripts map[string]*script
}

// NewMapper returns a mapper that gets scripts and maps from fetch.
func NewMapper(fetch func(ctx context.Context, url string) ([]byte, error)) *Mapper {
	return &Mapper{fetch: fetch, scripts: map[string]*script{}}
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
	var top *place
	for i := range entry.Stack {
		frame := &entry.Stack[i]
		if frame.URL == "" {
			continue
		}
		if !isAddress(frame.URL) && entry.Source != "" {
			return // mapped before
		}
		p, inDependency := place{file: scriptPath(frame.URL), line: frame.Line}, isDependency(frame.URL)
		if s := m.script(ctx, frame.URL); s.sourceMap != nil {
			if mapped, ok := s.placeOf(frame.Line, frame.Column-1); ok {
				p = mapped
				frame.URL, frame.Line, frame.Column = p.file, p.line, p.column+1
			}
		} else if isOwnSource(s.text) {
			p.content = string(s.text)
		}
		p.dependency = inDependency || isDependency(p.file)
		if top == nil || top.dependency && !p.dependency {
			top = &p
		}
	}
	if top != nil {
		entry.Source, entry.Excerpt = fmt.Sprintf("%s:%d", top.file, top.line), excerpt(top.content, top.line)
	}
}

// isOwnSource tells a script that is served as it was written from a bundle,
// whose lines say nothing, and from a document, which may hold a user's data.
func isOwnSource(text []byte) bool {
	const largest, longestLine = 256 << 10, 1000
	if len(text) > largest || bytes.HasPrefix(bytes.TrimLeft(text, "\ufeff \t\r\n"), []byte("<")) {
		return false
	}
	for line := range bytes.Lines(text) {
		if len(line) > longestLine {
			return false
		}
	}
	return true
}

// excerpt numbers the lines around one, which it marks.
func excerpt(content string, line int) string {
	const around, widest = 2, 160
	var lines []string
	n := 0
	for text := range strings.Lines(content) {
		if n++; n > line+around {
			break
		}
		if n < line-around {
			continue
		}
		if text = strings.TrimRight(text, " \t\r\n"); len(text) > widest {
			text = strings.ToValidUTF8(text[:widest], "") + "…"
		}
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
