package jsonc

import (
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// check compares a value with the Go type that will take it. It does what
// json.Unmarshal would do later, but knows the place of each fault.
func (d *Document) check(v *hujson.Value, t reflect.Type, path string) *Error {
	d.offsets[path] = v.StartOffset
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() == reflect.Interface || v.Value.Kind() == 'n' && path != "" {
		return nil
	}
	switch reflect.New(t).Interface().(type) {
	case json.Unmarshaler, encoding.TextUnmarshaler:
		if err := decodeAs(v, t); err != nil {
			return d.fault(v.StartOffset, path, err.Error(), "correct this value")
		}
		return nil
	}
	switch value := v.Value.(type) {
	case *hujson.Object:
		if t.Kind() == reflect.Struct || t.Kind() == reflect.Map {
			return d.checkObject(value, t, path)
		}
	case *hujson.Array:
		if t.Kind() == reflect.Slice || t.Kind() == reflect.Array {
			return d.checkArray(value, t.Elem(), path)
		}
	case hujson.Literal:
		// Programs that know only floats write 1280 as 1280.0.
		if n := value.Float(); value.Kind() == '0' && n == math.Trunc(n) && math.Abs(n) < 1<<53 {
			v.Value = hujson.Literal(strconv.FormatInt(int64(n), 10))
		}
		if value.Kind() != 'n' && decodeAs(v, t) == nil {
			return nil
		}
	}
	want, fix := wanted(t)
	return d.fault(v.StartOffset, path, fmt.Sprintf("must be %s, not %s", want, found(v)), fix)
}

func decodeAs(v *hujson.Value, t reflect.Type) error {
	standard := v.Clone()
	standard.Minimize()
	return json.Unmarshal(standard.Pack(), reflect.New(t).Interface())
}

func (d *Document) checkArray(array *hujson.Array, element reflect.Type, path string) *Error {
	for i := range array.Elements {
		if err := d.check(&array.Elements[i], element, fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return err
		}
	}
	return nil
}

func (d *Document) checkObject(object *hujson.Object, t reflect.Type, parent string) *Error {
	fields := fieldsOf(t)
	for i := range object.Members {
		member := &object.Members[i]
		name := member.Name.Value.(hujson.Literal).String()
		shown := strconv.Quote(name)
		path := strings.TrimPrefix(parent+"."+shown[1:len(shown)-1], ".")
		field, known := fields[name]
		switch {
		case d.Has(path) && name != "":
			return d.fault(member.Name.StartOffset, path, "the field "+shown+" is given twice", "keep one")
		case t.Kind() == reflect.Map:
			field = t.Elem()
		case path == "$schema":
			continue
		case !known:
			return d.fault(member.Name.StartOffset, path, "unknown field "+shown, Suggest(name, slices.Sorted(maps.Keys(fields))))
		}
		if err := d.check(&member.Value, field, path); err != nil {
			return err
		}
	}
	return nil
}

// fieldsOf maps the JSON names of a struct's fields to their types.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	own, all := map[string]reflect.Type{}, map[string]reflect.Type{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "":
			maps.Copy(all, fieldsOf(field.Type))
		case name == "-" || !field.IsExported():
		case name == "":
			own[field.Name] = field.Type
		default:
			own[name] = field.Type
		}
	}
	maps.Copy(all, own)
	return all
}

func wanted(t reflect.Type) (what, fix string) {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "an object", `write it as {"field": value}`
	case reflect.Slice, reflect.Array:
		return "a list", "put it in [ ]"
	case reflect.String:
		return "text", "put it in double quotes"
	case reflect.Bool:
		return "true or false", "write one of them, without quotes"
	case reflect.Float32, reflect.Float64:
		return "a number", "write digits without quotes"
	default:
		return "a whole number", "write digits without quotes or a unit"
	}
}

func found(v *hujson.Value) string {
	switch v.Value.Kind() {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "text"
	default:
		return fmt.Sprintf("%.30s", []byte(v.Value.(hujson.Literal)))
	}
}
