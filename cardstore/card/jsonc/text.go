package jsonc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/reprobox/reprobox/internal/textfile"
)

// maxDepth keeps the recursive parser from using up the stack.
const maxDepth = 200

// Text is data as UTF-8, without a BOM and with \n ending each line.
func Text(data []byte) []byte {
	data = textfile.Decode(data)
	return bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

func (d *Document) checkText() *Error {
	text := d.text
	if len(bytes.TrimSpace(text)) == 0 {
		return d.fault(0, "", "the file is empty", "write a JSON object in it")
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return d.fault(at, "", "the file has a zero byte, as UTF-16 without a byte order mark does", "save the file as UTF-8")
	}
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 {
			return d.fault(at, "", fmt.Sprintf("the byte 0x%02x is not UTF-8", text[at]), "save the file as UTF-8")
		}
		at += size
	}
	depth := 0
	for at := 0; at < len(text); at++ {
		switch rest := text[at:]; {
		case rest[0] == '"':
			for at++; at < len(text) && text[at] != '"'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
		case bytes.HasPrefix(rest, []byte("//")):
			line, _, _ := bytes.Cut(rest, []byte("\n"))
			at += len(line)
		case bytes.HasPrefix(rest, []byte("/*")):
			comment, _, _ := bytes.Cut(rest[2:], []byte("*/"))
			at += len(comment) + len("/*/")
		case rest[0] == '}' || rest[0] == ']':
			depth--
		case rest[0] == '{' || rest[0] == '[':
			if depth++; depth > maxDepth {
				return d.fault(at, "", fmt.Sprintf("past the limit nesting of %d levels", maxDepth), "flatten this value")
			}
		}
	}
	return nil
}

// syntaxFault rewords an error of hujson, which gives its place only as text.
func (d *Document) syntaxFault(err error) *Error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return d.fault(len(bytes.TrimRight(d.text, " \t\n")), "", "the file ends too soon",
			"close each quote, bracket and brace, or get the whole file")
	}
	var line, column int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column) // on failure the place is the file's start
	offset := 0
	for ; line > 1; line-- {
		offset += bytes.IndexByte(d.text[offset:], '\n') + 1
	}
	offset = min(offset+max(column-1, 0), len(d.text))

	switch found, _ := utf8.DecodeRune(d.text[offset:]); {
	case strings.ContainsRune("'“”‘’", found):
		return d.fault(offset, "", fmt.Sprintf("%c does not quote text in JSON", found), `use straight double quotes (")`)
	case found == '#':
		return d.fault(offset, "", "# does not begin a comment in JSON", "use //")
	case found >= utf8.RuneSelf:
		return d.fault(offset, "", fmt.Sprintf("the character %#U stands outside quotes", found), "remove it, or put a plain space there")
	}
	cause := err.Error()
	if inner := errors.Unwrap(err); inner != nil {
		cause = inner.Error()
	}
	// The parser quotes a bad literal, which may be a secret.
	if strings.HasPrefix(cause, "invalid literal") {
		return d.fault(offset, "", "this is not a JSON name or value", `put text in double quotes on one line, and write a backslash as \\`)
	}
	return d.fault(offset, "", cause, "look for a missing comma, colon or quote just before")
}
