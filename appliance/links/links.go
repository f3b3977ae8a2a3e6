// Package links stores the links to cards. Package share gives them their meaning.
package links

import (
	"context"
	"errors"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/records"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

// Record is all that is stored of a link.
type Record struct {
	model.Share
	// TokenHash is the SHA-256 of the link's token, in hex.
	TokenHash string `json:"token_hash"`
}

// Records holds the links by their ids.
type Records struct {
	cardstore.Collection[Record]
	// Uses holds when each link was last opened.
	Uses  cardstore.Collection[time.Time]
	store *cardstore.Store
}

func New(store *cardstore.Store) *Records {
	return &Records{Collection: cardstore.Records[Record](store, "links"), Uses: cardstore.Records[time.Time](store, "link-uses"), store: store}
}

// Dead lists the links that have expired, or lost their card.
func (r *Records) Dead(ctx context.Context) (ids []string, err error) {
	links, err := r.List(ctx, "")
	for _, link := range links {
		_, err := r.store.Card(ctx, link.Value.Card)
		if errors.Is(err, cardstore.ErrNotFound) || time.Now().After(link.Value.ExpiresAt) {
			ids = append(ids, link.Key)
		}
	}
	return ids, err
}

// DeleteWhere returns how many links were doomed.
func (r *Records) DeleteWhere(ctx context.Context, doomed func(Record) bool) (int, error) {
	return records.DeleteWhere(ctx, r.Collection, doomed)
}
