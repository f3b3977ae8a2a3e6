package cardstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"
)

// DefaultGrace is how long content that nothing names is left alone, because
// the upload or the run that will name it may still be under way.
const DefaultGrace = time.Hour

// GCOptions say what [Store.GC] keeps.
type GCOptions struct {
	// Keep is how many of its newest ended runs each lineage keeps.
	Keep int
	// Retain also keeps every run that is younger than this.
	Retain time.Duration
	// Needed, when not nil, tells what the caller's records need. It is asked
	// again as the collection goes on, since records are written meanwhile.
	Needed func(context.Context) (Needed, error)
	// DryRun reports what would be removed, and removes nothing.
	DryRun bool
	// Grace replaces DefaultGrace. Below 20 minutes it is safe only while
	// nothing else uses the store.
	Grace time.Duration
}

// Needed is the ids of runs and the hashes of blobs that must stay.
type Needed struct {
	Runs, Blobs []string
}

// GCReport is what [Store.GC] removed.
type GCReport struct {
	// Runs holds ids, so that the caller can remove its records about them.
	Runs  []string `json:"runs"`
	Blobs int      `json:"blobs"`
	// Uploads counts card files whose upload was never acknowledged.
	Uploads int   `json:"uploads"`
	Bytes   int64 `json:"bytes"`
	// Young counts what nothing names, but which is still in its grace period.
	Young int `json:"young"`
}

// GC removes old runs, then the blobs that no run names, then the remains of
// interrupted writes. It never removes a card, a record or a run that has not
// ended, and it is safe beside uploads, runs and another GC.
func (s *Store) GC(ctx context.Context, options GCOptions) (GCReport, error) {
	if options.Keep < 0 {
		return GCReport{}, fmt.Errorf("cannot keep %d runs; give 0 or more", options.Keep)
	}
	c := &collector{
		store: s, GCOptions: options, report: GCReport{Runs: []string{}},
		cutoff: time.Now().Add(-cmp.Or(options.Grace, DefaultGrace)),
	}
	kept, err := c.runs(ctx)
	if err == nil {
		err = c.blobs(ctx, kept)
	}
	if err == nil {
		err = c.uploads(ctx)
	}
	if err == nil && !c.DryRun {
		s.cache.trim("")
		_, err = s.catalog.summaries(ctx, s) // drops what it remembers of deleted cards
	}
	return c.report, err
}

type collector struct {
	GCOptions
	store  *Store
	cutoff time.Time
	report GCReport
	// wanted holds the last answer of Needed, which is good until staleAt.
	wanted  map[string]bool
	staleAt time.Time
}

// isWanted reports whether the caller's records name a run or a blob.
func (c *collector) isWanted(ctx context.Context, name string) (bool, error) {
	const fresh = 100 * time.Millisecond
	if start := time.Now(); c.Needed != nil && start.After(c.staleAt) {
		needed, err := c.Needed(ctx)
		if err != nil {
			return true, fmt.Errorf("the collection stopped, because what must be kept cannot be read: %w", err)
		}
		// Asking takes at most half of the time, however many records there are.
		c.wanted, c.staleAt = setOf(slices.Concat(needed.Runs, needed.Blobs)), time.Now().Add(max(fresh, time.Since(start)))
	}
	return c.wanted[name], nil
}

func (c *collector) remove(ctx context.Context, keys ...string) error {
	if c.DryRun {
		return nil
	}
	return c.store.bucket.remove(ctx, keys...)
}

// runs removes old runs and returns the ids of all others.
func (c *collector) runs(ctx context.Context) ([]string, error) {
	// In this order, a run that ends meanwhile is in one listing or both.
	pending, err := c.sizes(ctx, pendingFolder)
	if err != nil {
		return nil, err
	}
	ended, err := c.sizes(ctx, runFolder)
	if err != nil {
		return nil, err
	}
	entries, err := c.store.runIndex(ctx, "")
	if err != nil {
		return nil, err
	}
	newer := map[string]int{}
	for _, e := range entries {
		size, hasEnded := ended[e.id]
		if _, isPending := pending[e.id]; !hasEnded {
			if !isPending && e.written.Before(c.cutoff) {
				err = c.remove(ctx, e.key())
			}
		} else if newer[e.lineage]++; newer[e.lineage] > c.Keep && time.Since(time.UnixMicro(e.created)) >= c.Retain {
			if wanted, err := c.isWanted(ctx, e.id); err != nil {
				return nil, err
			} else if wanted {
				continue
			}
			err = c.remove(ctx, pendingFolder+e.id, runFolder+e.id, e.key())
			delete(ended, e.id)
			delete(pending, e.id)
			c.report.Runs, c.report.Bytes = append(c.report.Runs, e.id), c.report.Bytes+size
		}
		if err != nil {
			return nil, err
		}
	}
	maps.Copy(ended, pending)
	return slices.Collect(maps.Keys(ended)), nil
}

func (c *collector) blobs(ctx context.Context, keptRuns []string) error {
	named, err := fetchAll(ctx, keptRuns, func(ctx context.Context, id string) ([]string, error) {
		run, err := c.store.Run(ctx, id)
		return blobsOf(run), err
	})
	if err != nil {
		return fmt.Errorf("no blob was removed, because a run that may name some cannot be read: %w", err)
	}
	needed := setOf(slices.Concat(named...))
	c.report.Blobs, err = c.sweep(ctx, blobFolder, func(sum string) (bool, error) {
		if needed[sum] {
			return true, nil
		}
		return c.isWanted(ctx, sum)
	})
	return err
}

func (c *collector) uploads(ctx context.Context) error {
	cards, err := c.sizes(ctx, summaryFolder)
	if err != nil {
		return err
	}
	isCard := func(id string) (bool, error) {
		if _, ok := cards[id]; ok {
			return true, nil
		}
		return c.store.bucket.exists(ctx, summaryFolder+id)
	}
	c.report.Uploads, err = c.sweep(ctx, cardFolder, isCard)
	return err
}

// sweep removes the old objects of a folder that are not needed, and counts them.
func (c *collector) sweep(ctx context.Context, folder string, needed func(sum string) (bool, error)) (count int, err error) {
	listed, err := c.store.bucket.list(ctx, folder, "")
	if err != nil {
		return 0, err
	}
	for _, o := range listed {
		if keep, err := needed(path.Base(o.name)); err != nil {
			return count, err
		} else if keep {
			continue
		}
		old := o.modified.Before(c.cutoff)
		if old && !c.DryRun {
			if old, err = c.removeIfOld(ctx, folder+o.name); errors.Is(err, ErrNotFound) {
				continue
			} else if err != nil {
				return count, err
			}
		}
		if old {
			count, c.report.Bytes = count+1, c.report.Bytes+o.size
		} else {
			c.report.Young++
		}
	}
	return count, nil
}

// removeIfOld looks again under the sweep mark, since the object may have been put anew.
func (c *collector) removeIfOld(ctx context.Context, key string) (old bool, err error) {
	err = c.store.sweeping(ctx, key, func() error {
		now, err := c.store.bucket.stat(ctx, key)
		if old = err == nil && now.modified.Before(c.cutoff); !old {
			return err
		}
		return c.store.bucket.remove(ctx, key)
	})
	return old, err
}

func (c *collector) sizes(ctx context.Context, folder string) (map[string]int64, error) {
	listed, err := c.store.bucket.list(ctx, folder, "")
	sizes := make(map[string]int64, len(listed))
	for _, o := range listed {
		sizes[o.name] = o.size
	}
	return sizes, err
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
