package access

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/records"
	"github.com/reprobox/reprobox/cardstore"
)

// Session is a browser that has signed in. Its cookie holds it, sealed.
type Session struct {
	Token string `json:"token"`
	// Key is what the browser must show besides the cookie. A browser sends a
	// cookie to every port of a host, and keeps the key for one origin alone.
	Key       string    `json:"key"`
	ExpiresAt time.Time `json:"expires_at"`
}

// ErrNoSession is a cookie that is forged, has expired or was signed out.
var ErrNoSession = errors.New("the session has ended")

// signOuts holds the expiry of each session that was ended, by the hash of its
// key. A start writes nothing, so that an admin can sign in to a full store.
func (t *Tokens) signOuts() cardstore.Collection[time.Time] {
	return cardstore.Records[time.Time](t.store, "sign-outs")
}

// StartSession returns a session of a token, and the same sealed so that only this appliance can read it.
func (t *Tokens) StartSession(token string, life time.Duration) (Session, []byte, error) {
	s := Session{Token: token, Key: rand.Text(), ExpiresAt: time.Now().Add(life)}
	sealed, err := t.vault.Seal("session", s)
	return s, sealed, err
}

// OpenSession unseals a session that has not ended, or returns [ErrNoSession].
func (t *Tokens) OpenSession(ctx context.Context, sealed []byte) (Session, error) {
	var s Session
	if err := t.vault.Open("session", sealed, &s); err != nil || s.Key == "" {
		return Session{}, ErrNoSession
	}
	return s, t.CheckSession(ctx, s)
}

// CheckSession returns [ErrNoSession] once a session has ended.
func (t *Tokens) CheckSession(ctx context.Context, s Session) error {
	switch _, err := t.signOuts().Get(ctx, hashOfSecret(s.Key)); {
	case err == nil || time.Now().After(s.ExpiresAt):
		return ErrNoSession
	case errors.Is(err, cardstore.ErrNotFound):
		return nil
	default:
		return err
	}
}

// EndSession ends a session on every node that shares the store.
func (t *Tokens) EndSession(ctx context.Context, s Session) error {
	if err := t.signOuts().Put(ctx, hashOfSecret(s.Key), s.ExpiresAt); err != nil {
		return err
	}
	_, _ = records.DeleteWhere(ctx, t.signOuts(), time.Now().After) // Or else the next sign-out does.
	return nil
}

// PicturePass stands for the key in the address of a picture, which a person may copy. It does not give the key away.
func (s Session) PicturePass() string { return hashOfSecret("picture " + s.Key) }

// HasPicturePass reports whether pass is the session's.
func (s Session) HasPicturePass(pass string) bool {
	return subtle.ConstantTimeCompare([]byte(s.PicturePass()), []byte(pass)) == 1
}

// HasKey reports whether key is the session's.
func (s Session) HasKey(key string) bool {
	return subtle.ConstantTimeCompare([]byte(s.Key), []byte(key)) == 1
}
