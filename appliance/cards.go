package appliance

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
)

// UploadCard verifies a card file and stores it as it is.
func (a *Appliance) UploadCard(ctx context.Context, file io.Reader) (id string, isNew bool, err error) {
	summary, isNew, err := a.store.PutCard(ctx, file)
	if bad, ok := errors.AsType[*card.Error](err); ok {
		err = invalid(model.CodeBadCard, "%v", bad)
	}
	return summary.ID, isNew, err
}

// ListCards returns the cards that hold every word of search, newest first.
func (a *Appliance) ListCards(ctx context.Context, search string, page Page) (model.CardList, error) {
	return a.listCards(ctx, cardstore.CardQuery{Search: search}, page)
}

// LatestCards is [Appliance.ListCards] with only the newest revision of each card.
func (a *Appliance) LatestCards(ctx context.Context, search string, page Page) (model.CardList, error) {
	return a.listCards(ctx, cardstore.CardQuery{Search: search, Latest: true}, page)
}

func (a *Appliance) listCards(ctx context.Context, query cardstore.CardQuery, page Page) (model.CardList, error) {
	offset, limit, err := page.window()
	if err != nil {
		return model.CardList{}, err
	}
	query.Offset, query.Limit = offset, limit
	found, total, err := a.store.Cards(ctx, query)
	return model.CardList{Cards: mapped(found, summaryOf), Total: total, Next: nextCursor(offset, limit, total)}, err
}

// CardSummary returns a card's summary without opening it. The id may be cut short.
func (a *Appliance) CardSummary(ctx context.Context, id string) (model.CardSummary, error) {
	summary, err := a.findCard(ctx, id)
	return summaryOf(summary), err
}

// InspectCard tells what a card holds and how well it can replay.
func (a *Appliance) InspectCard(ctx context.Context, id string) (model.Inspection, error) {
	opened, err := a.openCard(ctx, id)
	if err != nil {
		return model.Inspection{}, err
	}
	defer opened.Close()
	c := opened.Card
	summary := summaryOf(opened.Summary)
	summary.Name, summary.URL, summary.Bug, summary.Change = c.Name, c.URL, c.Bug, c.Change // A summary clips long text.
	calls, err := mcpapp.RecordedCalls(c, opened)
	if err != nil {
		return model.Inspection{}, err
	}
	return model.Inspection{
		CardSummary: summary, Origin: c.Origin, Environment: c.Environment, StartTime: c.StartTime,
		Support: c.Support(), Journey: orEmpty(c.Journey), Outcomes: c.Outcomes,
		HasPositiveCheck: c.HasPositiveCheck(), HasState: c.Final != nil, MCP: c.MCP, Calls: calls,
		Remaps: c.Remaps, Console: c.Console, Redactions: c.Redactions, Picture: c.Picture,
	}, nil
}

// CardFile streams a card's file as it was stored.
func (a *Appliance) CardFile(ctx context.Context, id string) (io.ReadCloser, model.CardSummary, error) {
	summary, err := a.findCard(ctx, id)
	if err != nil {
		return nil, model.CardSummary{}, err
	}
	file, _, err := a.store.CardFile(ctx, summary.ID)
	return file, summaryOf(summary), err
}

// Exchanges returns a card's exchanges.
func (a *Appliance) Exchanges(ctx context.Context, id string) (model.ExchangeList, error) {
	opened, err := a.openCard(ctx, id)
	if err != nil {
		return model.ExchangeList{}, err
	}
	defer opened.Close()
	return model.ExchangeList{Exchanges: orEmpty(opened.Card.Exchanges)}, nil
}

// CardBlob streams a body, file or picture from a card.
func (a *Appliance) CardBlob(ctx context.Context, id, sha256 string) (io.ReadCloser, error) {
	opened, err := a.openCard(ctx, id)
	if err != nil {
		return nil, err
	}
	blobs := opened.Card.Blobs()
	var content io.ReadCloser
	if i := slices.IndexFunc(blobs, func(b card.Blob) bool { return b.SHA256 == sha256 }); i >= 0 {
		content, err = opened.Open(blobs[i])
	} else {
		err = notFound(model.CodeNotFound, "the card holds nothing with the hash %q; its exchanges name their bodies", sha256)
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

// findCard takes an id or the start of one.
func (a *Appliance) findCard(ctx context.Context, id string) (summary cardstore.Summary, err error) {
	if id == "" {
		return summary, invalid(model.CodeBadRequest, `no card is named; give its id as "card"`)
	}
	whole := id
	if !card.IsHash(id) {
		whole, err = a.store.ResolveCard(ctx, id)
	}
	if err == nil {
		summary, err = a.store.Card(ctx, whole)
	}
	return summary, orNotFound(err, model.CodeCardNotFound, "no card has the id %.80q; list the cards, or upload its file first", id)
}

func (a *Appliance) openCard(ctx context.Context, id string) (*cardstore.OpenedCard, error) {
	summary, err := a.findCard(ctx, id)
	if err != nil {
		return nil, err
	}
	return a.store.OpenCard(ctx, summary.ID)
}

func summaryOf(s cardstore.Summary) model.CardSummary {
	return model.CardSummary{
		ID: s.ID, Lineage: s.Lineage, Parent: s.Parent, Change: s.Change, Name: s.Name, URL: s.URL, Bug: s.Bug, Source: s.Source,
		Steps: s.Steps, Checks: s.Checks, Exchanges: s.Exchanges, Level: s.Support, Size: s.Size, AddedAt: s.AddedAt,
	}
}
