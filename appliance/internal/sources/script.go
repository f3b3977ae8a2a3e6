package sources

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/reprobox/reprobox/internal/textfile"
)

// Text is a script or a style sheet as the browser has it.
type Text struct {
	URL, Source string
	// MapURL is what its comment or header says.
	MapURL string
	// Line and Column, from 0, are where it begins in its document.
	Line, Column int
}

// Script is a script or a style sheet, with its map if it has one. Its methods
// count lines and columns from 0, as the browser does, and offsets in UTF-16 units.
type Script struct {
	Text
	// own is the script as a source file of its own.
	own *File
	// mapped is empty without a usable map.
	mapped []segment

	// ascii has one byte for each UTF-16 unit of Source, and lineStarts the offsets in it.
	layout       sync.Once
	ascii        string
	lineStarts   []int
	declarations func() map[string][]declaration
}

// Place is a position in a source file. Its line and column count from 1.
type Place struct {
	*File
	Line, Column int
	// Minified is set when the line alone says nothing.
	Minified bool
}

func (p Place) String() string {
	if p.Minified {
		return fmt.Sprintf("%s:%d:%d", p.Path, p.Line, p.Column)
	}
	return fmt.Sprintf("%s:%d", p.Path, p.Line)
}

// Code is the text of the place's line, if it is known.
func (p Place) Code() string { return p.LineText(p.Line) }

// LineText is one line, counted from 1, without its indentation.
func (f *File) LineText(line int) string {
	for text := range strings.Lines(f.Content) {
		if line--; line == 0 {
			return cutLine(strings.TrimSpace(text))
		}
	}
	return ""
}

// Load reads the map of a text that the browser reported.
func (m *Mapper) Load(ctx context.Context, text Text) *Script {
	path := scriptPath(text.URL)
	s := &Script{Text: text, own: &File{Path: path, Dependency: isDependency(path) || isDependency(text.URL)}}
	s.declarations = sync.OnceValue(s.findDeclarations)
	if isOwnSource(text.Source) {
		s.own.Content = strings.Repeat("\n", text.Line) + text.Source
	}
	base, data := text.URL, inlineMap(text.MapURL)
	if mapURL := resolve(text.URL, text.MapURL); mapURL != "" {
		// What cannot be had leaves the script unmapped, which is no fault of the run.
		base = mapURL
		data, _ = m.fetch(ctx, mapURL)
	}
	s.mapped = readMap(base, data)
	for _, segment := range s.mapped {
		if segment.file != nil && s.own.Dependency {
			segment.file.Dependency = true
		}
	}
	return s
}

// script fetches the script at an address, once.
func (m *Mapper) script(ctx context.Context, address string) *Script {
	if s, ok := m.scripts[address]; ok {
		return s
	}
	var source []byte
	if isWeb(address) {
		source, _ = m.fetch(ctx, address)
		source = textfile.Decode(source)
	}
	s := m.Load(ctx, Text{URL: address, Source: string(source), MapURL: mapReference(source)})
	if ctx.Err() == nil {
		m.scripts[address] = s
	}
	return s
}

// Mapped reports whether the script has a usable map.
func (s *Script) Mapped() bool { return len(s.mapped) > 0 }

func (s *Script) layOut() {
	s.layout.Do(func() {
		ascii := make([]byte, 0, len(s.Source))
		s.lineStarts = []int{0}
		for _, c := range s.Source {
			switch {
			case c <= unicode.MaxASCII:
				ascii = append(ascii, byte(c))
			case unicode.IsSpace(c) || c == '\ufeff':
				ascii = append(ascii, ' ')
			default:
				ascii = append(ascii, "__"[:utf16.RuneLen(c)]...)
			}
			if c == '\n' {
				s.lineStarts = append(s.lineStarts, len(ascii))
			}
		}
		s.ascii = string(ascii)
	})
}

// within turns a place in the document into one in the script.
func (s *Script) within(line, column int) (int, int) {
	if line == s.Line {
		column -= s.Column
	}
	return line - s.Line, column
}

// Offset is how far into the script a place lies.
func (s *Script) Offset(line, column int) int { return s.offset(s.within(line, column)) }

func (s *Script) offset(line, column int) int {
	if s.layOut(); line < 0 || line >= len(s.lineStarts) {
		return len(s.ascii)
	}
	return max(0, min(s.lineStarts[line]+column, len(s.ascii)))
}

// Length is the offset of the script's end.
func (s *Script) Length() int { return s.offset(-1, 0) }

// Position is the line and column of an offset.
func (s *Script) Position(offset int) (line, column int) {
	s.layOut()
	line = sort.SearchInts(s.lineStarts, offset+1) - 1
	if column = offset - s.lineStarts[line]; line == 0 {
		column += s.Column
	}
	return line + s.Line, column
}

// segmentAt is the one that covers a place in the script, or nil.
func (s *Script) segmentAt(line, column int) *segment {
	after := sort.Search(len(s.mapped), func(i int) bool {
		return int(s.mapped[i].line) > line || int(s.mapped[i].line) == line && int(s.mapped[i].column) > column
	})
	if after == 0 || int(s.mapped[after-1].line) != line || s.mapped[after-1].file == nil {
		return nil
	}
	return &s.mapped[after-1]
}

func (s *segment) place() Place {
	return Place{File: s.file, Line: int(s.sourceLine) + 1, Column: int(s.sourceColumn) + 1}
}

// Place maps a place in the script. Where no map tells, it stays a place in the script.
func (s *Script) Place(line, column int) Place {
	inLine, inColumn := s.within(line, column)
	if segment := s.segmentAt(inLine, inColumn); segment != nil {
		return segment.place()
	}
	length := s.offset(inLine+1, 0) - s.offset(inLine, 0)
	p := Place{File: s.own, Line: line + 1, Column: column + 1, Minified: max(length, inColumn) > minifiedLine}
	if s.Mapped() {
		// What a map leaves out is the bundler's.
		p.File = &File{Path: s.own.Path, Dependency: true}
	}
	return p
}

// Files lists the source files that have code in the script.
func (s *Script) Files() []*File {
	if !s.Mapped() {
		return []*File{s.own}
	}
	var files []*File
	seen := map[*File]bool{nil: true}
	for _, segment := range s.mapped {
		if !seen[segment.file] {
			files, seen[segment.file] = append(files, segment.file), true
		}
	}
	return files
}

// Mark is the start of a piece of a file's code in a script.
type Mark struct {
	Place
	Offset int
}

// Marks lists the pieces of one of [Script.Files], in the script's order. Without a map, each word is one.
func (s *Script) Marks(file *File) (marks []Mark) {
	if !s.Mapped() {
		for _, offset := range s.wordStarts() {
			marks = append(marks, Mark{s.Place(s.Position(offset)), offset})
		}
		return marks
	}
	for _, segment := range s.mapped {
		if segment.file != file {
			continue
		}
		// The end of a block is mapped too, and runs whether or not the block did.
		if offset := s.offset(int(segment.line), int(segment.column)); offset < len(s.ascii) && !strings.ContainsRune(")]};, \t\r\n", rune(s.ascii[offset])) {
			marks = append(marks, Mark{segment.place(), offset})
		}
	}
	return slices.Clip(marks)
}
