package redact

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Secret is a value to replace. It never belongs in a file or a log.
type Secret struct {
	// Kind defaults to KindPassword.
	Kind string
	Name string
	// Value is empty in what [Reuse] returns.
	Value string `json:"-"`
	// StandIn is drawn at random when empty.
	StandIn string

	doubt doubt
	// found is set for what a [Tracker] found, which nobody gave to the page.
	found bool
}

// Reuse returns an older card's stand-ins, to pass among the known secrets. A
// secret found under the same kind and name then gets the same stand-in, so
// that new exchanges fit the older card's.
func Reuse(older *card.Card) []Secret {
	var standIns []Secret
	for _, r := range older.Redactions {
		if r.StandIn != "" {
			standIns = append(standIns, Secret{Kind: r.Kind, Name: r.Name, StandIn: r.StandIn})
		}
	}
	return standIns
}

// Replacer puts stand-ins in place of secrets, in every encoding. It is safe
// for concurrent use. A nil Replacer changes nothing.
type Replacer struct {
	entries []*entry
	index   *index
}

// ForText returns a replacer for the known secrets and those found in texts,
// where there is no card.
func ForText(rules Rules, known []Secret, texts ...string) (*Replacer, error) {
	f, err := newFinder(rules)
	if err != nil {
		return nil, err
	}
	f.known(known)
	for _, text := range texts {
		f.text("", text, origin{})
	}
	return f.replacer(known), nil
}

func (f *finder) replacer(known []Secret) *Replacer {
	r := &Replacer{index: newIndex(), entries: slices.DeleteFunc(slices.Clone(f.entries), f.isOrdinary)}
	r.index.pieces.ids = f.ids
	for _, old := range known {
		if old.Value != "" || slices.ContainsFunc(r.entries, func(e *entry) bool { return e.StandIn == old.StandIn }) {
			continue
		}
		if i := slices.IndexFunc(r.entries, func(e *entry) bool {
			return e.StandIn == "" && e.Kind == old.Kind && slices.Contains(e.names, strings.ToLower(old.Name))
		}); i >= 0 {
			r.entries[i].StandIn = old.StandIn
		}
	}
	byLength := slices.SortedStableFunc(slices.Values(r.entries), func(a, b *entry) int { return len(a.Value) - len(b.Value) })
	derived := map[string]string{}
	for i, e := range byLength {
		if e.StandIn == "" {
			e.StandIn = derived[e.Value]
			e.computed = e.computed || e.StandIn != "" && e.Kind == KindPassword
		}
		if e.StandIn = cmp.Or(e.StandIn, e.shown); e.StandIn == "" {
			e.StandIn = newStandIn(e)
			for _, inner := range byLength[:i] {
				if inner.reach == everywhere {
					embed(e, inner)
				}
			}
		}
		r.index.add(e.Value, e.StandIn, e)
		r.index.pieces.add(e)
		r.addOtherForms(e, derived)
	}
	return r
}

// Secrets returns the secrets with their stand-ins. Passed as known secrets to
// a later call, they keep those stand-ins.
func (r *Replacer) Secrets() []Secret {
	if r == nil {
		return nil
	}
	secrets := make([]Secret, len(r.entries))
	for i, e := range r.entries {
		secrets[i] = e.Secret
	}
	return secrets
}

// Text returns text without the secrets.
func (r *Replacer) Text(text string) string { return string(r.Bytes([]byte(text))) }

// Bytes returns data without the secrets. It does not change data.
func (r *Replacer) Bytes(data []byte) []byte {
	if r == nil {
		return data
	}
	return apply(data, r.index.edits(data, place{}))
}

// Value takes the secrets out of every string that a pointer leads to, such as
// a run's evidence, in place.
func (r *Replacer) Value(pointer any) {
	if r != nil {
		eachString(reflect.ValueOf(pointer), "", func(name, text string) string {
			data := []byte(text)
			return string(apply(data, r.index.edits(data, place{name: name})))
		})
	}
}

// eachString rewrites free text. Named string types are enumerations and stay.
func eachString(v reflect.Value, name string, rewrite func(name, text string) string) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() && v.CanSet() {
			v.SetString(rewrite(name, v.String()))
		}
	case reflect.Pointer:
		// A pointed-to string may be shared with the caller's scenario.
		if text, ok := reflect.TypeAssert[*string](v); ok && text != nil && v.CanSet() {
			v.Set(reflect.ValueOf(new(rewrite(name, *text))))
		} else if !v.IsNil() {
			eachString(v.Elem(), name, rewrite)
		}
	case reflect.Interface:
		if !v.IsNil() && v.CanSet() {
			v.Set(rewrittenCopy(v.Elem(), name, rewrite))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Name != "SHA256" {
				eachString(value, valueName(v, field.Name), rewrite)
			}
		}
	case reflect.Slice:
		if raw, ok := reflect.TypeAssert[json.RawMessage](v); ok && len(raw) > 0 && v.CanSet() {
			v.SetBytes([]byte(rewrite(name, string(raw))))
		} else if v.Type().Elem().Kind() != reflect.Uint8 {
			for i := range v.Len() {
				eachString(v.Index(i), name, rewrite)
			}
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			if key.Kind() == reflect.String {
				name = key.String()
			}
			v.SetMapIndex(key, rewrittenCopy(v.MapIndex(key), name, rewrite))
		}
	}
}

func rewrittenCopy(v reflect.Value, name string, rewrite func(name, text string) string) reflect.Value {
	settable := reflect.New(v.Type()).Elem()
	settable.Set(v)
	eachString(settable, name, rewrite)
	return settable
}

// valueName is the name that a cookie, storage item or form field gives to its Value.
func valueName(parent reflect.Value, field string) string {
	if field != "Value" {
		return ""
	}
	switch p := parent.Interface().(type) {
	case card.Cookie:
		return p.Name
	case card.Item:
		return p.Name
	case card.Field:
		if p.Type == "password" {
			return p.Type
		}
		return p.Name
	}
	return ""
}
