package match

import (
	"strconv"
	"strings"
)

// holeKind is why part of a recorded value may differ in a replay.
type holeKind byte

const (
	holeRandom holeKind = iota
	holeClock
	holeElapsed
	// holeSecret holds a stand-in, and takes anything.
	holeSecret
	// holeBuster is a field of an import that is known by name to mean nothing.
	holeBuster
)

type hole struct {
	kind holeKind
	// shift is how far from the clock a time lies, in ms.
	shift int64
}

// template is a recorded value with holes. Its literals stand before, between and after them.
type template struct {
	literals []string
	holes    []hole
	// olds is what the holes held.
	olds []string
}

// cut adds a hole for a part of text. Parts come in order; from is where the last one ended.
func (t *template) cut(text string, from int, at span, h hole) {
	t.literals = append(t.literals[:len(t.holes)], text[from:at.start], text[at.end:])
	t.holes = append(t.holes, h)
	t.olds = append(t.olds, text[at.start:at.end])
}

// key is the same for templates that differ only in what their holes held.
func (t *template) key() string {
	var b strings.Builder
	for i, literal := range t.literals {
		b.WriteString(strconv.Quote(literal))
		if i < len(t.holes) {
			b.WriteString(strconv.Itoa(int(t.holes[i].kind)) + " " + strconv.FormatInt(t.holes[i].shift, 10))
		}
	}
	return b.String()
}

// fill reads text as the template with other contents in its holes, and returns those.
func (t *template) fill(text string, accepts func(hole int, content string) bool) ([]string, bool) {
	rest, ok := strings.CutPrefix(text, t.literals[0])
	if !ok || !strings.HasSuffix(rest, t.literals[len(t.holes)]) {
		return nil, false
	}
	f := filling{template: t, accepts: accepts, contents: make([]string, len(t.holes))}
	return f.contents, f.from(0, rest)
}

type filling struct {
	*template
	accepts  func(hole int, content string) bool
	contents []string
	// hopeless holds the pairs of hole and remaining length that failed, which keeps the search polynomial.
	hopeless map[[2]int]bool
}

func (f *filling) from(i int, rest string) bool {
	next := f.literals[i+1]
	if i == len(f.holes)-1 {
		content, ok := strings.CutSuffix(rest, next)
		f.contents[i] = content
		return ok && content != "" && f.accepts(i, content)
	}
	if f.hopeless[[2]int{i, len(rest)}] {
		return false
	}
	fits := func(length int) bool {
		if length > len(rest) || !strings.HasPrefix(rest[length:], next) || !f.accepts(i, rest[:length]) {
			return false
		}
		f.contents[i] = rest[:length]
		return f.from(i+1, rest[length+len(next):])
	}
	usual := len(f.olds[i])
	if fits(usual) {
		return true
	}
	for length := min(len(rest), 2*usual+32); length > 0; length-- {
		if length != usual && fits(length) {
			return true
		}
	}
	if f.hopeless == nil {
		f.hopeless = map[[2]int]bool{}
	}
	f.hopeless[[2]int{i, len(rest)}] = true
	return false
}
