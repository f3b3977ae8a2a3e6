package readings

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Secrets is what redaction found in a card.
type Secrets struct {
	// All holds every secret, and Made those that the page made itself.
	All, Made []string
	// Replace puts stand-ins in place of all secrets in a text.
	Replace func(string) string
}

// Withhold takes from c's realms whatever would let its holder work out a secret.
// A replay then draws other numbers there, and the matcher recognises them.
// When it cannot tell which draws a secret came from, it takes every seed.
func (l *Log) Withhold(c *card.Card, secrets Secrets) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// The key that a secret was encrypted with may be any draw.
	all := l.bytes > maxText || slices.ContainsFunc(l.encrypted, func(text string) bool { return secrets.Replace(text) != text })
	seeds := map[string]bool{}
	for _, secret := range slices.Concat(secrets.Made, secrets.All) {
		all = all || !l.explain(secret, seeds) && slices.Contains(secrets.Made, secret)
	}
	for _, realm := range c.Realms {
		for i := range realm.Tracks {
			t := &realm.Tracks[i]
			if all || seeds[t.Seed] {
				t.Seed = ""
			}
			if t.Kind != card.TrackPublicKey && (all || slices.ContainsFunc(t.Results, secrets.spelled)) {
				t.Results = nil
			}
		}
	}
}

// explain adds the seeds that parts of secret were drawn from, and reports whether those parts are all of it.
func (l *Log) explain(secret string, seeds map[string]bool) bool {
	// What is left over, such as "sk_", must be too short to be a draw of its own.
	const longestPrefix = 5
	rest := secret
	for _, r := range l.realms {
		for _, t := range r.tracks {
			if t.Seed == "" {
				continue
			}
			for _, part := range t.drawn.Drew(secret) {
				seeds[t.Seed], rest = true, strings.ReplaceAll(rest, part, "")
			}
		}
	}
	return len(rest) <= longestPrefix && rest != secret
}

// spelled reports whether bytes, given in base64, are a secret in a usual spelling.
func (s Secrets) spelled(result string) bool {
	data, _ := base64.StdEncoding.DecodeString(result) // What is not base64 is still tried as it stands.
	text := strings.Join([]string{result, base64.RawURLEncoding.EncodeToString(data), hex.EncodeToString(data)}, " ")
	return s.Replace(text) != text
}
