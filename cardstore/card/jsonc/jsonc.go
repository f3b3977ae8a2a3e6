// Package jsonc decodes the JSON files that people write by hand. It forgives
// comments, trailing commas, a BOM, UTF-16 and CRLF. It refuses unknown and
// repeated fields, and says where. It is not for use outside reprobox.
package jsonc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

// Position is a place in a file. Both count from 1, columns in characters.
type Position struct{ Line, Column int }

func (p Position) String() string { return fmt.Sprintf("%d:%d", p.Line, p.Column) }

// Error is a fault in a file. The caller puts the file's name and a colon before it.
type Error struct {
	Position Position
	// Path is the field, such as steps[2].action; it is empty for bad syntax.
	Path  string
	Cause string
	Fix   string
}

// Place is line:column, and the field if there is one.
func (e *Error) Place() string {
	if e.Path == "" {
		return e.Position.String()
	}
	return e.Position.String() + ": " + e.Path
}

func (e *Error) Error() string { return e.Place() + ": " + e.Cause + "; " + e.Fix }

// Document remembers where each value of a decoded file stood.
type Document struct {
	text    []byte
	offsets map[string]int
}

// Decode decodes data into the value that target points to, as json.Unmarshal
// would. A top-level "$schema" is ignored. A fault in data is an [*Error].
func Decode(data []byte, target any) (*Document, error) {
	doc := &Document{text: Text(data), offsets: map[string]int{}}
	root, err := doc.parse()
	if err != nil {
		return nil, err
	}
	if err := doc.check(&root, reflect.TypeOf(target), ""); err != nil {
		return nil, err
	}
	root.Minimize()
	if err := json.Unmarshal(root.Pack(), target); err != nil {
		return nil, doc.fault(0, "", err.Error(), "correct that value")
	}
	return doc, nil
}

// Has reports whether the file sets the field at path, such as steps[2].action.
func (d *Document) Has(path string) bool {
	_, ok := d.offsets[path]
	return ok
}

// Locate finds the value at path, or else the nearest value that would hold it.
func (d *Document) Locate(path string) Position {
	for path != "" && !d.Has(path) {
		path = path[:max(0, strings.LastIndexAny(path, ".["))]
	}
	return d.position(d.offsets[path])
}

func (d *Document) fault(offset int, path, cause, fix string) *Error {
	return &Error{Position: d.position(offset), Path: path, Cause: cause, Fix: fix}
}

func (d *Document) position(offset int) Position {
	before := d.text[:min(offset, len(d.text))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return Position{Line: bytes.Count(before, []byte("\n")) + 1, Column: utf8.RuneCount(line) + 1}
}

func (d *Document) parse() (hujson.Value, *Error) {
	if err := d.checkText(); err != nil {
		return hujson.Value{}, err
	}
	// The newline ends a comment on the last line. The copy keeps d.text as it is.
	root, err := hujson.Parse(append(bytes.Clone(d.text), '\n'))
	if err != nil {
		return root, d.syntaxFault(err)
	}
	return root, nil
}
