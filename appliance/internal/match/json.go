package match

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"
)

// object is a JSON object with its members in the order written.
type object []member

type member struct {
	name  string
	value any
}

func (o object) get(name string) any {
	for _, m := range o {
		if m.name == name {
			return m.value
		}
	}
	return nil
}

// maxDepth bounds the length of field names; deeper JSON is compared as text.
const maxDepth = 100

// parseJSON reads an object or an array into object, []any, string, json.Number, bool and nil.
func parseJSON(text string) (any, bool) {
	text = strings.TrimSpace(text)
	if text == "" || text[0] != '{' && text[0] != '[' || !utf8.ValidString(text) || !json.Valid([]byte(text)) {
		return nil, false
	}
	r := jsonReader{rest: text}
	doc := r.value(0)
	return doc, !r.tooDeep
}

// jsonReader walks valid JSON. json.Decoder's tokens would do, at a tenth of the speed.
type jsonReader struct {
	rest    string
	tooDeep bool
}

func (r *jsonReader) peek() byte {
	r.rest = strings.TrimLeft(r.rest, " \t\r\n,:")
	return r.rest[0]
}

func (r *jsonReader) take(n int) string {
	token := r.rest[:n]
	r.rest = r.rest[n:]
	return token
}

// more reports whether a container has another item, and consumes its end if not.
func (r *jsonReader) more(end byte) bool {
	if r.tooDeep {
		return false
	}
	if r.peek() == end {
		r.take(1)
		return false
	}
	return true
}

func (r *jsonReader) value(depth int) any {
	if depth > maxDepth {
		r.tooDeep = true
		return nil
	}
	switch r.peek() {
	case '{':
		members := object{}
		for r.take(1); r.more('}'); {
			members = append(members, member{r.text(), r.value(depth + 1)})
		}
		return members
	case '[':
		items := []any{}
		for r.take(1); r.more(']'); {
			items = append(items, r.value(depth+1))
		}
		return items
	case '"':
		return r.text()
	}
	switch token := r.take(strings.IndexAny(r.rest, " \t\r\n,]}")); token {
	case "null":
		return nil
	case "true", "false":
		return token == "true"
	default:
		return json.Number(token)
	}
}

func (r *jsonReader) text() string {
	end, escaped := 1, false
	for ; r.rest[end] != '"'; end++ {
		if r.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	token := r.take(end + 1)
	var plain string
	if escaped && json.Unmarshal([]byte(token), &plain) == nil {
		return plain
	}
	return token[1:end]
}

func (f *flattener) json(name string, doc any) {
	switch v := doc.(type) {
	case object:
		f.members(name, v)
	case []any:
		if len(v) == 0 {
			f.addBare(name, "[]")
		}
		for i, item := range v {
			f.json(name+"["+strconv.Itoa(i)+"]", item)
		}
	case string:
		f.text(name, v)
	case json.Number:
		f.addBare(name, exactNumber(string(v)))
	case bool:
		f.addBare(name, strconv.FormatBool(v))
	default:
		f.addBare(name, "null")
	}
}

func (f *flattener) members(name string, members object) {
	if len(members) == 0 {
		f.addBare(name, "{}")
	}
	separator := "."
	if !strings.ContainsAny(name, " [") {
		separator = " "
	}
	minted := 0
	for _, m := range members {
		if f.mintedKey == nil || !f.mintedKey(m.name) {
			f.json(name+separator+quoteName(m.name), m.value)
			continue
		}
		minted++
		place := name + separator + "(key " + strconv.Itoa(minted) + ")"
		f.add(place+" name", m.name)
		f.json(place, m.value)
	}
}

// exactNumber gives every spelling of a number one form, without rounding.
func exactNumber(number string) string {
	if !strings.ContainsAny(number, ".eE") && number != "-0" {
		return number
	}
	unsigned, negative := strings.CutPrefix(strings.ToLower(number), "-")
	mantissa, exponent, hasExponent := strings.Cut(unsigned, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	point := len(digits) - len(fraction)
	if hasExponent {
		shift, err := strconv.ParseInt(exponent, 10, 30)
		if err != nil {
			return number
		}
		point += int(shift)
	}
	if digits = strings.TrimRight(digits, "0"); digits == "" {
		return "0"
	}
	const longestPadding = 40
	switch {
	case point < -longestPadding || point > len(digits)+longestPadding:
		digits = "0." + digits + "e" + strconv.Itoa(point)
	case point <= 0:
		digits = "0." + strings.Repeat("0", -point) + digits
	case point >= len(digits):
		digits += strings.Repeat("0", point-len(digits))
	default:
		digits = digits[:point] + "." + digits[point:]
	}
	if negative {
		return "-" + digits
	}
	return digits
}
