package appliance

import (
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
