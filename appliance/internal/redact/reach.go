package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// reach is how widely a secret can be replaced without harming other text.
type reach int

const (
	// everywhere is for a value that nothing else could equal by chance.
	everywhere reach = iota
	// asWord is for a short value: it is replaced where it stands alone, outside code.
	asWord
	// whereNamed is for a value such as "admin": it is replaced only in a secret's field.
	whereNamed
)

// contextBytes is how far before a value its field's name is looked for.
const contextBytes = 200

// entry is a secret and what is known about it.
type entry struct {
	Secret
	reach reach
	// names holds the fields that carried it, in lower case.
	names []string
	// random is set for a value that a machine drew.
	random bool
	// typed is set for a password that a step or the caller gave, and sent once a request has carried the secret.
	typed, sent bool
	// computed is set for a signature or a hash.
	computed bool
	// first is the earliest place in the card that holds the secret.
	first sighting
	// shown is the stand-in that a [Tracker] gave. An older card's comes before it.
	shown string
	// prefix is the length of an opening that only says what sort of key follows.
	prefix int
	// token is the JWT of which the secret is the signature, and signed is set when the stand-in is a valid one.
	token  string
	signed bool
}

func newEntry(kind, name, value string) *entry {
	return &entry{Secret: Secret{Kind: kind, Name: name, Value: value}, reach: reachOf(value), random: isRandom(value), first: neverSeen}
}

// derived is the entry for a hash of the secret, which is replaced everywhere however short the secret is.
func (e *entry) derived() *entry { return &entry{Secret: e.Secret, computed: true} }

var commonPasswords = set(`password passwort passw0rd p@ssw0rd p@ssword secret admin administrator root guest user
	tester testing test demo default changeme letmein welcome login master qwerty qwertyuiop abc123 iloveyou
	12345678 123456789 1234567890 00000000 11111111 87654321 developer development example sample public private
	manager customer support service system security access account postgres`)

func reachOf(value string) reach {
	length := len([]rune(value))
	digits, letters := countFunc(value, isDigit), countFunc(value, unicode.IsLetter)
	switch {
	case length < 6, commonPasswords[strings.ToLower(value)], digits == length && length < 8:
		return whereNamed
	case digits <= 2 && commonPasswords[strings.ToLower(strings.TrimRightFunc(value, isDigit))]: // forms name fields password1
		return asWord
	case length < 8, digits == length && length < 12, letters == length && length < 16 && !isRandom(value):
		return asWord
	}
	return everywhere
}

var (
	// fieldBefore finds the name in `name=`, `"name": "`, `<name>` and a multipart header.
	fieldBefore = regexp.MustCompile(`([\w.\[\]$-]+)(?:["']?\s*[:=]\s*\[?["']?|>|"\r?\n(?:[\w-]+:.*\n)*\r?\n)$`)
	// pairBefore finds the name in `{"name": "password", "value": "` and `["password", "`.
	pairBefore  = regexp.MustCompile(`(?:"(?:name|key|id|type)"\s*:\s*|\[\s*)"([^"]+)"\s*,\s*(?:"value"\s*:\s*)?"$`)
	inputBefore = regexp.MustCompile(`(?i)<(?:input|meta)\b([^<>]*)\b(?:value|content)=["']?$`)
	attribute   = regexp.MustCompile(`(?i)\b(?:type|name|id)=["']?([^"'\s>]+)`)
	userBefore  = regexp.MustCompile(`://[^/:@\s]*:$`)
	valueEnd    = regexp.MustCompile(`^($|["'&;,<>)}\]#@\r\n]|\s+[\w-]+[=:])`)
)

// appliesAt reports whether text[start:end], which spells the secret, is the secret.
func (e *entry) appliesAt(text []byte, start, end int, p place) bool {
	if e.reach == everywhere {
		return p.scope != inCode || e.typed || e.sent || e.random || !isProse(e.Value)
	}
	if p.scope == inCode && (e.typed || isProse(e.Value)) {
		return false
	}
	if end < len(text) && isAlnum(rune(text[end])) {
		return false
	}
	before := unescaped(text[max(0, start-contextBytes):start])
	if before != "" && isAlnum(rune(before[len(before)-1])) {
		return false
	}
	if e.reach == asWord && p.scope != inCode {
		return true
	}
	after := unescaped(text[end:min(len(text), end+contextBytes/4)])
	return valueEnd.MatchString(after) && e.namedBy(before, after, p)
}

func (e *entry) namedBy(before, after string, p place) bool {
	if tag := inputBefore.FindStringSubmatch(before); tag != nil {
		rest, _, _ := strings.Cut(after, ">")
		return slices.ContainsFunc(attribute.FindAllStringSubmatch(tag[1]+rest, -1), func(m []string) bool { return e.carriedBy(m[1]) })
	}
	if before == "" || !strings.Contains(strings.TrimSpace(before), " ") && strings.HasSuffix(before, " ") {
		if after == "" && p.name != "" && e.carriedBy(p.name) {
			return true
		}
	}
	isBasicAuth := p.base64Depth > 0 && strings.HasSuffix(before, ":") && after == ""
	if isBasicAuth || userBefore.MatchString(before) && strings.HasPrefix(after, "@") {
		return true
	}
	field := pairBefore.FindStringSubmatch(before)
	if field == nil {
		field = fieldBefore.FindStringSubmatch(before)
	}
	if field == nil {
		return false
	}
	// In a page, `<label for=password>password<` and `{password: "password"}` are its code.
	if p.scope == inMarkup && (strings.EqualFold(field[1], e.Value) || strings.HasSuffix(before, ">")) {
		return false
	}
	return e.carriedBy(field[1])
}

func (e *entry) carriedBy(name string) bool {
	return slices.Contains(e.names, strings.ToLower(name)) || e.Kind == KindPassword && meaningOf(name).kind == KindPassword
}
