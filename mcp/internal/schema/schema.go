// Package schema derives a tool's input schema from a struct, and holds
// arguments against it.
//
// Besides json and jsonschema (the description), a top-level field may have the
// tags enum:"a,b", min and max. On a list, min and max bound its length.
package schema

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/reprobox/reprobox/api/client"
)

// Schema is a JSON Schema.
type Schema = jsonschema.Schema

// For returns the schema of T. It panics on a type that JSON cannot hold.
func For[T any]() *Schema {
	s := derive[T](map[reflect.Type]*Schema{
		reflect.TypeFor[client.ActStep]():  step[client.ActStep](),
		reflect.TypeFor[client.Step]():     step[client.Step](),
		reflect.TypeFor[client.Overlay]():  overlay(),
		reflect.TypeFor[client.StepEdit](): stepEdit(),
		reflect.TypeFor[client.Citation](): citation(),
	})
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			applyTags(s.Properties[name], field.Tag)
		}
	}
	return s
}

func derive[T any](known map[reflect.Type]*Schema) *Schema {
	s, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: known})
	if err != nil {
		panic(err)
	}
	simplify(s)
	return s
}

// simplify drops the union with null, which several model APIs refuse, and
// additionalProperties: false, which every request would pay tokens for.
// [Decode] takes a null for an absent field, and refuses unknown ones.
func simplify(s *Schema) {
	if s == nil {
		return
	}
	if len(s.Types) == 2 {
		s.Type, s.Types = s.Types[1], nil
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil {
		if s.AdditionalProperties = nil; s.Properties == nil {
			s.Properties = map[string]*Schema{}
		}
	}
	for _, property := range s.Properties {
		simplify(property)
	}
	simplify(s.Items)
	simplify(s.AdditionalProperties)
}

func applyTags(s *Schema, tag reflect.StructTag) {
	if choices := tag.Get("enum"); choices != "" {
		cmp.Or(s.Items, s).Enum = enum(strings.Split(choices, ","))
	}
	bound := func(name string, length **int, size **float64) {
		switch n, err := strconv.Atoi(tag.Get(name)); {
		case err != nil:
		case s.Type == "array":
			*length = &n
		default:
			*size = new(float64(n))
		}
	}
	bound("min", &s.MinItems, &s.Minimum)
	bound("max", &s.MaxItems, &s.Maximum)
}

func enum[T ~string](choices []T) (values []any) {
	for _, choice := range choices {
		values = append(values, string(choice))
	}
	return values
}

// step follows the card format, so a new field of a step needs no change here.
func step[T any]() *Schema {
	s := derive[T](nil)
	// The steps of an MCP app are written in scenarios, and would cost every agent tokens here.
	for _, name := range []string{"tool", "arguments", "secret_argument", "uri", "compare"} {
		delete(s.Properties, name)
		s.PropertyOrder = slices.DeleteFunc(s.PropertyOrder, func(other string) bool { return other == name })
	}
	s.Properties["action"].Enum = enum(client.PageActions())
	s.Properties["state"].Enum = enum(client.ElementStates())
	s.Properties["button"].Enum = enum(client.Buttons())
	describe(s, map[string]string{
		"name":       "Of a check or frame",
		"target":     "role and name, or one of testid, label, text",
		"frame":      "Selector of the iframe",
		"value":      "URL, text, key, option or file path",
		"credential": "Text from this stored credential",
		"env":        "Text from this variable",
		"to":         "Where drag ends",
		"bound":      "Of count: at_least or at_most",
		"url":        "expect: an address like /orders/*",
		"transient":  "expect: pass even if an answer ends this state",
		"timeout_ms": "Wait for the element or condition; default 5000",
		"ms":         "For wait",
		"text":       "expect: the element's whole text",
		"request":    "With count: expect requests like 'POST /api/*'",
	})
	return s
}

func overlay() *Schema {
	s := derive[client.Overlay](map[reflect.Type]*Schema{reflect.TypeFor[json.RawMessage](): {Type: "object"}})
	s.Properties["patch"] = &Schema{Type: "array", Items: &Schema{Type: "object"}}
	describe(s, map[string]string{
		"pattern":  "Like 'GET /api/cart*'; or give exchange",
		"exchange": "An index from list_exchanges",
		"patch":    "JSON patch (RFC 6902) of the body",
		"merge":    "Merge patch (RFC 7396) of the body",
		"drop":     "Drop the connection",
	})
	return s
}

func stepEdit() *Schema {
	s := derive[client.StepEdit](map[reflect.Type]*Schema{reflect.TypeFor[client.Step](): step[client.Step]()})
	s.Properties["op"].Enum = []any{string(client.Insert), string(client.Replace), string(client.Remove)}
	return s
}

func citation() *Schema {
	s := derive[client.Citation](nil)
	describe(s, map[string]string{
		"kind":     "step, check, frame, measurement, console, request, miss or outline",
		"ref":      "A step's number; a check's, frame's or measurement's name; or text that the entry holds",
		"selector": "One element of a measurement",
		"box":      "An area of a frame",
	})
	return s
}

func describe(s *Schema, descriptions map[string]string) {
	for name, description := range descriptions {
		s.Properties[name].Description = description
	}
}
