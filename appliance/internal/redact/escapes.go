package redact

import (
	"bytes"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// escapeLayers is how many encodings may lie on top of each other, as in a URL
// inside JSON inside JSON inside an HTML attribute.
const escapeLayers = 4

// A reading is one character that the text at some offset may stand for.
type reading struct {
	char rune
	end  int
}

func opensEscape(b byte) bool { return b == '%' || b == '\\' || b == '&' || b == '+' }

// literal reads one character. A byte that is not UTF-8 is Latin-1, as btoa writes it.
func literal(text []byte, at int) reading {
	char, size := utf8.DecodeRune(text[at:])
	if size == 1 {
		char = rune(text[at])
	}
	return reading{char, at + size}
}

// readings lists every way to read the text at an offset, the least decoded first.
func readings(text []byte, at, layers int) []reading {
	if at >= len(text) {
		return nil
	}
	found := []reading{literal(text, at)}
	if !opensEscape(text[at]) {
		return found
	}
	if text[at] == '+' {
		layers = min(layers, 1)
	}
	for layer := range layers {
		for _, opener := range found {
			for _, r := range escapesAfter(text, opener, layer) {
				if !slices.Contains(found, r) {
					found = append(found, r)
				}
			}
		}
	}
	return found
}

func escapesAfter(text []byte, opener reading, layers int) []reading {
	switch opener.char {
	case '+':
		return []reading{{' ', opener.end}}
	case '%':
		return percentEscape(text, opener.end, layers)
	case '\\':
		return backslashEscape(text, opener.end, layers)
	case '&':
		return entity(text, opener.end, layers)
	}
	return nil
}

// skip returns the offset after char, however that is written at an offset, or -1.
func skip(text []byte, at int, char rune, layers int) int {
	for _, r := range slices.Backward(readings(text, at, layers)) {
		if r.char == char {
			return r.end
		}
	}
	return -1
}

func hexAt(text []byte, at, digits int) (rune, bool) {
	if at < 0 || at+digits > len(text) {
		return 0, false
	}
	var value rune
	for _, b := range text[at : at+digits] {
		digit := strings.IndexByte("0123456789abcdef", b|0x20)
		if digit < 0 || b < '0' {
			return 0, false
		}
		value = value<<4 | rune(digit)
	}
	return value, true
}

func percentEscape(text []byte, at, layers int) []reading {
	first, ok := hexAt(text, at, 2)
	if !ok {
		return nil
	}
	found := []reading{{first, at + 2}}
	encoded, end := []byte{byte(first)}, at+2
	for !utf8.FullRune(encoded) {
		end = skip(text, end, '%', layers)
		next, ok := hexAt(text, end, 2)
		if !ok {
			return found
		}
		encoded, end = append(encoded, byte(next)), end+2
	}
	if char, size := utf8.DecodeRune(encoded); size > 1 {
		found = append(found, reading{char, end})
	}
	return found
}

func backslashEscape(text []byte, at, layers int) []reading {
	var found []reading
	for _, next := range readings(text, at, layers) {
		switch next.char {
		case '"', '\'', '\\', '/':
			found = append(found, next)
		case 'n', 'r', 't', 'b', 'f':
			found = append(found, reading{rune("\n\r\t\b\f"[strings.IndexRune("nrtbf", next.char)]), next.end})
		case 'x':
			if char, ok := hexAt(text, next.end, 2); ok {
				found = append(found, reading{char, next.end + 2})
			}
		case 'u':
			if r, ok := unicodeEscape(text, next.end, layers); ok {
				found = append(found, r)
			}
		}
	}
	return found
}

func unicodeEscape(text []byte, at, layers int) (reading, bool) {
	char, ok := hexAt(text, at, 4)
	if !ok || !utf16.IsSurrogate(char) {
		return reading{char, at + 4}, ok
	}
	u := skip(text, at+4, '\\', layers)
	if u < 0 || u >= len(text) || text[u] != 'u' {
		return reading{}, false
	}
	low, ok := hexAt(text, u+1, 4)
	return reading{utf16.DecodeRune(char, low), u + 5}, ok
}

func entity(text []byte, at, layers int) []reading {
	const longestName = 10
	opening := "&"
	if next := skip(text, at, '#', layers); next >= 0 {
		opening, at = "&#", next
	}
	stop := at
	for stop < len(text) && stop-at < longestName && isAlnum(rune(text[stop])) {
		stop++
	}
	if stop == at {
		return nil
	}
	end := skip(text, stop, ';', layers)
	if end < 0 {
		return nil
	}
	chars := []rune(html.UnescapeString(opening + string(text[at:stop]) + ";"))
	if len(chars) != 1 {
		return nil
	}
	return []reading{{chars[0], end}}
}

// unescaped takes every layer of escapes off a short text.
func unescaped(text []byte) string {
	var plain strings.Builder
	for at := 0; at < len(text); {
		all := readings(text, at, escapeLayers)
		deepest := all[len(all)-1]
		plain.WriteRune(deepest.char)
		at = deepest.end
	}
	return plain.String()
}

// respell writes the character next in the way that written spells old.
func respell(written []byte, old, next rune) []byte {
	switch {
	case old == next:
		return written
	case len(written) == 1 && next <= 0xFF:
		return []byte{byte(next)}
	case !opensEscape(written[0]) || old < utf8.RuneSelf && !isAlnum(old):
		return []byte(string(next))
	}
	for _, spell := range spellings {
		if out, ok := swapDigits(written, spell(old), spell(next)); ok {
			return out
		}
	}
	return []byte(string(next))
}

// spellings give the numbers by which the escapes write a character.
var spellings = []func(rune) []string{
	func(c rune) []string { return formatAll("%04x", utf16.Encode([]rune{c})) },
	func(c rune) []string { return formatAll("%02X", []byte(string(c))) },
	func(c rune) []string { return formatAll("%04X", utf16.Encode([]rune{c})) },
	func(c rune) []string { return formatAll("%02x", []byte(string(c))) },
	func(c rune) []string { return []string{strconv.Itoa(int(c))} },
	func(c rune) []string { return formatAll("%X", []rune{c}) },
	func(c rune) []string { return formatAll("%x", []rune{c}) },
}

func formatAll[T any](format string, values []T) []string {
	out := make([]string, len(values))
	for i, v := range values {
		out[i] = fmt.Sprintf(format, v)
	}
	return out
}

func swapDigits(written []byte, old, next []string) ([]byte, bool) {
	if len(old) != len(next) {
		return nil, false
	}
	out, limit := slices.Clone(written), len(written)
	for i := range slices.Backward(old) {
		if limit = bytes.LastIndex(out[:limit], []byte(old[i])); limit < 0 {
			return nil, false
		}
		out = slices.Replace(out, limit, limit+len(old[i]), []byte(next[i])...)
	}
	return out, true
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }
func isLower(c rune) bool { return 'a' <= c && c <= 'z' }
func isUpper(c rune) bool { return 'A' <= c && c <= 'Z' }
func isAlnum(c rune) bool { return isDigit(c) || isLower(c) || isUpper(c) }
