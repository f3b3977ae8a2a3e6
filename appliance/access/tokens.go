// Package access decides who may use the appliance: its named tokens, and the sessions of
// browsers.
package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/audit"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/vault"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

// Tokens are the named tokens of every node that shares a store.
type Tokens struct {
	store *cardstore.Store
	vault *vault.Vault
	audit *audit.Log
}

func New(store *cardstore.Store, vault *vault.Vault, audit *audit.Log) *Tokens {
	return &Tokens{store: store, vault: vault, audit: audit}
}

// AdminName is the name of the token that a server is started with.
const AdminName = "admin"

// A secret is tokenPrefix, the token's name, an underscore and 130 random bits.
const tokenPrefix = "rbx_"

var tokenName = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{0,62}$`)

// ErrUnknownToken is a secret that is wrong, revoked or expired.
var ErrUnknownToken = errors.New("unknown token")

type tokenRecord struct {
	model.Token
	// Hash is the SHA-256 of the secret, which is too random to be guessed from it.
	Hash string `json:"hash"`
}

func (t *Tokens) records() cardstore.Collection[tokenRecord] {
	return cardstore.Records[tokenRecord](t.store, "tokens")
}

func hashOfSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Create makes a named token. Only its answer holds the secret.
func (t *Tokens) Create(ctx context.Context, req model.TokenRequest) (model.Token, error) {
	switch {
	case !tokenName.MatchString(req.Name):
		return model.Token{}, fault.Invalidf(model.CodeBadRequest, "%.80q cannot name a token; use up to 63 lower-case letters, digits, dots and hyphens", req.Name)
	case req.Name == AdminName:
		return model.Token{}, fault.Invalidf(model.CodeBadRequest, "%q is the name of the server's own token; choose another", req.Name)
	case !req.Role.Valid():
		return model.Token{}, fault.Invalidf(model.CodeBadRequest, "there is no role %.40q; give read, run, admin or record", req.Role)
	}
	token := model.Token{Name: req.Name, Role: req.Role, CreatedAt: time.Now().UTC(), CreatedBy: audit.CallerOf(ctx).Name}
	if req.ExpiresIn != "" {
		life, err := model.ParseDuration(req.ExpiresIn)
		if err != nil || life == 0 {
			return model.Token{}, fault.Invalidf(model.CodeBadRequest, "a token cannot last %.40q; give a duration such as 90d, or none", req.ExpiresIn)
		}
		token.ExpiresAt = token.CreatedAt.Add(life)
	}
	secret := tokenPrefix + req.Name + "_" + strings.ToLower(rand.Text())
	err := t.records().Create(ctx, req.Name, tokenRecord{Token: token, Hash: hashOfSecret(secret)})
	if errors.Is(err, cardstore.ErrExists) {
		return model.Token{}, fault.New(fault.Conflict, model.CodeTokenExists, "there is a token named %q already; revoke it, or choose another name", req.Name)
	} else if err != nil {
		return model.Token{}, err
	}
	t.audit.Record(ctx, "token.create", "name", token.Name, "role", string(token.Role))
	token.Secret = secret
	return token, nil
}

// List lists the named tokens, without their secrets.
func (t *Tokens) List(ctx context.Context) (model.TokenList, error) {
	records, err := t.records().List(ctx, "")
	return model.TokenList{Tokens: lists.Map(records, func(r cardstore.Record[tokenRecord]) model.Token { return r.Value.Token })}, err
}

// Revoke ends a token on every node that shares the store.
func (t *Tokens) Revoke(ctx context.Context, name string) error {
	if _, err := t.records().Get(ctx, name); err != nil && !errors.Is(err, cardstore.ErrDamaged) {
		return fault.OrNotFound(err, model.CodeTokenNotFound, "no token is named %.80q; `reprobox token list` names them", name)
	}
	if err := t.records().Delete(ctx, name); err != nil {
		return err
	}
	t.audit.Record(ctx, "token.revoke", "name", name)
	return nil
}

// Identify returns the named token that a secret belongs to, or [ErrUnknownToken].
// It asks the store each time, so that a revocation holds at once.
func (t *Tokens) Identify(ctx context.Context, secret string) (model.Token, error) {
	rest, ours := strings.CutPrefix(secret, tokenPrefix)
	name, _, _ := strings.Cut(rest, "_")
	if !ours || !tokenName.MatchString(name) {
		return model.Token{}, ErrUnknownToken
	}
	record, err := t.records().Get(ctx, name)
	if err != nil && !errors.Is(err, cardstore.ErrNotFound) {
		return model.Token{}, err
	}
	if record.expired() || subtle.ConstantTimeCompare([]byte(record.Hash), []byte(hashOfSecret(secret))) != 1 {
		return model.Token{}, ErrUnknownToken
	}
	return record.Token, nil
}

// AdminToken returns the token that is kept in a data folder, and makes one if there is none.
func AdminToken(home string) (token, path string, made bool, err error) {
	path = filepath.Join(home, "token")
	token, made, err = vault.KeepSecret(path)
	return token, path, made, err
}

// Watch returns a function that gives [ErrUnknownToken] once the named token is revoked or
// has expired, also if another has taken its name.
func (t *Tokens) Watch(ctx context.Context, name string) (func(context.Context) error, error) {
	if name == AdminName || name == "" {
		return func(context.Context) error { return nil }, nil
	}
	watched, err := t.records().Get(ctx, name)
	return func(ctx context.Context) error {
		record, err := t.records().Get(ctx, name)
		if errors.Is(err, cardstore.ErrNotFound) || err == nil && (record.Hash != watched.Hash || record.expired()) {
			return ErrUnknownToken
		}
		return err
	}, err
}

func (r tokenRecord) expired() bool { return !r.ExpiresAt.IsZero() && time.Now().After(r.ExpiresAt) }
