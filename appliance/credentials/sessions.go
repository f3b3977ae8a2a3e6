package credentials

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
)

// A server that signs or encrypts its sessions refuses their stand-ins. So the real
// values stay here, like a profile, and only the app's sealed server is ever given them.
// A record maps each stand-in to its secret.
func (k *Keeper) sessions() secrets[map[string]string] {
	return secrets[map[string]string]{"session", cardstore.Records[sealedSecret](k.store, "server-sessions"), k.vault}
}

// KeepSession keeps the secrets of a redacted card that its server will check for itself.
func (k *Keeper) KeepSession(ctx context.Context, c *card.Card, signed []redact.Secret) error {
	if len(signed) == 0 {
		return nil
	}
	// Listing deletes what has expired.
	if _, err := k.sessions().list(ctx); err != nil {
		return err
	}
	values, err := k.Session(ctx, c)
	if err != nil {
		return err
	}
	for _, secret := range signed {
		values[secret.StandIn] = secret.Value
	}
	_, err = k.sessions().put(ctx, sessionName(c), values, secretLife)
	return err
}

// Session maps a card's stand-ins to the secrets that were kept for its server. It is empty on another appliance.
func (k *Keeper) Session(ctx context.Context, c *card.Card) (map[string]string, error) {
	values, err := k.sessions().get(ctx, sessionName(c))
	if errors.Is(err, cardstore.ErrNotFound) {
		return map[string]string{}, nil
	}
	if err == nil {
		_, err = k.sessions().put(ctx, sessionName(c), values, secretLife)
	}
	return values, err
}

// sessionName is shared by a card's revisions, and by the cards that experiments make of it.
func sessionName(c *card.Card) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(c.Seed))) }
