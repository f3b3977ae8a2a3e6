package sources

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// declaration is where a script first names one of its variables.
type declaration struct {
	offset int
	// depth counts the scopes around it.
	depth int
}

// declarer collects the declarations of a syntax tree, whose names are slices of text.
type declarer struct {
	text  []byte
	found map[string][]declaration
}

func (d *declarer) Exit(js.INode) {}

func (d *declarer) Enter(node js.INode) js.IVisitor {
	var scope *js.Scope
	switch node := node.(type) {
	case *js.BlockStmt:
		scope = &node.Scope
	case *js.SwitchStmt:
		scope = &node.Scope
	default:
		return d
	}
	depth := 0
	for outer := scope.Parent; outer != nil; outer = outer.Parent {
		depth++
	}
	for _, v := range scope.Declared {
		// The parser keeps no positions.
		offset := int(reflect.ValueOf(v.Data).Pointer() - reflect.ValueOf(d.text).Pointer())
		if offset >= 0 && offset < len(d.text) {
			d.found[string(v.Data)] = append(d.found[string(v.Data)], declaration{offset, depth})
		}
	}
	return d
}

func (s *Script) findDeclarations() map[string][]declaration {
	s.layOut()
	// With room for its end mark, the parser makes no copy.
	d := &declarer{text: append(make([]byte, 0, len(s.ascii)+1), s.ascii...), found: map[string][]declaration{}}
	if tree, err := js.Parse(parse.NewInputBytes(d.text), js.Options{}); err == nil {
		js.Walk(d, tree)
	}
	return d.found
}

var identifier = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*`)

// Variable returns the name in the source, and the file, of a variable of the scope that a range of the script
// holds. A minifier uses one name for many variables, so only the declaration tells.
func (s *Script) Variable(name string, scope Range) (string, *File) {
	if !s.Mapped() {
		return name, s.own
	}
	var outermost *declaration
	for _, d := range s.declarations()[name] {
		if d.offset >= scope.Start && d.offset < scope.End && (outermost == nil || d.depth < outermost.depth) {
			outermost = &d
		}
	}
	if outermost == nil {
		return name, nil
	}
	line, column := s.within(s.Position(outermost.offset))
	segment := s.segmentAt(line, column)
	switch {
	case segment == nil || int(segment.column) != column:
		return name, nil
	case segment.name != nil && identifier.FindString(*segment.name) == *segment.name:
		return *segment.name, segment.file
	}
	if written := identifier.FindString(segment.written()); written != "" && js.AsIdentifierName([]byte(written)) && js.Keywords[written] == js.ErrorToken {
		return written, segment.file
	}
	return name, segment.file
}

// written is the source from a segment's start to the end of its line.
func (s *segment) written() string {
	line := s.sourceLine
	for text := range strings.Lines(s.file.Content) {
		if line--; line < 0 {
			characters := []rune(text)
			return string(characters[min(int(s.sourceColumn), len(characters)):])
		}
	}
	return ""
}

// wordStarts lists the offsets of the names and keywords in a script: none in a comment or a string.
func (s *Script) wordStarts() (offsets []int) {
	s.layOut()
	input := parse.NewInputString(s.ascii)
	lexer, previous := js.NewLexer(input), js.SemicolonToken
	for {
		start := input.Offset()
		token, _ := lexer.Next()
		// Only after a value does a slash divide.
		isValue := js.IsIdentifier(previous) || js.IsNumeric(previous) || slices.Contains([]js.TokenType{
			js.CloseParenToken, js.CloseBracketToken, js.StringToken, js.TemplateToken, js.TemplateEndToken, js.ThisToken, js.IncrToken, js.DecrToken,
		}, previous)
		switch {
		case token == js.ErrorToken && input.Offset() == start:
			return offsets
		case token == js.WhitespaceToken || token == js.LineTerminatorToken || token == js.CommentToken || token == js.CommentLineTerminatorToken:
			continue
		case (token == js.DivToken || token == js.DivEqToken) && !isValue:
			token, _ = lexer.RegExp()
		case js.IsIdentifierName(token):
			offsets = append(offsets, start)
		}
		previous = token
	}
}

// Words lists the names that an expression uses, and fails unless it is one expression.
func Words(expression string) ([]string, error) {
	tree, err := js.Parse(parse.NewInputString("("+expression+"\n)"), js.Options{})
	if err != nil {
		return nil, err
	}
	if len(tree.List) != 1 {
		return nil, &parse.Error{Message: "it has several statements"}
	}
	var words []string
	for _, v := range tree.Undeclared {
		words = append(words, string(v.Data))
	}
	return words, nil
}

// elementCall is how React, Vue, Preact and their like make an element: f("p", {…}).
var elementCall = regexp.MustCompile("\\(\\s*[\"'`]([a-z][\\w-]*)[\"'`]\\s*,\\s*")

// Making is a call that makes an element.
type Making struct {
	Place
	// Properties is the script's text after the element's name, up to its children.
	Properties string
}

// Makings lists where the app's own code in a script makes elements of one name.
func (s *Script) Makings(tag string) (makings []Making) {
	const longest = 300
	s.layOut()
	calls := elementCall.FindAllStringSubmatchIndex(s.ascii, -1)
	for i, call := range calls {
		if s.ascii[call[2]:call[3]] != tag {
			continue
		}
		end := min(call[1]+longest, len(s.ascii))
		if i+1 < len(calls) {
			end = min(end, calls[i+1][0])
		}
		if place := s.Place(s.Position(call[2] - 1)); !place.Dependency {
			makings = append(makings, Making{place, s.ascii[call[1]:end]})
		}
	}
	return makings
}
