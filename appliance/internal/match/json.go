package match

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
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
	if text == "" || text[0] != '{' && text[0] != '[' || !utf8.ValidString(text) {
		return nil, false
	}
	// A page may write a name twice, or half of a surrogate pair.
	decoder := jsontext.NewDecoder(bytes.NewBufferString(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	doc, err := readJSON(decoder)
	return doc, err == nil && decoder.InputOffset() == int64(len(text))
}

var errTooDeep = errors.New("JSON is nested too deeply")

func readJSON(decoder *jsontext.Decoder) (any, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	if decoder.StackDepth() > maxDepth {
		return nil, errTooDeep
	}
	switch token.Kind() {
	case '{':
		members := object{}
		for {
			name, err := decoder.ReadToken()
			if err != nil || name.Kind() == '}' {
				return members, err
			}
			m := member{name: name.String()}
			if m.value, err = readJSON(decoder); err != nil {
				return nil, err
			}
			members = append(members, m)
		}
	case '[':
		items := []any{}
		for decoder.PeekKind() != ']' {
			item, err := readJSON(decoder)
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err := decoder.ReadToken()
		return items, err
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 'n':
		return nil, nil
	default:
		return token.Bool(), nil
	}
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
