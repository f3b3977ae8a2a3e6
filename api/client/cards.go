package client

import (
	"context"
	"io"

	"github.com/reprobox/reprobox/api/client/internal/rest"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Cards and their revisions.
type (
	CardSummary     = model.CardSummary
	CardList        = model.CardList
	Inspection      = model.Inspection
	RevisionRequest = model.RevisionRequest
	StepEdit        = model.StepEdit
)

// The edits of a journey.
const (
	Insert  = model.Insert
	Replace = model.Replace
	Remove  = model.Remove
)

// UploadCard stores a card file and returns its id. The same bytes give the same id.
func (c *Client) UploadCard(ctx context.Context, file io.Reader) (string, error) {
	// The transport would close a reader that can be closed; that is the caller's to do.
	created, err := decode[model.Created](c.rest.UploadCardWithBody(ctx, "application/octet-stream", io.NopCloser(file)))
	return created.ID, err
}

// CardQuery selects cards. Its zero value is the first page of all.
type CardQuery struct {
	// Search holds words that a card's name, URL or description must all have.
	Search string
	Page
}

// ListCards returns the cards that fit a query, newest first.
func (c *Client) ListCards(ctx context.Context, query CardQuery) (CardList, error) {
	return decode[CardList](c.rest.ListCards(ctx, &rest.ListCardsParams{Q: query.Search, Limit: query.Limit, Cursor: query.Cursor}))
}

// InspectCard tells what a card holds and how well it can replay.
func (c *Client) InspectCard(ctx context.Context, id string) (Inspection, error) {
	return decode[Inspection](c.rest.InspectCard(ctx, id))
}

// CardFile streams a card's file.
func (c *Client) CardFile(ctx context.Context, id string) (io.ReadCloser, error) {
	return stream(c.rest.GetCardFile(ctx, id))
}

// ListExchanges returns a card's exchanges in order.
func (c *Client) ListExchanges(ctx context.Context, id string) ([]card.Exchange, error) {
	list, err := decode[model.ExchangeList](c.rest.ListExchanges(ctx, id))
	return list.Exchanges, err
}

// CardBlob streams a body, file or picture from a card.
func (c *Client) CardBlob(ctx context.Context, id, sha256 string) (io.ReadCloser, error) {
	return stream(c.rest.GetCardBlob(ctx, id, sha256))
}

// ExportHAR streams a card as a HAR file.
func (c *Client) ExportHAR(ctx context.Context, id string) (io.ReadCloser, error) {
	return stream(c.rest.ExportHar(ctx, id))
}

// ReviseCard makes a new revision of a card.
func (c *Client) ReviseCard(ctx context.Context, id string, req RevisionRequest) (CardSummary, error) {
	return decode[CardSummary](c.rest.ReviseCard(ctx, id, req))
}

// ListRevisions returns the revisions of a card's lineage, newest first.
func (c *Client) ListRevisions(ctx context.Context, id string) ([]CardSummary, error) {
	list, err := decode[CardList](c.rest.ListRevisions(ctx, id))
	return list.Cards, err
}
