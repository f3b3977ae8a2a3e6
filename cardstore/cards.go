package cardstore

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Summary is what a listing tells of a card without opening it.
type Summary struct {
	ID      string      `json:"id"`
	Lineage string      `json:"lineage"`
	Parent  string      `json:"parent,omitempty"`
	Change  string      `json:"change,omitempty"`
	Name    string      `json:"name"`
	URL     string      `json:"url"`
	Bug     card.Bug    `json:"bug,omitzero"`
	Source  card.Source `json:"source"`
	// Received is set when the card, or one that it revises, came as a file.
	Received bool `json:"received,omitempty"`

	Steps     int                `json:"steps"`
	Checks    int                `json:"checks"`
	Exchanges int                `json:"exchanges"`
	Support   card.SupportLevel  `json:"support"`
	Journey   card.JourneyExtent `json:"journey"`

	// Size is the file's, in bytes.
	Size       int64     `json:"size"`
	CapturedAt time.Time `json:"captured_at"`
	AddedAt    time.Time `json:"added_at"`
}

func summarize(id string, size int64, c *card.Card) Summary {
	support := c.Support()
	summary := Summary{
		ID: id, Lineage: c.Lineage, Parent: c.Parent, Change: clip(c.Change), Name: clip(c.Name), URL: clip(c.URL), Source: c.Source,
		Bug:   card.Bug{Description: clip(c.Bug.Description), Observed: clip(c.Bug.Observed), Expected: clip(c.Bug.Expected)},
		Steps: len(c.Journey), Exchanges: len(c.Exchanges), Support: support.Level, Journey: support.Journey,
		Size: size, CapturedAt: c.StartTime.UTC(), AddedAt: time.Now().UTC(),
	}
	for _, step := range c.Journey {
		if step.Action == card.Expect {
			summary.Checks++
		}
	}
	return summary
}

// clip keeps a summary small whatever the card says.
func clip(text string) string {
	const most = 1000
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// PutCard verifies a card file and keeps it verbatim. It reports whether the
// card is new. Bad input is a *card.Error or a *card.LimitError, a failure of
// file is returned as it is, and neither leaves anything behind. Putting a card
// again mends a damaged copy of it.
func (s *Store) PutCard(ctx context.Context, file io.Reader) (summary Summary, created bool, err error) {
	return s.putCard(ctx, file, false)
}

func (s *Store) putCard(ctx context.Context, file io.Reader, received bool) (summary Summary, created bool, err error) {
	spool, err := s.cache.spool(io.LimitReader(file, card.MaxFileSize+1))
	if err != nil {
		return Summary{}, false, err
	}
	defer spool.discard()
	parsed, err := card.Read(spool.file, spool.Size)
	if err != nil {
		return Summary{}, false, err
	}
	id := spool.SHA256
	done, err := s.writers.take(ctx, cardFolder+id)
	if err != nil {
		return Summary{}, false, err
	}
	defer done()
	if known, err := s.Card(ctx, id); err == nil && s.verify(ctx, cardFolder+id, id) == nil {
		return known, false, nil
	} else if errors.Is(err, ErrDamaged) {
		if err := s.bucket.remove(ctx, summaryFolder+id); err != nil {
			return Summary{}, false, err
		}
	}

	summary = summarize(id, spool.Size, parsed.Card)
	parent, err := s.Card(ctx, summary.Parent)
	if Retryable(err) {
		return Summary{}, false, err
	}
	summary.Received = received || parent.Received
	if err := s.putContent(ctx, cardFolder+id, spool.file, spool.Size); err != nil {
		return Summary{}, false, err
	}
	if err := s.bucket.mark(ctx, lineageKey(summary)); err != nil {
		return Summary{}, false, err
	}
	if err = s.bucket.putJSON(ctx, summaryFolder+id, summary, ifAbsent); errors.Is(err, ErrExists) {
		summary, err = s.Card(ctx, id)
		return summary, false, err
	} else if err != nil {
		return Summary{}, false, err
	}
	s.cache.keep(spool)
	return summary, true, nil
}

// WriteCard is [Store.PutCard] for a card that is not a file yet.
func (s *Store) WriteCard(ctx context.Context, c *card.Card, blobs card.Blobs) (Summary, bool, error) {
	r, w := io.Pipe()
	written := make(chan struct{})
	go func() {
		defer close(written)
		_, err := card.Write(w, c, blobs)
		w.CloseWithError(err)
	}()
	summary, created, err := s.PutCard(ctx, r)
	_ = r.Close()
	<-written
	return summary, created, err
}

func lineageKey(s Summary) string { return lineageFolder + s.Lineage + "/" + s.ID }

// Card returns the summary of the card with this whole id.
func (s *Store) Card(ctx context.Context, id string) (summary Summary, err error) {
	if !card.IsHash(id) {
		return summary, about("card", id, ErrNotFound)
	}
	err = s.bucket.getJSON(ctx, summaryFolder+id, &summary)
	return summary, about("card", id, err)
}

// ResolveCard returns the id of the one card whose id begins with prefix, or
// else ErrNotFound or an [*AmbiguousError].
func (s *Store) ResolveCard(ctx context.Context, prefix string) (string, error) {
	id, err := s.resolve(ctx, strings.ToLower(prefix), summaryFolder)
	return id, about("card", prefix, err)
}

// CardFile streams a card's file as it was put. The read fails before its end
// if the content no longer fits the id.
func (s *Store) CardFile(ctx context.Context, id string) (file io.ReadCloser, size int64, err error) {
	if _, err := s.Card(ctx, id); err != nil {
		return nil, 0, err
	}
	file, size, err = s.getContent(ctx, cardFolder+id, id)
	return file, size, about("card", id, err)
}

// OpenCard opens a card for replay. While it stays in the cache, opening it
// again neither downloads nor parses it. The caller closes it.
func (s *Store) OpenCard(ctx context.Context, id string) (*OpenedCard, error) {
	summary, err := s.Card(ctx, id)
	if err != nil {
		return nil, err
	}
	loaded, err := s.cache.acquire(ctx, id, func() (io.ReadCloser, error) {
		file, _, err := s.getContent(ctx, cardFolder+id, id)
		return file, err
	})
	if err != nil {
		return nil, about("card", id, err)
	}
	return &OpenedCard{Card: loaded.parsed.Card, Summary: summary, cache: s.cache, loaded: loaded}, nil
}

// History lists the revisions of a lineage, newest first.
func (s *Store) History(ctx context.Context, lineage string) ([]Summary, error) {
	if !nameForm.MatchString(lineage) {
		return nil, nil
	}
	marks, err := s.bucket.list(ctx, lineageFolder+lineage+"/", "")
	if err != nil {
		return nil, err
	}
	revisions, err := fetchAll(ctx, marks, func(ctx context.Context, mark object) (Summary, error) { return s.Card(ctx, mark.name) })
	sortRevisions(revisions)
	return revisions, err
}

// DeleteCard removes a card. Its runs stay until they are deleted or collected.
func (s *Store) DeleteCard(ctx context.Context, id string) error {
	summary, err := s.Card(ctx, id)
	if ignore(err, ErrDamaged) != nil {
		return err
	}
	// Under the sweep mark, so that an upload of the same card waits and is whole.
	return s.sweeping(ctx, cardFolder+id, func() error {
		keys := []string{summaryFolder + id, cardFolder + id}
		if summary.Lineage != "" {
			keys = append(keys, lineageKey(summary))
		}
		s.cache.forget(id)
		return s.bucket.remove(ctx, keys...)
	})
}
