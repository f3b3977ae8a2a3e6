package cardstore

import (
	"context"
	"io"
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

// ReceiveCard is [Store.PutCard] for a file that someone else may have made.
func (s *Store) ReceiveCard(ctx context.Context, file io.Reader) (Summary, bool, error) {
	return s.putCard(ctx, file, true)
}

// FromElsewhere reports whether a card was imported, or shares its lineage with one that was received.
func (s *Store) FromElsewhere(ctx context.Context, c *card.Card) (bool, error) {
	if c.Source == card.SourceImport || c.Lineage == "" {
		return c.Source == card.SourceImport, nil
	}
	revisions, err := s.History(ctx, c.Lineage)
	return slices.ContainsFunc(revisions, func(r Summary) bool { return r.Received }), err
}
