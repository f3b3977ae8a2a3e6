package redact

import (
	"cmp"
	"net/http"
	"net/url"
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
	// cursors holds pagination tokens, which may come back under a name such as "token".
	cursors map[string]bool
	minted  []string
	// sentAs lists the fields in which the page sent each short value.
	sentAs map[string][]string
	kinds  map[string]string
}

// origin is where a text came from.
type origin struct {
	// sent is set for what the page sent; a server's "password" is often only a label.
	sent bool
	// parent is the name of the field around this one.
	parent string
	depth  int
}

func newFinder(rules Rules) (*finder, error) {
	compiled, err := compileRules(rules)
	f := &finder{
		rules: compiled, byValue: map[string]*entry{}, ordinary: map[string]bool{},
		cursors: map[string]bool{}, sentAs: map[string][]string{}, kinds: map[string]string{},
	}
	for _, value := range rules.KeepValues {
		f.ordinary[value] = true
	}
	return f, err
}

// add notes a secret. It returns nil when the value is to be kept.
func (f *finder) add(kind, name, value string) *entry {
	if f.ordinary[value] {
		return nil
	}
	if signature, ok := jwtSignature(value); ok && kind != KindPassword {
		kind, value = KindJWT, strings.TrimRight(signature, "=")
	}
	if value == "" || !utf8.ValidString(value) || f.ordinary[value] || slices.Contains(f.rules.KeepKinds, kind) {
		return nil
	}
	e := f.byValue[value]
	if e == nil {
		e = &entry{Secret: Secret{Kind: kind, Name: name, Value: strings.Clone(value)}, reach: reachOf(value)}
		f.byValue[e.Value], f.entries = e, append(f.entries, e)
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

func (f *finder) kindOf(name string) string {
	kind, ok := f.kinds[name]
	if !ok {
		if kind = kindOfName(name); kind == "" && hasWord(name, pagingWords) {
			kind = "cursor"
		}
		f.kinds[name] = kind
	}
	return kind
}

// field judges one named value, and looks inside it.
func (f *finder) field(name, value string, o origin) {
	if value == "" {
		return
	}
	if f.rules.keeps(name) {
		f.keep(value)
		return
	}
	if o.sent && len(value) < 16 && !slices.Contains(f.sentAs[value], name) {
		f.sentAs[value] = append(f.sentAs[value], name)
	}
	kind := f.kindOf(name)
	switch {
	case f.rules.adds(name):
		f.add(KindCustom, name, value)
	case kind == "cursor", kind == KindToken && f.kindOf(o.parent) == "cursor":
		f.cursors[value] = true
	case kind == KindPassword:
		if o.sent && len(value) > 1 && !isBlank(value) || isOpaque(value) {
			f.add(kind, name, value)
			return
		}
	case kind != "" && f.authorization(name, value):
	case kind != "" && f.holdsSecretsInside(name, value, o):
		return
	case kind != "" && holdsToken(kind, name, value, o):
		f.add(kind, name, value)
	case (name == "access" || name == "refresh") && len(value) >= 20 && isOpaque(value):
		f.add(KindOAuth, name, value)
	case kind == "" && holdsNestedToken(f.kindOf(o.parent), name, value):
		f.add(f.kindOf(o.parent), o.parent, value)
	}
	f.text(name, value, o)
}

func holdsToken(kind, name, value string, o origin) bool {
	if strings.EqualFold(strings.Join(words(name), ""), strings.Join(words(value), "")) && !strings.ContainsFunc(value, isDigit) {
		return false
	}
	if kind == KindToken {
		return isOpaque(value) || o.sent && isTokenLike(value)
	}
	return isTokenLike(value) || len(value) >= 6 && isOpaque(value+value)
}

// holdsNestedToken finds {"token": {"value": "…"}}.
func holdsNestedToken(parentKind, name, value string) bool {
	return parentKind != "" && parentKind != "cursor" && (name == "value" || name == "key") && isOpaque(value)
}

// holdsSecretsInside is true of a JSON value, in base64 or not, with secrets
// of its own. The page parses such a value, so the rest of it must stay.
func (f *finder) holdsSecretsInside(name, value string, o origin) bool {
	inner, ok := embeddedJSON(value)
	if !ok {
		return false
	}
	probe, _ := newFinder(f.rules.Rules)
	probe.text(name, inner, o)
	if len(probe.entries) > 0 || inner == value {
		f.text(name, inner, o)
		return true
	}
	if !loginCookie.MatchString(name) && f.kindOf(name) == "" {
		return false
	}
	// A token of the app's own making is proved by its random parts.
	hasProof := false
	for _, m := range longJSONValue.FindAllStringSubmatch(inner, -1) {
		if part := unquoted(m[1]); isOpaque(part) {
			f.add(cmp.Or(kindOfName(name), KindCookie), name, part)
			hasProof = true
		}
	}
	return hasProof
}

var longJSONValue = regexp.MustCompile(`:\s*("(?:[^"\\]|\\.){16,}")`)

var (
	authScheme = regexp.MustCompile(`^(?i)(bearer|basic|token|jwt|apikey|api-key|key|oauth|dpop|negotiate|ntlm|digest|hawk|signature|aws4-\S+) +(\S.*)$`)
	authProof  = regexp.MustCompile(`(?i)(?:response|signature|token|mac)="?([^",\s]{8,})`)
)

// authorization finds the secret in a value such as "Bearer …".
func (f *finder) authorization(name, value string) bool {
	m := authScheme.FindStringSubmatch(value)
	if m == nil {
		return false
	}
	isHeader := strings.HasSuffix(strings.ToLower(name), "authorization")
	if decoded, ok := decodeBase64(m[2]); ok && strings.EqualFold(m[1], "basic") {
		if user, password, ok := strings.Cut(fromLatin1(decoded), ":"); ok {
			f.userAndPassword(name, user, password)
			return true
		}
	}
	if proofs := authProof.FindAllStringSubmatch(m[2], -1); proofs != nil {
		for _, proof := range proofs {
			f.add(KindAuth, name, percentDecoded(proof[1]))
		}
	} else if isOpaque(m[2]) || isHeader && !isBlank(m[2]) && !strings.Contains(m[2], " ") {
		f.add(KindAuth, name, m[2])
	}
	return true
}

func (f *finder) userAndPassword(name, user, password string) {
	switch {
	case !isBlank(password):
		f.add(KindPassword, name, password)
	case isTokenLike(user): // many APIs take a key as the user's name
		f.add(KindAPIKey, name, user)
	}
}

func (f *finder) headers(header http.Header, o origin) {
	for _, name := range sortedKeys(header) {
		for _, value := range header[name] {
			f.header(name, value, o)
		}
	}
}

func (f *finder) header(name, value string, o origin) {
	switch lower := strings.ToLower(name); {
	case f.rules.keeps(name) || f.rules.adds(name):
		f.field(name, value, o)
	case lower == "cookie":
		for pair := range strings.SplitSeq(value, ";") {
			cookieName, cookieValue, _ := strings.Cut(strings.TrimSpace(pair), "=")
			f.cookie(cookieName, cookieValue, false)
		}
	case lower == "set-cookie":
		pair, attributes, _ := strings.Cut(value, ";")
		cookieName, cookieValue, _ := strings.Cut(strings.TrimSpace(pair), "=")
		f.cookie(cookieName, cookieValue, strings.Contains(strings.ToLower(attributes), "httponly"))
	case lower == "authorization" || lower == "proxy-authorization":
		if token := value[strings.LastIndexByte(value, ' ')+1:]; !f.authorization(name, value) && isTokenLike(token) {
			f.add(KindAuth, name, token)
		}
	case lower == "sec-websocket-protocol":
		for protocol := range strings.SplitSeq(value, ",") {
			if protocol = strings.TrimSpace(protocol); len(protocol) >= 20 && isOpaque(protocol) && !protocolName.MatchString(protocol) {
				f.add(KindToken, name, protocol)
			}
		}
	default:
		f.field(name, value, o)
	}
}

var protocolName = regexp.MustCompile(`^(v?\d{1,2}|[a-z]{1,14}\d?)([.+_-](v?\d{1,2}|[a-z]{1,14}\d?))+$`)

func (f *finder) cookie(name, value string, httpOnly bool) {
	value = percentDecoded(strings.Trim(value, `"`))
	switch {
	case f.rules.keeps(name) || f.rules.adds(name):
		f.field(name, value, origin{})
	case !httpOnly && f.holdsSecretsInside(name, value, origin{}):
	case f.kindOf(name) == KindPassword:
		f.field(name, value, origin{sent: true})
	case f.authorization(name, value):
	case isLoginCookie(name, value, httpOnly):
		kind := KindCookie
		if f.kindOf(name) == KindCSRF {
			kind = KindCSRF
		}
		f.add(kind, name, value)
	default:
		f.text(name, value, origin{})
	}
}

func percentDecoded(value string) string {
	if decoded, err := url.PathUnescape(value); err == nil && utf8.ValidString(decoded) {
		return decoded
	}
	return value
}

func fromLatin1(data []byte) string {
	var text strings.Builder
	for at := 0; at < len(data); {
		r := literal(data, at)
		text.WriteRune(r.char)
		at = r.end
	}
	return text.String()
}
