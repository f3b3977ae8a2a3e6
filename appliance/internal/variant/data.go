package variant

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"unicode"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	manyItems = 100
	// manyBytes bounds a list of many items.
	manyBytes      = 1 << 20
	longTextLength = 300
	longTextWords  = "The quick brown fox jumps over the lazy dog and keeps on running through the valley "
	rightToLeft    = "نص عربي من اليمين إلى اليسار"
)

// change gives a value's replacement, or false where it does not apply.
type change struct {
	name string
	// rank is that of the first field to which it applies.
	rank  int
	apply func(f field, value any, within bounds) (any, bool)
}

// leftOut is the replacement that removes a field.
type leftOut struct{}

var changes = []change{
	{"empty list", 1, func(_ field, value any, _ bounds) (any, bool) {
		list, _ := value.([]any)
		return []any{}, len(list) > 0
	}},
	{"null", 1, func(f field, value any, _ bounds) (any, bool) { return nil, isOptional(f) && value != nil }},
	{"left out", 4, func(f field, _ any, _ bounds) (any, bool) { return leftOut{}, isOptional(f) }},
	{"one item", 3, func(_ field, value any, _ bounds) (any, bool) {
		list, _ := value.([]any)
		return list[:min(len(list), 1)], len(list) > 1
	}},
	{"many items", 4, many},
	{"zero", 3, func(f field, value any, _ bounds) (any, bool) {
		number, _ := value.(json.Number)
		amount, _ := number.Float64()
		key, _ := f.key()
		return 0, amount != 0 && !idKey.MatchString(key)
	}},
	{"long text", 5, func(f field, value any, within bounds) (any, bool) {
		text := strings.Repeat(longTextWords, longTextLength/len(longTextWords)+1)[:min(longTextLength, within.length)]
		old, _ := value.(string)
		return text, isProse(f, value) && len(text) > len([]rune(old))
	}},
	{"right-to-left text", 7, func(f field, value any, within bounds) (any, bool) {
		text := []rune(rightToLeft)
		return string(text[:min(len(text), within.length)]), isProse(f, value)
	}},
}

// operation is one of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value *any   `json:"value,omitempty"`
}

// dataVariants changes one field at a time. With a schema it keeps what that allows.
func dataVariants(a answer, document any, schema *schema) []Variant {
	var variants []Variant
	made := map[string]int{}
	for _, f := range fieldsOf(document) {
		within, described := schema.boundsAt(f.path)
		for _, c := range changes {
			patch := c.patch(f, within)
			if patch == nil || !schema.allows(patch) {
				continue
			}
			v := a.variant(fmt.Sprintf("%s: %s %s", c.name, a.label, f), model.DataVariant, c.rank+made[c.name], evidence.Overlay{Patch: patch})
			v.Inferred = !described
			variants = append(variants, v)
			made[c.name]++
		}
	}
	return variants
}

func (c change) patch(f field, within bounds) json.RawMessage {
	var operations []operation
	for _, p := range f.places {
		value, applies := c.apply(f, p.value, within)
		if _, gone := value.(leftOut); applies && gone {
			operations = append(operations, operation{Op: "remove", Path: p.pointer})
		} else if applies {
			operations = append(operations, operation{"replace", p.pointer, &value})
		}
		// One long list is enough; one in each item would be thousands of items.
		if list, _ := value.([]any); applies && len(list) > 1 {
			break
		}
	}
	if len(operations) == 0 {
		return nil
	}
	patch, _ := json.Marshal(operations) // They came from JSON.
	return patch
}

var (
	idKey = regexp.MustCompile(`^(?i:_?id|uuid|guid|key|sku|slug)$|[_-](?i:id|uuid)$|[a-z](?:Id|ID)$`)
	// codeKey names values that the page's code reads and no person wrote.
	codeKey = regexp.MustCompile(`^(?i:__typename|type|kind|status|state|role|currency|locale|lang|language|colou?r|icon|code|token|cursor|version|format|mode)$|` +
		`(?:[_-](?i:type|status|code|token|cursor|url|zone)|[a-z](?:Type|Status|Code|Token|Cursor|Url|URL|Zone))$`)
	codeText = regexp.MustCompile(`^(?:[a-z][a-z0-9+.-]*:\S|[/#.]\S*$|\d{4}-\d\d-\d\d|\S+@\S+$|\S+\.[a-z0-9]{2,5}$|[A-Z0-9_-]+$|[\w+/=.-]{24,}$)`)
)

func isOptional(f field) bool {
	key, isKey := f.key()
	return isKey && key != "__typename"
}

// isProse tells text that a person wrote from ids, dates, addresses and enums.
func isProse(f field, value any) bool {
	text, _ := value.(string)
	key, _ := f.key()
	return strings.ContainsFunc(text, unicode.IsLetter) && !idKey.MatchString(key) && !codeKey.MatchString(key) && !codeText.MatchString(text)
}

func many(_ field, value any, within bounds) (any, bool) {
	list, _ := value.([]any)
	if len(list) == 0 {
		return nil, false
	}
	encoded, _ := json.Marshal(list)
	count := min(manyItems, within.items, manyBytes*len(list)/len(encoded))
	var grown []any
	for i := range count {
		grown = append(grown, copyOf(list[i%len(list)], i/len(list), i))
	}
	return grown, count > len(list)
}

// copyOf gives each copy of an item an id of its own, as a real list would.
func copyOf(item any, round, index int) any {
	const unusedIDs = 1_000_000
	object, isObject := item.(map[string]any)
	if !isObject || round == 0 {
		return item
	}
	object = maps.Clone(object)
	for _, key := range []string{"id", "_id", "uuid", "key", "slug", "sku"} {
		switch id := object[key].(type) {
		case json.Number:
			object[key] = unusedIDs + index
		case string:
			// A long id keeps its form.
			suffix := fmt.Sprintf("%04d", index)
			if len(id) >= 16 {
				id = strings.ToValidUTF8(id[:len(id)-len(suffix)], "")
			}
			object[key] = id + suffix
		}
	}
	if node, isEdge := object["node"]; isEdge {
		object["node"] = copyOf(node, round, index)
	}
	return object
}
