package sources

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/internal/weburl"
)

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

// WithMapHeader adds a script's SourceMap header to its text, as the last comment: the header overrules the others.
func WithMapHeader(script []byte, header http.Header) []byte {
	if reference := cmp.Or(header.Get("SourceMap"), header.Get("X-SourceMap")); reference != "" {
		return slices.Concat(script, []byte("\n//# sourceMappingURL="+reference+"\n"))
	}
	return script
}

// MapURL returns the address of a script's source map, or "" when it has none or holds it inline.
func MapURL(scriptURL string, script []byte) string {
	return resolve(scriptURL, mapReference(script))
}

func resolve(scriptURL, reference string) string {
	base, err := weburl.Parse(scriptURL)
	if err != nil || reference == "" || strings.HasPrefix(reference, "data:") {
		return ""
	}
	u, err := base.Parse(reference)
	if err != nil || !isWeb(u.String()) {
		return ""
	}
	return u.String()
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

// File is a source file.
type File struct {
	Path string
	// Content is empty when it is not known, or its lines say nothing.
	Content string
	// Dependency is set for code that is not the app's own.
	Dependency bool
}

// segment leads from a place in a script to one in a file. All count from 0.
type segment struct {
	line, column int32
	// file is nil for code that a bundler made up.
	file                     *File
	sourceLine, sourceColumn int32
	name                     *string
}

type mapFile struct {
	SourceRoot     string   `json:"sourceRoot"`
	Sources        []string `json:"sources"`
	SourcesContent []string `json:"sourcesContent"`
	Names          []string `json:"names"`
	Mappings       string   `json:"mappings"`
	IgnoreList     []int    `json:"ignoreList"`
	OldIgnoreList  []int    `json:"x_google_ignoreList"`
	Sections       []struct {
		Offset struct{ Line, Column int32 } `json:"offset"`
		Map    mapFile                      `json:"map"`
	} `json:"sections"`
}

// readMap returns the segments of the map at base in the script's order, and none for a broken map.
// The libraries for this only look places up; a question needs the way back too.
func readMap(base string, data []byte) []segment {
	if bytes.HasPrefix(data, []byte(")]}")) {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	var file mapFile
	if json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")))).Decode(&file) != nil {
		return nil
	}
	segments := file.segments(base, 0, 0)
	slices.SortStableFunc(segments, func(a, b segment) int { return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.column, b.column)) })
	return segments
}

func (m *mapFile) segments(base string, line, column int32) (all []segment) {
	for _, inner := range m.Sections {
		all = append(all, inner.Map.segments(base, line+inner.Offset.Line, inner.Offset.Column)...)
	}
	files := m.files(base)
	// Each number is the step from the same one in the segment before.
	var file, sourceLine, sourceColumn, name int32
	for row := range strings.SplitSeq(m.Mappings, ";") {
		for text := range strings.SplitSeq(row, ",") {
			steps, count := decodeVLQ(text)
			if count == 0 {
				continue
			}
			column += steps[0]
			s := segment{line: line, column: column}
			if count >= 4 {
				file, sourceLine, sourceColumn, name = file+steps[1], sourceLine+steps[2], sourceColumn+steps[3], name+steps[4]
				if file < 0 || int(file) >= len(files) || min(sourceLine, sourceColumn) < 0 {
					return nil
				}
				s.file, s.sourceLine, s.sourceColumn = files[file], sourceLine, sourceColumn
				if count == 5 && name >= 0 && int(name) < len(m.Names) {
					s.name = &m.Names[name]
				}
			}
			all = append(all, s)
		}
		line, column = line+1, 0
	}
	return all
}

func (m *mapFile) files(base string) []*File {
	files := make([]*File, len(m.Sources))
	for i, source := range m.Sources {
		files[i] = &File{Path: sourcePath(base, m.SourceRoot, source)}
		files[i].Dependency = isDependency(files[i].Path)
		if i < len(m.SourcesContent) {
			files[i].Content = m.SourcesContent[i]
		}
	}
	for _, i := range slices.Concat(m.IgnoreList, m.OldIgnoreList) {
		if i >= 0 && i < len(files) {
			files[i].Dependency = true
		}
	}
	return files
}

// decodeVLQ reads the numbers of one segment, as far as they are well formed.
func decodeVLQ(text string) (numbers [5]int32, count int) {
	const digits, more = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 32
	var value, shift int32
	for i := 0; i < len(text) && count < len(numbers); i++ {
		digit := int32(strings.IndexByte(digits, text[i]))
		if digit < 0 {
			break
		}
		if value, shift = value|(digit%more)<<shift, shift+5; digit < more {
			// The lowest bit is the sign.
			numbers[count] = value >> 1 * (1 - value&1*2)
			count, value, shift = count+1, 0, 0
		}
	}
	return numbers, count
}
