package cardstore

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// CheckReport is what [Store.Check] read and found.
type CheckReport struct {
	Cards   int   `json:"cards"`
	Runs    int   `json:"runs"`
	Blobs   int   `json:"blobs"`
	Records int   `json:"records"`
	Bytes   int64 `json:"bytes"`
	// Problems is empty when the store is sound.
	Problems []Problem `json:"problems"`
}

// Problem is an object that is damaged or missing.
type Problem struct {
	Object string `json:"object"`
	Cause  string `json:"cause"`
	Fix    string `json:"fix"`
}

// Check reads the whole store. It verifies the hash of every card and blob,
// decodes every run and record, and looks for all that they refer to. An
// error means that the check could not be finished.
func (s *Store) Check(ctx context.Context) (CheckReport, error) {
	c := &checker{store: s, report: CheckReport{Problems: []Problem{}}}
	for _, part := range []struct {
		folder string
		count  *int
		check  func(ctx context.Context, key string) error
		fix    string
	}{
		{summaryFolder, &c.report.Cards, c.card, "upload the card again with `reprobox import`, or restore it from a backup"},
		{blobFolder, &c.report.Blobs, c.blob, "delete the object and run its card again, or restore it from a backup"},
		{runFolder, &c.report.Runs, c.run, "restore it from a backup, or delete the run"},
		{pendingFolder, new(int), c.run, "restore it from a backup, or delete the run"},
		{recordFolder, &c.report.Records, c.record, "restore it from a backup, or delete the object"},
	} {
		listed, err := s.bucket.list(ctx, part.folder, "")
		if err != nil {
			return c.report, err
		}
		checked, err := fetchAll(ctx, listed, func(ctx context.Context, o object) (int64, error) {
			err := part.check(ctx, part.folder+o.name)
			if errors.Is(err, ErrDamaged) {
				c.found(part.folder+o.name, strings.Replace(err.Error(), ErrDamaged.Error(), "damaged", 1), part.fix)
				err = nil
			}
			return o.size, err
		})
		if err != nil {
			return c.report, err
		}
		*part.count = len(checked)
		for _, size := range checked {
			c.report.Bytes += size
		}
	}
	slices.SortFunc(c.report.Problems, func(a, b Problem) int { return strings.Compare(a.Object, b.Object) })
	return c.report, nil
}

// MissingBlobs reports the blobs that the caller's records need and the store lacks.
func (s *Store) MissingBlobs(ctx context.Context, records func(context.Context) (Needed, error)) ([]Problem, error) {
	needed, err := records(ctx)
	if err != nil {
		return nil, err
	}
	var problems []Problem
	for _, sum := range slices.Compact(slices.Sorted(slices.Values(needed.Blobs))) {
		if !card.IsHash(sum) {
			continue
		}
		if held, err := s.bucket.exists(ctx, blobKey(sum)); err != nil {
			return nil, err
		} else if !held {
			problems = append(problems, Problem{Object: blobKey(sum), Cause: "missing, though a baseline or an annotation names it", Fix: "run its card again, or restore it from a backup"})
		}
	}
	return problems, nil
}

type checker struct {
	store  *Store
	mu     sync.Mutex
	report CheckReport
}

func (c *checker) found(key, cause, fix string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.report.Problems = append(c.report.Problems, Problem{Object: key, Cause: cause, Fix: fix})
}

// missing reports a lost object, unless what named it was deleted meanwhile.
func (c *checker) missing(ctx context.Context, key, namedBy, fix string) error {
	if _, err := c.store.bucket.stat(ctx, namedBy); err != nil {
		return err
	}
	c.found(key, "missing, though "+namedBy+" names it", fix)
	return nil
}

func (c *checker) card(ctx context.Context, key string) error {
	const fix = "upload the card again with `reprobox import`, or restore it from a backup"
	id := path.Base(key)
	summary, err := c.store.Card(ctx, id)
	if err != nil {
		return err
	}
	// Every hash inside the file was verified when it was put, so the file's own covers them.
	switch err := c.store.verify(ctx, cardFolder+id, id); {
	case errors.Is(err, ErrNotFound):
		return c.missing(ctx, cardFolder+id, key, fix)
	case errors.Is(err, ErrDamaged):
		c.found(cardFolder+id, "does not fit its hash", fix)
	case err != nil:
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.report.Bytes += summary.Size
	return nil
}

func (c *checker) blob(ctx context.Context, key string) error {
	return c.store.verify(ctx, key, path.Base(key))
}

func (c *checker) run(ctx context.Context, key string) error {
	var run evidence.Run
	if err := c.store.bucket.getJSON(ctx, key, &run); err != nil {
		return err
	}
	for _, sum := range blobsOf(run) {
		_, err := c.store.bucket.stat(ctx, blobKey(sum))
		if errors.Is(err, ErrNotFound) {
			err = c.missing(ctx, blobKey(sum), key, "run the card again, or restore it from a backup")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) record(ctx context.Context, key string) error {
	return c.store.bucket.getJSON(ctx, key, new(json.RawMessage))
}
