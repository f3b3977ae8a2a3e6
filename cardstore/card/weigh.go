package card

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A short text can decode to much memory: "{}," is a whole step. Any card may
// take freeMemory; beyond that its manifest has to be large when packed.
const (
	freeMemory  = 128 << 20
	memoryRatio = 250
	// maxItemMemory bounds the items of all lists and maps, whatever the size of the file.
	maxItemMemory = 256 << 20
	// lightManifest is too short to come near any of these, or to be worth counting.
	lightManifest = 256 << 10
)

func memoryLimit(packedSize int64) int64 { return freeMemory + memoryRatio*packedSize }

// textMemory counts a manifest's text twice: once as read, and once in strings.
func textMemory(size int64) int64 { return 2 * size }

var listLimits = map[reflect.Type]LimitError{
	reflect.TypeFor[[]Step]():         {LimitSteps, MaxSteps},
	reflect.TypeFor[[]Exchange]():     {LimitExchanges, MaxExchanges},
	reflect.TypeFor[[]ConsoleEntry](): {LimitConsole, MaxConsole},
}

// weigh returns the memory that decoding a manifest would take, and builds
// nothing. It stops at the first list that is too long. What is malformed is
// left to the decoder, which finds it before it builds anything.
func weigh(text []byte) (int64, error) {
	s := scale{fields: map[reflect.Type][]reflect.StructField{}}
	if len(text) > lightManifest {
		s.in = jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		if err := s.value(reflect.TypeFor[Card]()); errors.As(err, new(*LimitError)) {
			return 0, err
		}
	}
	// A list that grows is there twice for a moment.
	return textMemory(int64(len(text))) + 2*s.items, nil
}

// scale walks JSON along the Go type that it would be decoded into.
type scale struct {
	in     *jsontext.Decoder
	items  int64
	fields map[reflect.Type][]reflect.StructField
}

func (s *scale) add(size uintptr) error {
	s.items += int64(size)
	return within(LimitManifestMemory, s.items, maxItemMemory)
}

func (s *scale) value(t reflect.Type) error {
	switch next := s.in.PeekKind(); {
	case t == nil, t == reflect.TypeFor[json.RawMessage]():
	case t.Kind() == reflect.Pointer:
		if err := s.add(t.Elem().Size()); err != nil {
			return err
		}
		return s.value(t.Elem())
	case next == '[' && t.Kind() == reflect.Slice:
		return s.list(t)
	case next == '{' && (t.Kind() == reflect.Struct || t.Kind() == reflect.Map):
		return s.object(t)
	}
	return s.in.SkipValue()
}

// each calls item until the list or object that comes next has ended.
func (s *scale) each(end jsontext.Kind, item func() error) error {
	_, err := s.in.ReadToken()
	for err == nil && s.in.PeekKind() != end {
		err = item()
	}
	if err == nil {
		_, err = s.in.ReadToken()
	}
	return err
}

func (s *scale) list(t reflect.Type) error {
	limit, limited := listLimits[t]
	var length int64
	return s.each(']', func() error {
		if length++; limited && length > limit.Max {
			return &limit
		}
		if err := s.add(t.Elem().Size()); err != nil {
			return err
		}
		return s.value(t.Elem())
	})
}

func (s *scale) object(t reflect.Type) error {
	const mapEntry = 64
	return s.each('}', func() error {
		name, err := s.in.ReadToken()
		if err != nil {
			return err
		}
		if t.Kind() == reflect.Struct {
			return s.value(s.field(t, name.String()))
		}
		if err := s.add(mapEntry + t.Elem().Size()); err != nil {
			return err
		}
		return s.value(t.Elem())
	})
}

// field finds a member's type as encoding/json does, in any case. It is nil for a member that is ignored.
func (s *scale) field(t reflect.Type, name string) reflect.Type {
	fields, known := s.fields[t]
	if !known {
		fields = reflect.VisibleFields(t)
		for i := range fields {
			fields[i].Name, _, _ = strings.Cut(fields[i].Tag.Get("json"), ",")
		}
		s.fields[t] = fields
	}
	for i := range fields {
		if strings.EqualFold(fields[i].Name, name) {
			return fields[i].Type
		}
	}
	return nil
}
