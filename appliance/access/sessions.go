package access

import "time"

// session is what a browser's cookie holds, sealed.
type session struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

// SealSession wraps a token so that only this appliance can unwrap it, and only until a time.
func (t *Tokens) SealSession(token string, until time.Time) ([]byte, error) {
	return t.vault.Seal("session", session{Token: token, ExpiresAt: until})
}

// SessionToken unwraps what [Tokens.SealSession] made. It is empty for anything else.
func (t *Tokens) SessionToken(sealed []byte) string {
	var s session
	if err := t.vault.Open("session", sealed, &s); err != nil || time.Now().After(s.ExpiresAt) {
		return ""
	}
	return s.Token
}
