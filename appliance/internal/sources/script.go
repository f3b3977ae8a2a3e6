package sources

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-sourcemap/sourcemap"
)

// script is one fetched script. Without a usable map, sourceMap is nil.
type script struct {
	text      []byte
	sourceMap []section
	// base is the address against which the map's sources are named.
	base string
}

// section is a map, or one part of an index map, and the place where it begins.
type section struct {
	line, column int
	consumer     *sourcemap.Consumer
	files        []string
	contents     []string
}

// place is a position in a source file. Its line counts from 1 and its column from 0.
type place struct {
	file         string
	line, column int
	content      string
	dependency   bool
}

var mapComment = regexp.MustCompile(`^(?://|/\*)[#@] ?sourceMappingURL=([^\s*'"` + "`" + `]+)[ \t]*(?:\*/)?[ \t\r]*(?:\n|$)`)

// mapReference is what the script's last sourceMappingURL comment says.
func mapReference(text []byte) string {
	for rest := text; ; {
		at := bytes.LastIndex(rest, []byte("sourceMappingURL="))
		if at < 0 {
			return ""
		}
		for _, lead := range []int{4, 3} {
			if at >= lead {
				if parts := mapComment.FindSubmatch(text[at-lead:]); parts != nil {
					return string(parts[1])
				}
			}
		}
		rest = rest[:at]
	}
}

// MapURL returns the address of a script's source map, or "" when it has none or holds it inline.
func MapURL(scriptURL string, script []byte) string {
	return resolve(scriptURL, mapReference(script))
}

func resolve(scriptURL, reference string) string {
	base, err := url.Parse(scriptURL)
	if err != nil || reference == "" || strings.HasPrefix(reference, "data:") {
		return ""
	}
	u, err := base.Parse(reference)
	if err != nil || !isWeb(u.String()) {
		return ""
	}
	return u.String()
}

func (m *Mapper) script(ctx context.Context, address string) *script {
	if s, ok := m.scripts[address]; ok {
		return s
	}
	s := &script{base: address}
	if isWeb(address) {
		// What cannot be had leaves its frames unmapped, which is no fault of the run.
		s.text, _ = m.fetch(ctx, address)
	}
	reference := mapReference(s.text)
	data := inlineMap(reference)
	if mapURL := resolve(address, reference); mapURL != "" {
		s.base = mapURL
		data, _ = m.fetch(ctx, mapURL)
	}
	if bytes.HasPrefix(data, []byte(")]}")) {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	s.addSections(bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")), 0, 0)
	if ctx.Err() == nil {
		m.scripts[address] = s
	}
	return s
}

func inlineMap(reference string) []byte {
	head, payload, ok := strings.Cut(reference, ",")
	if !ok || !strings.HasPrefix(head, "data:") {
		return nil
	}
	if strings.HasSuffix(head, ";base64") {
		data, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(payload, "="))
		return data
	}
	text, _ := url.PathUnescape(payload)
	return []byte(text)
}

type mapFile struct {
	SourceRoot     string   `json:"sourceRoot"`
	Sources        []string `json:"sources"`
	SourcesContent []string `json:"sourcesContent"`
	Mappings       string   `json:"mappings"`
	Sections       []struct {
		Offset struct{ Line, Column int } `json:"offset"`
		Map    json.RawMessage            `json:"map"`
	} `json:"sections"`
}

// addSections leaves only the mappings to the library, with numbers for names:
// it would mangle webpack's paths, and it misplaces the sections of an index map.
func (s *script) addSections(data []byte, line, column int) {
	var file mapFile
	if json.Unmarshal(data, &file) != nil {
		return
	}
	for _, inner := range file.Sections {
		s.addSections(inner.Map, line+inner.Offset.Line, inner.Offset.Column)
	}
	if file.Mappings == "" {
		return
	}
	part := section{line: line, column: column, contents: file.SourcesContent}
	numbers := make([]string, len(file.Sources))
	for i, source := range file.Sources {
		numbers[i] = strconv.Itoa(i)
		part.files = append(part.files, sourcePath(s.base, file.SourceRoot, source))
	}
	plain, err := json.Marshal(map[string]any{"version": 3, "sources": numbers, "mappings": file.Mappings})
	if err != nil {
		return
	}
	if part.consumer, err = sourcemap.Parse("", plain); err == nil {
		s.sourceMap = append(s.sourceMap, part)
	}
}

// placeOf maps a line, from 1, and a column, from 0.
func (s *script) placeOf(line, column int) (place, bool) {
	for i := len(s.sourceMap) - 1; i >= 0; i-- {
		part := &s.sourceMap[i]
		switch {
		case line-1 > part.line:
			return part.placeOf(line-part.line, column)
		case line-1 == part.line && column >= part.column:
			return part.placeOf(1, column-part.column)
		}
	}
	return place{}, false
}

func (s *section) placeOf(line, column int) (p place, ok bool) {
	// The library trusts the indexes in a map.
	defer func() {
		if recover() != nil {
			ok = false
		}
	}()
	number, _, sourceLine, sourceColumn, ok := s.consumer.Source(line, column)
	index, err := strconv.Atoi(number)
	if !ok || err != nil {
		return place{}, false
	}
	p = place{file: s.files[index], line: sourceLine, column: sourceColumn}
	if index < len(s.contents) {
		p.content = s.contents[index]
	}
	return p, true
}
