// Package brief cuts the appliance's answers down to what an agent needs to
// read. Whatever it leaves out, it counts or marks.
package brief

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"
)

// JSON is value on one line, without the HTML escapes that cost tokens.
func JSON(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

func size(value any) int {
	text, _ := JSON(value) // The caller's own encoding reports the error.
	return len(text)
}

// Clip cuts text to limit bytes at a character's end, and marks the cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:runeStart(text, limit)] + "…"
}

func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// quote sets a page's text off from ours. Single quotes need no escape in JSON.
func quote(text string) string {
	if quoted := strconv.Quote(text); strings.Contains(text, "'") || quoted != `"`+text+`"` {
		return quoted
	}
	return "'" + text + "'"
}

// Each converts every item. Its result is never nil.
func Each[In, Out any](items []In, convert func(In) Out) []Out {
	converted := make([]Out, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Keep returns the items that pass, in a new list.
func Keep[T any](items []T, passes func(T) bool) (kept []T) {
	for _, item := range items {
		if passes(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// pageBytes bounds one page of a list or of a text.
const pageBytes = 6000

// Page is part of a list.
type Page[T any] struct {
	Total int `json:"total"`
	Items []T `json:"items"`
	// Next is the offset of the following page; the last has none.
	Next int `json:"next_offset,omitempty"`
}

// PageOf returns the items from offset on that fit a page, and at least one.
func PageOf[T any](items []T, offset int) Page[T] { return pageWithin(items, offset, pageBytes) }

func pageWithin[T any](items []T, offset, limit int) Page[T] {
	page, used := Page[T]{Total: len(items), Items: []T{}}, 0
	for i := offset; i < len(items); i++ {
		if used += size(items[i]) + 1; used > limit && i > offset {
			page.Next = i
			break
		}
		page.Items = append(page.Items, items[i])
	}
	return page
}

// Text is part of a long text.
type Text struct {
	Bytes int    `json:"bytes"`
	Text  string `json:"text,omitempty"`
	// Binary is set, and Text empty, for content that is not UTF-8.
	Binary bool `json:"binary,omitempty"`
	Next   int  `json:"next_offset,omitempty"`
}

// TextOf returns the page of content that starts at a byte offset.
func TextOf(content []byte, offset int) Text {
	page, text := Text{Bytes: len(content)}, string(content)
	if page.Binary = !utf8.Valid(content); page.Binary {
		return page
	}
	start := runeStart(text, min(offset, len(text)))
	end := runeStart(text, min(start+pageBytes, len(text)))
	if page.Text = text[start:end]; end < len(text) {
		page.Next = end
	}
	return page
}
