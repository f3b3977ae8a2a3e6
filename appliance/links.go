package appliance

import (
	"context"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

// LinkRecord is all that is stored of a link. Package share gives it its meaning.
type LinkRecord struct {
	model.Share
	// TokenHash is the SHA-256 of the link's token, in hex.
	TokenHash string `json:"token_hash"`
}

// LinkRecords holds the links by their ids.
func (a *Appliance) LinkRecords() cardstore.Collection[LinkRecord] {
	return cardstore.Records[LinkRecord](a.store, "links")
}

// linkedRuns are the runs that gc must keep.
func (a *Appliance) linkedRuns(ctx context.Context) ([]string, error) {
	records, err := a.LinkRecords().List(ctx, "")
	var ids []string
	for _, r := range records {
		if r.Value.Run != "" && time.Now().Before(r.Value.ExpiresAt) {
			ids = append(ids, r.Value.Run)
		}
	}
	return ids, err
}
