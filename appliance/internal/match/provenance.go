package match

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/reprobox/reprobox/cardstore/card"
)

// provenance is where the captured page got a secret. It decides what a replay may send in its place.
type provenance int

const (
	// computed is found nowhere in the card: a signature, or a value that the page drew.
	computed provenance = iota
	// given came as data, in a page, from the starting state or from a step. A replay gives the same, or tells of another.
	given
	// inCode stood in a script. A build holds the real secret where the card has the stand-in.
	inCode
)

var (
	blankToken = regexp.MustCompile(`(?i)^(?:(?:bearer|basic|token|jwt)(?:\s+|$))?"?(?:undefined|null|nan|false|true|deleted|\[object \w+\])?"?$`)
	jwtText    = regexp.MustCompile(`^eyJ[\w-]+\.[\w-]+\.([\w-]+)$`)
	plainRun   = regexp.MustCompile(`[A-Za-z0-9]+`)
)

// isBlank knows what a script writes when it has no value.
func isBlank(value string) bool { return blankToken.MatchString(strings.TrimSpace(value)) }

// splitCredential takes "Bearer abc" apart. Of a JWT it keeps the signature,
// since the claims may repeat what the page minted.
func splitCredential(value string) (scheme, secret string) {
	scheme, secret, hasScheme := strings.Cut(value, " ")
	if !hasScheme {
		scheme, secret = "", value
	}
	scheme, secret = strings.ToLower(scheme), strings.TrimSpace(secret)
	if parts := jwtText.FindStringSubmatch(secret); parts != nil {
		return scheme, parts[1]
	}
	if plain, err := base64.StdEncoding.DecodeString(secret); err == nil && scheme == "basic" {
		return scheme, string(plain)
	}
	return scheme, secret
}

// Tell notes text that the page was given by something other than the card, so
// that a token in it may be sent where the capture sent its own.
func (m *Matcher) Tell(text []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(text) <= maxText && !slices.ContainsFunc(m.told, func(old []byte) bool { return bytes.Equal(old, text) }) {
		m.told = append(m.told, text)
	}
}

// standsFor reports whether a value that the capture never sent is this run's form of a recorded secret.
func (m *Matcher) standsFor(recorded, sent string) (bool, error) {
	oldScheme, old := splitCredential(recorded)
	scheme, secret := splitCredential(sent)
	switch {
	case isBlank(sent):
		return false, nil
	case m.ledger.unwitnessed:
		return true, nil // such a browser may bring a login of its own
	case scheme != oldScheme && !m.standIns[recorded]:
		return false, nil
	case secret == old || secret == m.newEcho().Text(old) || m.fromState || m.areRenewals(old, secret):
		return true, nil
	}
	if core := coreOf(secret); len(core) >= shortestCore && slices.ContainsFunc(m.told, func(text []byte) bool { return bytes.Contains(text, core) }) {
		return true, nil
	}
	if strings.ContainsAny(old, " ,") || m.ledger.isRandom(secret) {
		return true, nil // a signed request, or a token that the page draws
	}
	if _, password, ok := strings.Cut(old, ":"); ok && scheme == "basic" {
		old = password
		_, secret, _ = strings.Cut(secret, ":")
	}
	from, err := m.provenanceOf(old)
	isStandIn := m.standIns[old] || !m.secrets.empty() && len(find(old, m.secrets)) > 0
	return from == computed || from == inCode && isStandIn && sameShape(old, secret), err
}

// areRenewals reports whether two stand-ins were found under one name, as a token and its renewal are.
func (m *Matcher) areRenewals(a, b string) bool {
	of := func(standIn string) int {
		return slices.IndexFunc(m.card.Redactions, func(r card.Redaction) bool { return r.StandIn == standIn })
	}
	i, j := of(a), of(b)
	return i >= 0 && j >= 0 && m.card.Redactions[i].Name == m.card.Redactions[j].Name && m.card.Redactions[i].Kind == m.card.Redactions[j].Kind
}

// sameShape compares what a stand-in keeps of its secret.
func sameShape(standIn, secret string) bool {
	shape := func(r rune) rune {
		switch {
		case unicode.IsDigit(r):
			return '0'
		case unicode.IsUpper(r):
			return 'A'
		}
		return 'a'
	}
	return strings.Map(shape, standIn) == strings.Map(shape, secret)
}

// shortestCore is the length below which text turns up by chance.
const shortestCore = 6

// coreOf is the longest part of a secret that no escaping changes.
func coreOf(secret string) []byte {
	var longest string
	for _, run := range plainRun.FindAllString(unescapeQuery(secret), -1) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	if len(longest) < shortestCore {
		return []byte(secret)
	}
	return []byte(longest)
}

// provenanceOf reads the card's bodies, so it is asked only when a credential differs.
func (m *Matcher) provenanceOf(secret string) (provenance, error) {
	core := coreOf(secret)
	if from, known := m.provenances[secret]; known || len(core) < shortestCore {
		return from, nil
	}
	from := computed
	if start, _ := json.Marshal([]any{m.card.URL, m.card.Initial, m.card.Journey}); bytes.Contains(start, core) {
		from = given
	}
	const largestSearched = 32 << 20
	for i := range m.card.Exchanges {
		x := &m.card.Exchanges[i]
		if x.Response == nil {
			continue
		}
		if strings.Contains(fmt.Sprint(x.Response.Header), string(core)) {
			from = max(from, given)
		}
		holder, isText := holders[x.Kind]
		if !isText || holder <= from || x.Response.Body == nil || x.Response.Body.Size > largestSearched {
			continue
		}
		body, err := card.ReadBlob(m.bodies, x.Response.Body)
		if err != nil {
			return from, unreadable(x, err)
		}
		if bytes.Contains(body, core) {
			from = holder
		}
	}
	if m.provenances == nil {
		m.provenances = map[string]provenance{}
	}
	m.provenances[secret] = from
	return from, nil
}

var holders = map[card.Kind]provenance{
	card.KindFetch: given, card.KindXHR: given, card.KindEventSource: given, card.KindDocument: given, card.KindScript: inCode, card.KindServer: given,
}
