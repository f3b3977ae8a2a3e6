package cardstore

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
)

// CardQuery selects cards. Its zero value selects all.
type CardQuery struct {
	// Search holds words that must all occur, in any case, in a card's name,
	// URL or account of the bug, or begin its id or lineage.
	Search  string
	Lineage string
	// Latest keeps only the newest revision of each lineage.
	Latest bool
	Order  Order
	// Offset skips cards, and Limit bounds them unless it is 0.
	Offset, Limit int
}

// Order is an order of cards. Any other value is NewestFirst.
type Order string

// The orders of cards.
const (
	NewestFirst Order = "newest"
	OldestFirst Order = "oldest"
	ByName      Order = "name"
)

// Cards lists the cards that fit a query, and counts all that fit.
func (s *Store) Cards(ctx context.Context, query CardQuery) (page []Summary, total int, err error) {
	var cards []Summary
	if query.Lineage != "" {
		cards, err = s.History(ctx, query.Lineage)
	} else {
		cards, err = s.catalog.summaries(ctx, s)
	}
	if err != nil {
		return nil, 0, err
	}
	if query.Latest {
		sortRevisions(cards)
		seen := map[string]bool{}
		cards = slices.DeleteFunc(cards, func(c Summary) bool {
			older := seen[c.Lineage]
			seen[c.Lineage] = true
			return older
		})
	}
	if words := strings.Fields(strings.ToLower(query.Search)); len(words) > 0 {
		cards = slices.DeleteFunc(cards, func(c Summary) bool { return !c.mentions(words) })
	}
	slices.SortFunc(cards, newestFirst)
	switch query.Order {
	case OldestFirst:
		slices.Reverse(cards)
	case ByName:
		slices.SortStableFunc(cards, func(a, b Summary) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	}
	return window(cards, query.Offset, query.Limit), len(cards), nil
}

func (s Summary) mentions(words []string) bool {
	text := strings.ToLower(strings.Join([]string{s.Name, s.URL, s.Change, s.Bug.Description, s.Bug.Observed, s.Bug.Expected}, "\n"))
	// A short word such as "add" would otherwise find cards by the chance of their ids.
	const shortestID = 6
	return !slices.ContainsFunc(words, func(word string) bool {
		isID := len(word) >= shortestID && (strings.HasPrefix(s.ID, word) || strings.HasPrefix(strings.ToLower(s.Lineage), word))
		return !isID && !strings.Contains(text, word)
	})
}

func newestFirst(a, b Summary) int {
	return cmp.Or(b.AddedAt.Compare(a.AddedAt), strings.Compare(a.ID, b.ID))
}

// sortRevisions puts the newest first, and each card before its parent even
// when the parent was uploaded later.
func sortRevisions(cards []Summary) {
	slices.SortFunc(cards, newestFirst)
	slices.Reverse(cards)
	waiting := make(map[string]Summary, len(cards))
	for _, c := range cards {
		waiting[c.ID] = c
	}
	ordered := make([]Summary, 0, len(cards))
	var place func(id string)
	place = func(id string) {
		if c, ok := waiting[id]; ok {
			delete(waiting, id)
			place(c.Parent)
			ordered = append(ordered, c)
		}
	}
	for _, c := range cards {
		place(c.ID)
	}
	copy(cards, ordered)
	slices.Reverse(cards)
}

func window[T any](all []T, offset, limit int) []T {
	all = all[min(max(offset, 0), len(all)):]
	if limit > 0 {
		all = all[:min(limit, len(all))]
	}
	return all
}

// catalog saves a read of each summary on each listing. The summaries' keys
// say which cards exist; the catalog, in memory and in one object, only
// remembers their content, so it may be stale or lost without harm.
type catalog struct {
	mu    sync.Mutex
	known map[string]catalogEntry
	// unsaved counts the entries that catalogKey lacks.
	unsaved int
}

type catalogEntry struct {
	Summary
	// Written tells this summary from that of a card that was deleted and put again.
	Written time.Time `json:"written"`
}

const catalogSlack = 32

func (c *catalog) summaries(ctx context.Context, s *Store) ([]Summary, error) {
	listed, err := s.bucket.list(ctx, summaryFolder, "")
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil {
		var saved []catalogEntry
		if s.bucket.getJSON(ctx, catalogKey, &saved) == nil {
			c.known = byID(saved)
		}
	}
	entries := make([]catalogEntry, 0, len(listed))
	var unknown []object
	for _, o := range listed {
		if entry, ok := c.known[o.name]; ok && entry.Written.Equal(o.modified) {
			entries = append(entries, entry)
		} else {
			unknown = append(unknown, o)
		}
	}
	someDeleted := len(entries) < len(c.known)
	fetched, err := fetchAll(ctx, unknown, func(ctx context.Context, o object) (catalogEntry, error) {
		summary, err := s.Card(ctx, o.name)
		return catalogEntry{summary, o.modified}, skipDamaged(err)
	})
	if err != nil {
		return nil, err
	}
	entries = append(entries, fetched...)
	c.known = byID(entries)
	if c.unsaved += len(fetched); c.unsaved >= catalogSlack || someDeleted {
		if s.bucket.putJSON(ctx, catalogKey, entries, replace) == nil { // a full store can still be listed
			c.unsaved = 0
		}
	}
	cards := make([]Summary, len(entries))
	for i, entry := range entries {
		cards[i] = entry.Summary
	}
	return cards, nil
}

func byID(entries []catalogEntry) map[string]catalogEntry {
	known := make(map[string]catalogEntry, len(entries))
	for _, entry := range entries {
		known[entry.ID] = entry
	}
	return known
}

// skipDamaged keeps one damaged object from hiding a whole listing. Check reports it.
func skipDamaged(err error) error {
	if errors.Is(err, ErrDamaged) {
		return ErrNotFound
	}
	return err
}
