package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// finder collects the secrets of a card.
type finder struct {
	rules   compiledRules
	entries []*entry
	byValue map[string]*entry
	// ordinary holds values that are known to be no secret: stand-ins, and values that a rule keeps.
	ordinary map[string]bool
	flow
	// sentAs lists the fields in which the page sent each short value.
	sentAs   map[string][]string
	meanings map[string]meaning
	// searched holds the hashes of the bodies that need no second look.
	searched map[string]bool
	signing
}

// origin is where a text came from.
type origin struct {
	// sent is set for what the page sent; a server's "password" is often only a label.
	sent bool
	// header is set for a header's value.
	header bool
	// signedIn is set for the answer to a request that carried a password.
	signedIn bool
	// script is set in a program, where only a quoted text is a value. code is set
	// as well in a file of the app's code, where most such texts are names.
	script, code bool
	// account is set beside a user's name or a host, where a password is no label.
	account bool
	// parent is the name of the field around this one, and within that of a list or map of secrets.
	parent, within string
	// reader, when not nil, has read the text before this one on the same page.
	reader *reader
	depth  int
}

func newFinder(rules Rules) (*finder, error) {
	compiled, err := compileRules(rules)
	return finderFor(compiled), err
}

func finderFor(rules compiledRules) *finder {
	f := &finder{
		rules: rules, byValue: map[string]*entry{}, ordinary: map[string]bool{}, flow: newFlow(),
		sentAs: map[string][]string{}, meanings: map[string]meaning{}, searched: map[string]bool{},
	}
	for _, value := range rules.KeepValues {
		f.ordinary[value] = true
	}
	return f
}

// add notes a secret. It returns nil when the value is to be kept.
func (f *finder) add(kind, name, value string) *entry { return f.suspect(kind, name, value, 0) }

// suspect notes a value that is a secret unless the rest of the card bears out the doubt.
func (f *finder) suspect(kind, name, value string, d doubt) *entry {
	if f.ordinary[value] {
		return nil
	}
	token := value
	if signature, ok := jwtSignature(value); ok && kind != KindPassword {
		kind, value, d = KindJWT, strings.TrimRight(signature, "="), 0
	}
	if value == "" || !utf8.ValidString(value) || f.ordinary[value] || slices.Contains(f.rules.KeepKinds, kind) {
		return nil
	}
	e := f.byValue[value]
	if e == nil {
		e = newEntry(kind, name, strings.Clone(value))
		e.doubt = d
		f.byValue[e.Value], f.entries = e, append(f.entries, e)
	}
	if e.doubt &= d; kind == KindJWT && token != value {
		e.token = strings.Clone(token)
	}
	if lower := strings.ToLower(name); !slices.Contains(e.names, lower) {
		e.names = append(e.names, lower)
	}
	return e
}

// keep lifts every rule from a value.
func (f *finder) keep(value string) {
	f.ordinary[value] = true
	if _, token, ok := strings.Cut(value, " "); ok {
		value = token
		f.ordinary[token] = true
	}
	if signature, ok := jwtSignature(value); ok {
		f.ordinary[signature] = true
	}
}

func (f *finder) meaningOf(name string) meaning {
	m, ok := f.meanings[name]
	if !ok {
		m = meaningOf(name)
		f.meanings[strings.Clone(name)] = m
	}
	return m
}

// namesSecret reports whether a value under this name is worth a look.
func (f *finder) namesSecret(name string) bool {
	kind := f.meaningOf(name).kind
	return kind != "" && kind != kindCursor || f.rules.adds(name)
}

// field judges one named value, and looks inside it.
func (f *finder) field(name, value string, o origin) {
	// What is left of a secret that was cut short is one too.
	if value = strings.TrimSuffix(value, "…"); value == "" {
		return
	}
	if f.rules.keeps(name) {
		f.keep(value)
		return
	}
	if o.sent && len(value) < 16 && !slices.Contains(f.sentAs[value], name) {
		f.sentAs[value] = append(f.sentAs[value], name)
	}
	m := f.meaningOf(name)
	switch {
	case f.rules.adds(name):
		f.add(KindCustom, name, value)
	case isCardNumber(value) && (hasWord(name, cardWords) || hasWord(o.parent, cardWords)) && !namesData(name):
		f.add(KindCard, name, value)
	case m.kind == kindCursor, m.vague && f.meaningOf(o.parent).kind == kindCursor:
		f.cursors[value] = true
	case m.kind == KindPassword:
		if o.sent && len(value) > 1 && !isBlank(value) || isPassword(name, value, m, o) {
			f.signsIn = f.signsIn || o.sent
			f.add(m.kind, name, value)
			return
		}
	case m.kind == "":
		f.unnamed(name, value, o)
	case f.authorization(name, value):
	case f.holdsSecretsInside(name, value, o):
		return
	case isToken(name, value, m, o):
		f.suspect(m.kind, name, value, m.doubt)
	default:
		f.unnamed(name, value, o)
	}
	f.text(name, value, o)
}

var variableName = regexp.MustCompile(`^[A-Z][A-Z0-9_]+$`)

// unnamed judges a value by where it stands, when its own name does not settle it.
func (f *finder) unnamed(name, value string, o origin) {
	f.follow(name, value, o)
	parent, within := f.meaningOf(o.parent), f.meaningOf(o.within)
	switch {
	case (name == "access" || name == "refresh") && len(value) >= 20 && isOpaque(value):
		f.add(KindOAuth, name, value)
	case (name == "value" || name == "key") && f.namesSecret(o.parent) && isOpaque(value): // {"token": {"value": "…"}}
		f.suspect(parent.kind, o.parent, value, parent.doubt)
	case o.within == "" || namesData(name) && !variableName.MatchString(name):
	case isOpaque(value), within.codes && name == "code" && isRecoveryCode(value):
		f.suspect(within.kind, o.within, value, unlessID)
	case !within.vague && (variableName.MatchString(name) || within.kind == KindPassword) && isPassword(name, value, meaning{}, o):
		f.suspect(within.kind, o.within, value, unlessID)
	}
}

// holdsSecretsInside is true of a JSON value, in base64 or not, with secrets
// of its own. The page parses such a value, so the rest of it must stay.
func (f *finder) holdsSecretsInside(name, value string, o origin) bool {
	inner, ok := embeddedJSON(value)
	if !ok {
		return false
	}
	probe := finderFor(f.rules)
	probe.text(name, inner, o)
	if len(probe.entries) > 0 || inner == value {
		f.text(name, inner, o)
		return true
	}
	if !loginCookie.MatchString(name) && !f.namesSecret(name) {
		return false
	}
	// A token of the app's own making is proved by its random parts.
	hasProof := false
	for _, m := range longJSONValue.FindAllStringSubmatch(inner, -1) {
		if part := unquoted(m[1]); isOpaque(part) {
			f.add(cmp.Or(f.meaningOf(name).kind, KindCookie), name, part)
			hasProof = true
		}
	}
	return hasProof
}

var longJSONValue = regexp.MustCompile(`:\s*("(?:[^"\\]|\\.){16,}")`)
