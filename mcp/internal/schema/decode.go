package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Decode checks arguments against s, and then reads them into target. Unlike
// a general validator's, its errors give the place down to the list index, name
// the alternatives, and never repeat a value, which may be a password.
func Decode(s *Schema, arguments json.RawMessage, target any) error {
	var value any
	if len(bytes.TrimSpace(arguments)) > 0 {
		if err := json.Unmarshal(arguments, &value); err != nil {
			return fmt.Errorf("the arguments are not JSON: %w", err)
		}
	}
	if value == nil {
		return check(s, map[string]any{}, "")
	}
	if err := check(s, value, ""); err != nil {
		return err
	}
	return json.Unmarshal(arguments, target)
}

func check(s *Schema, value any, place string) error {
	wrong := func(format string, args ...any) error {
		return fmt.Errorf("%s must %s", cmp.Or(place, "the arguments"), fmt.Sprintf(format, args...))
	}
	if kind := kindOf(value); s.Type != "" && kind != s.Type && (kind != "integer" || s.Type != "number") {
		return wrong("be of type %s, not %s", s.Type, kind)
	}
	if s.Enum != nil && !slices.Contains(s.Enum, value) {
		return wrong("be one of %v", s.Enum)
	}
	switch value := value.(type) {
	case float64:
		if s.Minimum != nil && value < *s.Minimum {
			return wrong("be at least %v", *s.Minimum)
		}
		if s.Maximum != nil && value > *s.Maximum {
			return wrong("be at most %v", *s.Maximum)
		}
	case []any:
		if s.MinItems != nil && len(value) < *s.MinItems {
			return wrong("have at least %d entries", *s.MinItems)
		}
		if s.MaxItems != nil && len(value) > *s.MaxItems {
			return wrong("have at most %d entries, not %d", *s.MaxItems, len(value))
		}
		for i, item := range value {
			if err := check(cmp.Or(s.Items, &Schema{}), item, fmt.Sprintf("%s[%d]", place, i)); err != nil {
				return err
			}
		}
	case map[string]any:
		return checkFields(s, value, place)
	}
	return nil
}

func checkFields(s *Schema, object map[string]any, place string) error {
	at := func(name string) string { return strings.TrimPrefix(place+"."+name, ".") }
	for _, name := range slices.Sorted(maps.Keys(object)) {
		field := cmp.Or(s.Properties[name], s.AdditionalProperties)
		if field == nil && s.Properties != nil {
			return fmt.Errorf("%.80s is unknown; the fields are %v", at(name), s.PropertyOrder)
		}
		if field == nil || object[name] == nil {
			continue
		}
		if err := check(field, object[name], at(name)); err != nil {
			return err
		}
	}
	for _, name := range s.Required {
		if object[name] == nil || object[name] == "" {
			return fmt.Errorf("%s is missing", at(name))
		}
	}
	return nil
}

func kindOf(value any) string {
	switch value := value.(type) {
	case bool:
		return "boolean"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	case float64:
		if value == math.Trunc(value) {
			return "integer"
		}
		return "number"
	}
	return "null"
}
