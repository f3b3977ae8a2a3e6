package variant

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	// placesPerField bounds how many items of a list have a field changed.
	placesPerField = 50
	// keysPerObject bounds objects that are really maps from ids.
	keysPerObject = 60
	mostFields    = 1000
	eachItem      = "[*]"
)

// field is one path into a document, in which a list's items count as one.
type field struct {
	// path holds keys, and eachItem for the items of a list.
	path   []string
	places []place
}

// place is where a field stands once.
type place struct {
	pointer string
	value   any
}

func (f field) String() string {
	return strings.ReplaceAll(strings.Join(append([]string{"$"}, f.path...), "."), "."+eachItem, eachItem)
}

// key is the field's name in its object; the root and a list's items have none.
func (f field) key() (string, bool) {
	if len(f.path) == 0 || f.path[len(f.path)-1] == eachItem {
		return "", false
	}
	return f.path[len(f.path)-1], true
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// fieldsOf lists a document's fields, the shallow ones first.
func fieldsOf(document any) []field {
	fields := []field{{places: []place{{"", document}}}}
	for next := 0; next < len(fields) && len(fields) < mostFields; next++ {
		parent, children := fields[next], map[string][]place{}
		add := func(key, pointer string, value any) {
			if len(children[key]) < placesPerField {
				children[key] = append(children[key], place{pointer, value})
			}
		}
		for _, p := range parent.places {
			switch value := p.value.(type) {
			case map[string]any:
				for key, child := range value {
					add(key, p.pointer+"/"+pointerEscapes.Replace(key), child)
				}
			case []any:
				for i, child := range value[:min(len(value), placesPerField)] {
					add(eachItem, p.pointer+"/"+strconv.Itoa(i), child)
				}
			}
		}
		keys := slices.Sorted(maps.Keys(children))
		for _, key := range keys[:min(len(keys), keysPerObject)] {
			fields = append(fields, field{append(slices.Clip(parent.path), key), children[key]})
		}
	}
	return fields
}
