package redact

import (
	"math"
	"strings"
)

// A doubt lists what the rest of a card may show about a value, so that it is no secret after all.
type doubt uint8

const (
	// unlessID: the app also gives the value as the id of something.
	unlessID doubt = 1 << iota
	// unlessAddressed: it is also a part of an ordinary address.
	unlessAddressed
	// unlessLinked: it is such a part, and has the form of a digest.
	unlessLinked
	// unlessMinted: the page made it from its clock or from random numbers.
	unlessMinted
)

// flow is what is known of where values came from and where they went.
type flow struct {
	// cursors holds pagination tokens, which may come back under a name such as "token".
	cursors map[string]bool
	ids     map[string]bool
	// addressed holds the random parts of ordinary paths.
	addressed map[string]bool
	// granted holds the random values in the answers to a password.
	granted map[string]bool
	minted  map[string]bool
	// signsIn is set once the request that is being searched has shown a password.
	signsIn bool
}

func newFlow() flow {
	return flow{cursors: map[string]bool{}, ids: map[string]bool{}, addressed: map[string]bool{}, granted: map[string]bool{}, minted: map[string]bool{}}
}

// follow notes where a value under an ordinary name was seen. What a sign-in hands
// out and the page then shows in a header is a credential, whatever it is called.
func (f *finder) follow(name, value string, o origin) {
	if e := f.byValue[value]; e != nil && e.Kind == KindPassword && o.sent {
		f.signsIn = true
	}
	const shortestID, longestSignature = 8, 1024
	if len(value) < shortestID || len(value) > longestSignature || o.code {
		return
	}
	switch last := lastWord(name); {
	case idWords[last]:
		f.ids[value] = true
	case dataWords[last], len(value) < 16:
	case o.sent && signatureWords[last] && isOpaque(value):
		f.signature(KindToken, name, value)
	case o.signedIn && isOpaque(value):
		f.granted[value] = true
	case o.sent && o.header && f.granted[value]:
		f.suspect(KindToken, name, value, unlessID)
	}
}

// signature notes a proof that was computed from a key. With stand-ins in the key
// or in the message the page computes another, and a stand-in matches that too.
func (f *finder) signature(kind, name, value string) {
	if e := f.add(kind, name, value); e != nil {
		e.computed = true
	}
}

// isOrdinary reports whether the card as a whole shows that a value is no secret.
func (f *finder) isOrdinary(e *entry) bool {
	if e.typed || e.Kind == KindCustom {
		return false
	}
	return f.ordinary[e.Value] || e.Kind == KindToken && f.cursors[e.Value] ||
		e.doubt&unlessID != 0 && f.ids[e.Value] ||
		f.addressed[e.Value] && (e.doubt&unlessAddressed != 0 || e.doubt&unlessLinked != 0 && hexShape.MatchString(e.Value)) ||
		e.doubt&unlessMinted != 0 && f.isMinted(e.Value)
}

// isMinted reports whether the page made the value itself, but for a short label around it.
func (f *flow) isMinted(value string) bool {
	const shortestPart, longestLabel = 6, 8
	rest := value
	for part := range f.minted {
		if len(part) >= shortestPart {
			rest = strings.ReplaceAll(rest, part, "")
		}
	}
	return f.minted[value] || rest != value && countFunc(rest, isAlnum) <= longestLabel
}

// A sighting is a moment at which a secret was in the page's hands.
type sighting struct {
	ms float64
	// given is set for what the page got from a server, a person or its storage.
	given bool
}

var (
	beforeThePage = sighting{ms: math.Inf(-1), given: true}
	afterThePage  = sighting{ms: math.MaxFloat64}
	neverSeen     = sighting{ms: math.Inf(1), given: true}
)

// isDrawn reports whether a secret came from the page itself, and so perhaps from its random numbers.
func (e *entry) isDrawn() bool {
	return !e.first.given && !e.typed && !e.computed && e.doubt&unlessMinted == 0 && e.Kind != KindJWT && e.Kind != KindCard
}
