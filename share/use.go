package share

import (
	"context"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

// usePrecision saves a write for each picture that a holder loads.
const usePrecision = time.Minute

// noteUse writes apart from the link's own record, which a write could bring back after a revocation.
func (l *Links) noteUse(ctx context.Context, id string) {
	now := time.Now().UTC()
	if last, noted := l.noted.Load(id); noted && now.Sub(last.(time.Time)) < usePrecision {
		return
	}
	l.noted.Store(id, now)
	_ = l.uses.Put(ctx, id, now) // A link opens also on a full store.
}

// addUses gives links their last use, and forgets the uses of links that are gone.
func (l *Links) addUses(ctx context.Context, uses []cardstore.Record[time.Time], links []model.Share) {
	for _, use := range uses {
		if i := slices.IndexFunc(links, func(link model.Share) bool { return link.ID == use.Key }); i >= 0 {
			links[i].LastUsedAt = use.Value
		} else {
			l.noted.Delete(use.Key)
			_ = l.uses.Delete(ctx, use.Key) // Or else the next listing does.
		}
	}
}
