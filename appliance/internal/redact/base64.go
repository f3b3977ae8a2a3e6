package redact

import (
	"bytes"
	"encoding/base64"
	"strings"
)

const (
	base64Layers = 2
	stdAlphabet  = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	// wrappedLine is the shortest line at which base64 is wrapped, as in PEM.
	wrappedLine = 64
)

// standard maps both base64 alphabets to the standard one, and all else to 0.
var standard = func() (table [256]byte) {
	for _, b := range []byte(stdAlphabet) {
		table[b] = b
	}
	table['-'], table['_'] = '+', '/'
	return table
}()

// inRun tells the bytes that base64 may hold, with its escapes and line breaks.
var inRun = func() (table [256]bool) {
	for _, b := range []byte(stdAlphabet + "-_%\\&#;\r\n") {
		table[b] = true
	}
	return table
}()

// A run is a stretch of text that could be base64.
type run struct {
	text   []byte
	digits []byte
	// escapes holds the digits that do not take exactly the next byte of text.
	escapes    []escapedDigit
	start, end int
}

type escapedDigit struct{ index, start, end int }

// read takes the run that begins at an offset, through escaped digits and line breaks.
func (r *run) read(at int) {
	r.digits, r.escapes, r.start, r.end = r.digits[:0], r.escapes[:0], at, at
	for line := 0; at < len(r.text); {
		b, end := r.text[at], at+1
		if standard[b] == 0 {
			if !opensEscape(b) && b != '\r' && b != '\n' {
				return
			}
			b, end = r.escaped(at)
			if (b == '\r' || b == '\n') && line >= wrappedLine && line%4 == 0 {
				at = end
				continue
			}
			if standard[b] == 0 {
				return
			}
		}
		if at != r.end || end != at+1 {
			r.escapes = append(r.escapes, escapedDigit{len(r.digits), at, end})
		}
		r.digits = append(r.digits, standard[b])
		line, at, r.end = line+1, end, end
	}
}

func (r *run) escaped(at int) (byte, int) {
	for _, read := range readings(r.text, at, escapeLayers) {
		if strings.ContainsRune("+/\r\n", read.char) {
			return byte(read.char), read.end
		}
	}
	return 0, at
}

// span is where a digit stands in the text.
func (r *run) span(index int) (start, end int) {
	start = r.start + index
	for _, e := range r.escapes {
		if e.index == index {
			return e.start, e.end
		}
		if e.index > index {
			break
		}
		start = e.end + index - e.index - 1
	}
	return start, start + 1
}

// spell writes digits in the run's own alphabet.
func (r *run) spell(digits string) []byte {
	if !strings.ContainsAny(digits, "+/") {
		return []byte(digits)
	}
	written := r.text[r.start:r.end]
	switch {
	case bytes.ContainsAny(written, "-_"):
		digits = strings.NewReplacer("+", "-", "/", "_").Replace(digits)
	case bytes.Contains(written, []byte("%")) || bytes.HasPrefix(r.text[r.end:], []byte("%3")):
		digits = strings.NewReplacer("+", "%2B", "/", "%2F").Replace(digits)
	}
	return []byte(digits)
}

// base64Edits decodes whatever could be base64 at each of the four alignments
// and searches the result.
func (x *index) base64Edits(text []byte, p place) []edit {
	if p.base64Depth == base64Layers {
		return nil
	}
	p.base64Depth++
	least := max(min(x.shortest, shortestPiece)*4/3, 4)
	var found []edit
	var decoded []byte
	r := run{text: text}
	for at := 0; at+least <= len(text); at++ {
		// Any run that is long enough and begins within the next bytes covers the last of them.
		if !inRun[text[at+least-1]] {
			at += least - 1
			continue
		}
		if standard[text[at]] == 0 && !opensEscape(text[at]) {
			continue
		}
		r.read(at)
		at = max(at, r.end-1)
		var own []edit
		for shift := 0; shift < 4 && len(r.digits)-shift >= least; shift++ {
			digits := r.digits[shift:]
			if len(digits)%4 == 1 {
				digits = digits[:len(digits)-1]
			}
			decoded, _ = base64.RawStdEncoding.AppendDecode(decoded[:0], digits)
			if inner := x.edits(decoded, p); len(inner) > 0 {
				own = merge(own, r.rewrite(shift, decoded, inner))
			}
		}
		found = append(found, own...)
	}
	return found
}

// rewrite turns edits of the decoded bytes into edits of the digits that differ.
func (r *run) rewrite(shift int, decoded []byte, inner []edit) []edit {
	var hits []*entry
	for _, e := range inner {
		hits = append(hits, e.hits...)
	}
	changed := apply(decoded, inner)
	after := base64.RawStdEncoding.EncodeToString(changed)
	if len(changed) != len(decoded) {
		start, _ := r.span(shift)
		padding, end := r.padding(len(after))
		return []edit{{start, end, append(r.spell(after), padding...), hits}}
	}
	before := base64.RawStdEncoding.EncodeToString(decoded)
	var edits []edit
	for i := range len(before) {
		if before[i] == after[i] {
			continue
		}
		// The last digit may hold bits that belong to no decoded byte.
		value := strings.IndexByte(stdAlphabet, r.digits[shift+i]) ^
			strings.IndexByte(stdAlphabet, before[i]) ^ strings.IndexByte(stdAlphabet, after[i])
		start, end := r.span(shift + i)
		edits = append(edits, edit{start, end, r.spell(stdAlphabet[value : value+1]), hits})
		hits = nil
	}
	return edits
}

// padding returns what must follow a new number of digits, and where the old padding ends.
func (r *run) padding(digits int) ([]byte, int) {
	sign, end := []byte("="), r.end
	for next := skip(r.text, end, '=', escapeLayers); next >= 0; next = skip(r.text, end, '=', escapeLayers) {
		sign, end = r.text[end:next], next
	}
	if end == r.end && len(r.digits)%4 != 0 {
		return nil, end
	}
	return bytes.Repeat(sign, -digits&3), end
}

// decodeBase64 reads either alphabet, padded or not.
func decodeBase64(text string) ([]byte, bool) {
	text = strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(text, "="))
	data, err := base64.RawStdEncoding.DecodeString(text)
	return data, err == nil
}
