// Package origin finds the fields of a card's answers that feed a text on the page. It names suspects by their values,
// and proves them by replays in which they are changed. It needs no browser: its caller does the replaying.
package origin

import (
	"bytes"
	"encoding/json"
	"html"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Answer is one that the page was given.
type Answer struct {
	Exchange    int
	Method, URL string
	Body        []byte
}

// Field is a value in an answer.
type Field struct {
	*Answer
	// Pointer is a JSON pointer, and empty when the answer has no parts.
	Pointer string
	// Value is a string, a json.Number, a bool, or the length of a list.
	Value any
	// Near is set when the page read it close to where it wrote the text.
	Near bool
	// Steering is set when a change may take the journey elsewhere, as for an id.
	Steering bool

	// last is a list's last item.
	last any
	// inMarkup is set for a text that stands between the tags of an answer.
	inMarkup bool
}

// length is the Value of a list.
type length int

var (
	pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")
	steeringName   = regexp.MustCompile(`(?:^|[/_-])(?i:id|uuid|key|slug|token|cursor|url|uri|href|type|kind|typename|page|version)s?(?:/\d+)?$|[a-z](?:Id|ID|Key|Token|Cursor|Url|URL|Type)s?(?:/\d+)?$`)
)

// Fields lists the values of a JSON answer. Any other has one field if it holds text, or text holds it.
func (a *Answer) Fields(text string) (fields []*Field) {
	body := bytes.TrimSpace(bytes.TrimPrefix(a.Body, []byte("\xef\xbb\xbf")))
	if !json.Valid(body) {
		switch {
		case text == "" || len(body) == 0 || !utf8.Valid(body):
		case strings.Contains(text, string(body)):
			fields = append(fields, &Field{Answer: a, Value: string(body)})
		case betweenTags(text).Match(body):
			fields = append(fields, &Field{Answer: a, Value: text, inMarkup: true})
		}
		return fields
	}
	var root any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	_ = decoder.Decode(&root) // It is valid.
	var walk func(pointer string, value any)
	walk = func(pointer string, value any) {
		switch value := value.(type) {
		case nil:
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(value)) {
				walk(pointer+"/"+pointerEscapes.Replace(name), value[name])
			}
		case []any:
			for i, item := range value {
				walk(pointer+"/"+strconv.Itoa(i), item)
			}
			if len(value) > 0 {
				fields = append(fields, &Field{Answer: a, Pointer: pointer, Value: length(len(value)), last: value[len(value)-1]})
			}
		default:
			fields = append(fields, &Field{Answer: a, Pointer: pointer, Value: value, Steering: steeringName.MatchString(pointer)})
		}
	}
	walk("", root)
	return fields
}

func betweenTags(text string) *regexp.Regexp {
	words := strings.Fields(strings.ToValidUTF8(text, ""))
	for i, word := range words {
		words[i] = "(?:" + regexp.QuoteMeta(word) + "|" + regexp.QuoteMeta(html.EscapeString(word)) + ")"
	}
	return regexp.MustCompile(`(>\s*)` + strings.Join(words, `\s+`) + `(\s*<)`)
}

// IsList reports whether the field stands for the length of a list.
func (f *Field) IsList() bool {
	_, is := f.Value.(length)
	return is
}

// String is the value as JSON has it.
func (f *Field) String() string {
	if count, is := f.Value.(length); is {
		return "a list of " + strconv.Itoa(int(count))
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(f.Value) // It was JSON before.
	return strings.TrimSpace(text.String())
}

var decimal = regexp.MustCompile(`^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$`)

// number reads a value as one. Prices often come as strings.
func number(value any) (float64, bool) {
	switch value := value.(type) {
	case length:
		return float64(value), true
	case json.Number:
		n, err := value.Float64()
		return n, err == nil
	case string:
		if decimal.MatchString(value) {
			return number(json.Number(value))
		}
	}
	return 0, false
}

var index = regexp.MustCompile(`/\d+\b`)

// column is the pointer with any item in place of its own.
func (f *Field) column() string { return index.ReplaceAllString(f.Pointer, "/*") }

var digitWord = regexp.MustCompile(`[\w-]*\d[\w-]*`)

// endpoint is the same for the answers to /items/1 and /items/2.
func (a *Answer) endpoint() string { return a.Method + " " + digitWord.ReplaceAllString(a.URL, "*") }

// groupBy keeps the order in which keys first come.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	places := map[K]int{}
	for _, item := range items {
		at, seen := places[key(item)]
		if !seen {
			at, places[key(item)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}
