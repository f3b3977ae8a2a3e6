// Package term writes for a person at a terminal: safe text, colour and progress.
package term

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	xterm "golang.org/x/term"
)

// Safe makes text from a page, a card or a server harmless on one line of a
// terminal: control characters and bidirectional overrides are spelt out.
func Safe(text string) string { return escape(text, false) }

// SafeLines is [Safe] for text whose line breaks and tabs are meant.
func SafeLines(text string) string { return escape(text, true) }

func escape(text string, keepLayout bool) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case keepLayout && (r == '\n' || r == '\t'):
			out.WriteRune(r)
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\t':
			out.WriteByte(' ')
		case unicode.IsControl(r):
			fmt.Fprintf(&out, `\x%02x`, r)
		case unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Cut shortens text to at most limit characters.
func Cut(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// Count gives a number with its noun: "1 step", "2 misses".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Size gives a number of bytes in the nearest decimal unit.
func Size(bytes int64) string {
	value, unit := float64(bytes), ""
	for _, next := range []string{"kB", "MB", "GB"} {
		if value < 1000 {
			break
		}
		value, unit = value/1000, next
	}
	if unit == "" {
		return fmt.Sprint(bytes, " B")
	}
	return fmt.Sprintf("%.1f %s", value, unit)
}

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && xterm.IsTerminal(int(file.Fd()))
}

// Styled is a word that a [Printer] colours.
type Styled struct{ text, code string }

// Good is green.
func Good(text string) Styled { return Styled{text, "32"} }

// Bad is red.
func Bad(text string) Styled { return Styled{text, "31"} }

// Warn is yellow.
func Warn(text string) Styled { return Styled{text, "33"} }

// Dim is faint.
func Dim(text string) Styled { return Styled{text, "2"} }

// Printer writes lines in which every argument is made safe, so that a caller
// cannot forget to.
type Printer struct {
	out    io.Writer
	colour bool
}

// NewPrinter colours its lines when out is a terminal and NO_COLOR is unset.
func NewPrinter(out io.Writer) *Printer {
	return &Printer{out: out, colour: IsTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Line writes one line. Every verb in layout is %v or %s, with or without a width.
func (p *Printer) Line(layout string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		styled, isStyled := arg.(Styled)
		switch {
		case !isStyled:
			safe[i] = Safe(fmt.Sprint(arg))
		case p.colour:
			safe[i] = "\x1b[" + styled.code + "m" + Safe(styled.text) + "\x1b[0m"
		default:
			safe[i] = Safe(styled.text)
		}
	}
	// A last column that is empty would leave its gap behind.
	_, _ = fmt.Fprintln(p.out, strings.TrimRight(fmt.Sprintf(layout, safe...), " "))
}

// Block writes text of several lines, each after indent.
func (p *Printer) Block(indent, text string) {
	for line := range strings.Lines(SafeLines(text)) {
		_, _ = fmt.Fprintln(p.out, indent+strings.TrimSuffix(line, "\n"))
	}
}

// Table writes rows in aligned columns, each row after indent.
func (p *Printer) Table(indent string, rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(Safe(cell)))
		}
	}
	for _, row := range rows {
		line := indent
		for i, cell := range row {
			line += fmt.Sprintf("%-*s  ", widths[i], Safe(cell))
		}
		_, _ = fmt.Fprintln(p.out, strings.TrimRight(line, " "))
	}
}
