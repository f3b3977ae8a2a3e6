package redact

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

// addOtherForms covers what a page makes of a secret beyond escapes and base64.
// It notes in derived the stand-in of each form that may be found as a secret of its own.
func (r *Replacer) addOtherForms(e *entry, derived map[string]string) {
	add := func(form func(string) string, as *entry) {
		if from, to := form(e.Value), form(e.StandIn); from != e.Value {
			derived[from] = to
			r.index.add(from, to, as)
		}
	}
	switch e.Kind {
	case KindPassword:
		add(func(text string) string { sum := sha256.Sum256([]byte(text)); return hex.EncodeToString(sum[:]) }, e.derived())
	case KindOAuth:
		add(halfDigest, e.derived())
	}
	if e.reach == whereNamed {
		return
	}
	add(func(text string) string { return strings.Join(strings.Split(text, ""), "\x00") }, e)
	if e.reach == asWord {
		return
	}
	add(func(text string) string { return hex.EncodeToString([]byte(text)) }, e)
	add(func(text string) string { return strings.ToUpper(hex.EncodeToString([]byte(text))) }, e)
	if len(e.StandIn) != len(e.Value) {
		return
	}
	// The lines of a key are indented, and joined in many ways.
	if from, to := strings.Split(e.Value, "\n"), strings.Split(e.StandIn, "\n"); len(from) > 1 && len(from) == len(to) {
		for i := range from {
			if len(from[i]) >= 8 {
				r.index.add(from[i], to[i], e)
			}
		}
	}
	if compact := ungrouped(e.Value); e.Kind == KindCard || e.random && len(compact) >= 16 && len(compact) <= 64 && base32Shape.MatchString(compact) {
		for _, gap := range []string{"", " ", "-"} {
			for _, toCase := range []func(string) string{strings.ToUpper, strings.ToLower} {
				add(func(text string) string { return toCase(inGroups(ungrouped(text), gap)) }, e)
			}
		}
	}
}

var base32Shape = regexp.MustCompile(`^([A-Z2-7 -]{16,}|[a-z2-7 -]{16,})=*$`)

// inGroups writes a key in groups of four, and a card number of 15 digits as its card does.
func inGroups(text, gap string) string {
	if len(text) == 15 {
		return text[:4] + gap + text[4:10] + gap + text[10:]
	}
	var groups []string
	for group := range slices.Chunk([]byte(text), 4) {
		groups = append(groups, string(group))
	}
	return strings.Join(groups, gap)
}
