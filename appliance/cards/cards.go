// Package cards finds, lists and opens the stored cards.
package cards

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/importer"
	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Library is the cards of a store.
type Library struct {
	store *cardstore.Store
}

func New(store *cardstore.Store) *Library {
	return &Library{store: store}
}

// Upload verifies a card file and stores it as it is.
func (l *Library) Upload(ctx context.Context, file io.Reader) (id string, isNew bool, err error) {
	summary, isNew, err := l.store.ReceiveCard(ctx, file)
	if bad, ok := errors.AsType[*card.Error](err); ok {
		err = fault.Invalidf(model.CodeBadCard, "%v", bad)
	}
	return summary.ID, isNew, err
}

// List returns the cards that hold every word of search, newest first.
func (l *Library) List(ctx context.Context, search string, page lists.Page) (model.CardList, error) {
	return l.list(ctx, cardstore.CardQuery{Search: search}, page)
}

// Latest is [Library.List] with only the newest revision of each card, in an order.
func (l *Library) Latest(ctx context.Context, search string, order cardstore.Order, page lists.Page) (model.CardList, error) {
	return l.list(ctx, cardstore.CardQuery{Search: search, Latest: true, Order: order}, page)
}

func (l *Library) list(ctx context.Context, query cardstore.CardQuery, page lists.Page) (model.CardList, error) {
	offset, limit, err := page.Window()
	if err != nil {
		return model.CardList{}, err
	}
	query.Offset, query.Limit = offset, limit
	found, total, err := l.store.Cards(ctx, query)
	return model.CardList{Cards: lists.Map(found, SummaryOf), Total: total, Next: lists.NextCursor(offset, limit, total)}, err
}

// Summary returns a card's summary without opening it. The id may be cut short.
func (l *Library) Summary(ctx context.Context, id string) (model.CardSummary, error) {
	summary, err := l.Find(ctx, id)
	return SummaryOf(summary), err
}

// Inspect tells what a card holds and how well it can replay.
func (l *Library) Inspect(ctx context.Context, id string) (model.Inspection, error) {
	opened, err := l.Open(ctx, id)
	if err != nil {
		return model.Inspection{}, err
	}
	defer opened.Close()
	c := opened.Card
	summary := SummaryOf(opened.Summary)
	summary.Name, summary.URL, summary.Bug, summary.Change = c.Name, c.URL, c.Bug, c.Change // A summary clips long text.
	calls, err := mcpapp.RecordedCalls(c, opened)
	if err != nil {
		return model.Inspection{}, err
	}
	return model.Inspection{
		CardSummary: summary, Origin: c.Origin, Environment: c.Environment, StartTime: c.StartTime,
		Support: c.Support(), Journey: lists.OrEmpty(c.Journey), Outcomes: c.Outcomes,
		HasPositiveCheck: c.HasPositiveCheck(), HasState: c.Final != nil, MCP: c.MCP, Calls: calls,
		Remaps: c.Remaps, Allow: c.Allow, Console: c.Console, Redactions: c.Redactions, Picture: c.Picture,
	}, nil
}

// File streams a card's file as it was stored.
func (l *Library) File(ctx context.Context, id string) (io.ReadCloser, model.CardSummary, error) {
	summary, err := l.Find(ctx, id)
	if err != nil {
		return nil, model.CardSummary{}, err
	}
	file, _, err := l.store.CardFile(ctx, summary.ID)
	return file, SummaryOf(summary), err
}

// Exchanges returns a card's exchanges.
func (l *Library) Exchanges(ctx context.Context, id string) (model.ExchangeList, error) {
	opened, err := l.Open(ctx, id)
	if err != nil {
		return model.ExchangeList{}, err
	}
	defer opened.Close()
	return model.ExchangeList{Exchanges: lists.OrEmpty(opened.Card.Exchanges)}, nil
}

// Blob streams a body, file or picture from a card.
func (l *Library) Blob(ctx context.Context, id, sha256 string) (io.ReadCloser, error) {
	opened, err := l.Open(ctx, id)
	if err != nil {
		return nil, err
	}
	blobs := opened.Card.Blobs()
	var content io.ReadCloser
	if i := slices.IndexFunc(blobs, func(b card.Blob) bool { return b.SHA256 == sha256 }); i >= 0 {
		content, err = opened.Open(blobs[i])
	} else {
		err = fault.NotFoundf(model.CodeNotFound, "the card holds nothing with the hash %q; its exchanges name their bodies", sha256)
	}
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return blobOfCard{content, opened}, nil
}

// blobOfCard keeps a card open while one of its blobs is read.
type blobOfCard struct {
	io.ReadCloser
	card io.Closer
}

func (b blobOfCard) Close() error { return errors.Join(b.ReadCloser.Close(), b.card.Close()) }

// Find takes an id or the start of one.
func (l *Library) Find(ctx context.Context, id string) (summary cardstore.Summary, err error) {
	if id == "" {
		return summary, fault.Invalidf(model.CodeBadRequest, `no card is named; give its id as "card"`)
	}
	whole := id
	if !card.IsHash(id) {
		whole, err = l.store.ResolveCard(ctx, id)
	}
	if err == nil {
		summary, err = l.store.Card(ctx, whole)
	}
	return summary, fault.OrNotFound(err, model.CodeCardNotFound, "no card has the id %.80q; list the cards, or upload its file first", id)
}

// Open is [Library.Find] for a card's content. The caller closes it.
func (l *Library) Open(ctx context.Context, id string) (*cardstore.OpenedCard, error) {
	summary, err := l.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	return l.store.OpenCard(ctx, summary.ID)
}

// SummaryOf is a stored summary as callers get it.
func SummaryOf(s cardstore.Summary) model.CardSummary {
	return model.CardSummary{
		ID: s.ID, Lineage: s.Lineage, Parent: s.Parent, Change: s.Change, Name: s.Name, URL: s.URL, Bug: s.Bug, Source: s.Source,
		Steps: s.Steps, Checks: s.Checks, Exchanges: s.Exchanges, Level: s.Support, Size: s.Size, AddedAt: s.AddedAt,
	}
}

// ExportHAR writes a card as a HAR file.
func (l *Library) ExportHAR(ctx context.Context, id string, w io.Writer) error {
	opened, err := l.Open(ctx, id)
	if err != nil {
		return err
	}
	defer opened.Close()
	return importer.ExportHAR(w, opened.Card, opened)
}

// History lists the revisions of a card's lineage, newest first.
func (l *Library) History(ctx context.Context, id string) (model.CardList, error) {
	summary, err := l.Find(ctx, id)
	if err != nil {
		return model.CardList{}, err
	}
	revisions, err := l.store.History(ctx, summary.Lineage)
	return model.CardList{Cards: lists.Map(revisions, SummaryOf), Total: len(revisions)}, err
}
