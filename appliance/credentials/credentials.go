// Package credentials keeps what signs a capture in: texts for fill steps, and browser
// profiles.
package credentials

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/vault"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Keeper stores credentials and profiles, encrypted.
type Keeper struct {
	store *cardstore.Store
	vault *vault.Vault
}

func New(store *cardstore.Store, vault *vault.Vault) *Keeper {
	return &Keeper{store: store, vault: vault}
}

const secretLife = 7 * 24 * time.Hour

var secretName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)

// secrets is one kind of named, encrypted record that expires.
type secrets[T any] struct {
	noun    string
	records cardstore.Collection[sealedSecret]
	vault   *vault.Vault
}

type sealedSecret struct {
	model.SecretStatus
	Sealed []byte `json:"sealed"`
}

func (k *Keeper) credentials() secrets[string] {
	return secrets[string]{"credential", cardstore.Records[sealedSecret](k.store, "credentials"), k.vault}
}

func (k *Keeper) profiles() secrets[card.State] {
	return secrets[card.State]{"profile", cardstore.Records[sealedSecret](k.store, "profiles"), k.vault}
}

func (s secrets[T]) checkName(name string) error {
	if !secretName.MatchString(name) {
		return fault.Invalidf(model.CodeBadRequest, "%.80q cannot name a %s; use up to 64 letters, digits, dots, - and _", name, s.noun)
	}
	return nil
}

func (s secrets[T]) put(ctx context.Context, name string, value T, life time.Duration) (model.SecretStatus, error) {
	now := time.Now().UTC()
	record := sealedSecret{SecretStatus: model.SecretStatus{Name: name, UpdatedAt: now, ExpiresAt: now.Add(life)}}
	err := s.checkName(name)
	if err == nil {
		record.Sealed, err = s.vault.Seal(s.noun+" "+name, value)
	}
	if err == nil {
		err = s.records.Put(ctx, name, record)
	}
	return record.SecretStatus, err
}

// get returns cardstore.ErrNotFound also for a secret that has expired.
func (s secrets[T]) get(ctx context.Context, name string) (value T, err error) {
	record, err := s.records.Get(ctx, name)
	if err != nil {
		return value, err
	}
	if time.Now().After(record.ExpiresAt) {
		return value, errors.Join(cardstore.ErrNotFound, s.records.Delete(ctx, name))
	}
	if err = s.vault.Open(s.noun+" "+name, record.Sealed, &value); errors.Is(err, vault.ErrWrongKey) {
		err = fault.Invalidf(model.CodeSecretNeeded, "the %s %q cannot be read: %v; delete it and make it again, or restore REPROBOX_SECRET_KEY", s.noun, name, err)
	}
	return value, err
}

// list also deletes what has expired.
func (s secrets[T]) list(ctx context.Context) (model.SecretList, error) {
	list := model.SecretList{Items: []model.SecretStatus{}}
	records, err := s.records.List(ctx, "")
	for _, record := range records {
		if time.Now().After(record.Value.ExpiresAt) {
			err = errors.Join(err, s.records.Delete(ctx, record.Key))
		} else {
			list.Items = append(list.Items, record.Value.SecretStatus)
		}
	}
	return list, err
}

func (s secrets[T]) delete(ctx context.Context, name string) error {
	if _, err := s.records.Get(ctx, name); errors.Is(err, cardstore.ErrNotFound) {
		return fault.NotFoundf(model.CodeNotFound, "there is no %s %.80q; see `reprobox %s list`", s.noun, name, s.noun)
	}
	return s.records.Delete(ctx, name)
}

// Set stores text for fill steps to name. Nothing ever returns it.
func (k *Keeper) Set(ctx context.Context, name string, req model.CredentialRequest) (model.SecretStatus, error) {
	life := secretLife
	if req.ExpiresIn != "" {
		var err error
		if life, err = model.ParseDuration(req.ExpiresIn); err != nil {
			return model.SecretStatus{}, fault.Invalidf(model.CodeBadRequest, "expires_in: %v", err)
		}
	}
	if req.Value == "" || life == 0 {
		return model.SecretStatus{}, fault.Invalidf(model.CodeBadRequest, "a credential needs a value that is not empty, and an expiry in the future")
	}
	return k.credentials().put(ctx, name, req.Value, life)
}

// List returns the status of every credential.
func (k *Keeper) List(ctx context.Context) (model.SecretList, error) {
	return k.credentials().list(ctx)
}

// Delete deletes a credential.
func (k *Keeper) Delete(ctx context.Context, name string) error {
	return k.credentials().delete(ctx, name)
}

// Profiles returns the status of every browser profile.
func (k *Keeper) Profiles(ctx context.Context) (model.SecretList, error) {
	return k.profiles().list(ctx)
}

// DeleteProfile deletes a browser profile.
func (k *Keeper) DeleteProfile(ctx context.Context, name string) error {
	return k.profiles().delete(ctx, name)
}

// LoadProfile returns nil for a profile's first use.
func (k *Keeper) LoadProfile(ctx context.Context, name string) (*card.State, error) {
	if err := k.profiles().checkName(name); err != nil {
		return nil, err
	}
	state, err := k.profiles().get(ctx, name)
	if errors.Is(err, cardstore.ErrNotFound) {
		return nil, nil
	}
	return &state, err
}

// SaveProfile keeps the cookies and storage of a capture that is not redacted
// yet, with the storage of origins that it did not visit.
func (k *Keeper) SaveProfile(ctx context.Context, name string, c *card.Card) error {
	if name == "" || c.Final == nil {
		return nil
	}
	state := card.State{Cookies: c.Final.Cookies, Origins: slices.Clone(c.Final.Origins)}
	if c.Initial != nil {
		for _, origin := range c.Initial.Origins {
			if !visited(c, origin.Origin) && !slices.ContainsFunc(state.Origins, func(o card.OriginState) bool { return o.Origin == origin.Origin }) {
				state.Origins = append(state.Origins, origin)
			}
		}
	}
	_, err := k.profiles().put(ctx, name, state, secretLife)
	return err
}

func visited(c *card.Card, origin string) bool {
	return slices.ContainsFunc(c.Exchanges, func(e card.Exchange) bool {
		return e.Kind == card.KindDocument && strings.HasPrefix(e.Request.URL, origin+"/")
	})
}
