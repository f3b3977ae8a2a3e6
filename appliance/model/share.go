package model

import (
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// ShareRequest asks for a link to one revision of a card.
type ShareRequest struct {
	// ExpiresIn is a duration such as 90m or 1d: 7d when absent, 30d at most.
	ExpiresIn string `json:"expires_in,omitempty"`
	// Run is a run of that card for the link's page to show.
	Run string `json:"run,omitempty"`
	// Label tells the link from the card's others, such as by whom it is for. Its holder does not see it.
	Label string `json:"label,omitempty"`
}

// Share is a link to one revision of a card.
type Share struct {
	// ID names the link to its owner. It does not open it.
	ID string `json:"id"`
	// URL is told once, when the link is made: the appliance keeps only a hash of it.
	URL       string    `json:"url,omitempty"`
	Card      string    `json:"card"`
	Name      string    `json:"name"`
	Run       string    `json:"run,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	Label     string    `json:"label,omitempty"`
	// CreatedBy is the name of the token that made the link.
	CreatedBy string `json:"created_by,omitempty"`
	// LastUsedAt is right to a minute. A link that nobody has opened has none.
	LastUsedAt time.Time `json:"last_used_at,omitzero"`
	// LocalOnly comes with URL, when that is on the loopback and so opens on no other machine.
	LocalOnly bool `json:"local_only,omitempty"`
}

// HashLinkToken returns the hash under which a link's token is stored, and the link's id, which is its start.
func HashLinkToken(token string) (hash, id string) {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:]), hex.EncodeToString(sum[:8])
}

// ShareList holds the links that still work, newest first.
type ShareList struct {
	Shares []Share `json:"shares"`
}

// SignInRequest asks for a link that signs a browser in with the caller's token.
type SignInRequest struct {
	// Next is the path of the page to show then; the library when absent.
	Next string `json:"next,omitempty"`
}

// SignIn is a link that signs one browser in, once.
type SignIn struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}
