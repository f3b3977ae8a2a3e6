package card

import (
	"fmt"
	"regexp"
	"slices"
)

// Realm is what one document or worker read from its clocks and drew at random
// in the capture. A replay hands it the same.
type Realm struct {
	// Key is the realm's address and its place among the frames. Realms of one key follow each other.
	Key    string  `json:"key"`
	BornMS float64 `json:"born_ms"`
	// UntilMS is when the next document took the tab, if one did.
	UntilMS float64 `json:"until_ms,omitempty"`
	// TimeOrigin is the realm's performance.timeOrigin.
	TimeOrigin float64 `json:"time_origin"`
	Tracks     []Track `json:"tracks,omitempty"`
}

// TrackKind is what a place in the code asked for.
type TrackKind string

// The kinds of track.
const (
	// TrackDate holds Readings of Date, Intl and Temporal, in ms since the card's start.
	TrackDate TrackKind = "date"
	// TrackElapsed holds Readings of performance.now.
	TrackElapsed TrackKind = "elapsed"
	// TrackTimer holds Readings of when setTimeout was called, in ms since the card's start. Only a Timeline uses them.
	TrackTimer TrackKind = "timer"
	// TrackRandom holds the Seed for Math.random, TrackUUID that for randomUUID, and TrackBytes that for the rest of crypto.
	TrackRandom TrackKind = "random"
	TrackUUID   TrackKind = "uuid"
	TrackBytes  TrackKind = "bytes"
	// TrackPublicKey, TrackSignature and TrackCiphertext hold the Results of work with a pair of keys.
	TrackPublicKey  TrackKind = "public_key"
	TrackSignature  TrackKind = "signature"
	TrackCiphertext TrackKind = "ciphertext"
	// TrackBlobURL holds the Results of URL.createObjectURL. An empty one is not repeated.
	TrackBlobURL TrackKind = "blob_url"
)

// Track is all that one place in the page's code was handed, in order.
type Track struct {
	Kind TrackKind `json:"kind"`
	Site Site      `json:"site"`
	// Seed is 32 hex digits. It is empty when a secret may have come from the track.
	Seed     string    `json:"seed,omitempty"`
	Readings []Reading `json:"readings,omitempty"`
	Results  []string  `json:"results,omitempty"`
}

// Site holds three hashes of a call stack, from the most telling to the most lasting.
type Site struct {
	// Stack covers the positions of six calls, Near those of three, and Names the names of two functions.
	Stack uint32 `json:"stack"`
	Near  uint32 `json:"near"`
	Names uint32 `json:"names"`
}

// Reading is one reading of a clock.
type Reading struct {
	MS float64 `json:"ms"`
	// Weight is 1 when the same task sent text, and 2 when it sent, signed or packed bytes.
	// When a replay asks in another order, the heavier reading keeps its value.
	Weight int `json:"weight,omitempty"`
}

var seedForm = regexp.MustCompile(`^([0-9a-f]{32})?$`)

func (c *Card) checkRealms() *Error {
	for i, realm := range c.Realms {
		for n, track := range realm.Tracks {
			place := func(field string) string { return fmt.Sprintf("realms[%d].tracks[%d].%s", i, n, field) }
			if !seedForm.MatchString(track.Seed) {
				return invalid(place("seed"), recapture, "is not 32 hex digits")
			}
			if slices.ContainsFunc(track.Readings, func(r Reading) bool { return r.Weight < 0 || r.Weight > 2 }) {
				return invalid(place("readings"), recapture, "a weight is not 0, 1 or 2")
			}
		}
	}
	return nil
}
