package model

import (
	"slices"
	"time"
)

// Role is what a token may do. Each role includes those before it, but read does not include record.
type Role string

// The roles, from least to most.
const (
	// RoleRecord is the Chrome extension's: it makes drafts from recordings, and saves its own.
	RoleRecord Role = "record"
	RoleRead   Role = "read"
	RoleRun    Role = "run"
	RoleAdmin  Role = "admin"
)

var roles = []Role{RoleRecord, RoleRead, RoleRun, RoleAdmin}

// Valid reports whether r is one of the roles.
func (r Role) Valid() bool { return slices.Contains(roles, r) }

// Includes reports whether r may do what takes the role needed. An unknown role takes an admin.
func (r Role) Includes(needed Role) bool {
	if r == RoleRead && needed == RoleRecord {
		return false
	}
	return r == RoleAdmin || needed.Valid() && slices.Index(roles, r) >= slices.Index(roles, needed)
}

// TokenRequest asks for a named token.
type TokenRequest struct {
	// Name is up to 63 lower-case letters, digits, dots and hyphens.
	Name string `json:"name"`
	Role Role   `json:"role"`
	// ExpiresIn is a duration such as 90d. Without one the token lasts until it is revoked.
	ExpiresIn string `json:"expires_in,omitempty"`
}

// Token is a named token.
type Token struct {
	Name      string    `json:"name"`
	Role      Role      `json:"role"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Secret is what a caller sends. It is told once, when the token is made.
	Secret string `json:"secret,omitempty"`
}

// TokenList is the named tokens, by name.
type TokenList struct {
	Tokens []Token `json:"tokens"`
}
