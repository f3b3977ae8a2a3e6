// Package deltadebug finds a small subset that still passes a test, by delta debugging.
package deltadebug

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

// ErrBudget is what a [Test] returns to end the search with the best subset so far.
var ErrBudget = errors.New("the budget is spent")

// Test reports whether a subset will do. It is called from several goroutines.
type Test func(ctx context.Context, kept []int) (bool, error)

// allPairsUpTo is the size up to which every pair of items is tried, not only neighbours.
const allPairsUpTo = 10

// Minimize returns a subset of items, which must pass the test, from which
// neither one item nor two neighbours can go. It runs up to workers tests at
// once, and its result does not depend on their number. Beside an error it
// returns the best subset so far.
func Minimize(ctx context.Context, items []int, workers int, test Test) ([]int, error) {
	s := &search{kept: slices.Clone(items), workers: max(workers, 1), test: test, known: map[string]bool{}}
	for size := len(s.kept); size > 1; size = min((size+1)/2, max(len(s.kept)-1, 1)) {
		if err := s.sweep(ctx, size); err != nil {
			return s.kept, err
		}
	}
	for {
		before := len(s.kept)
		if err := s.sweep(ctx, 1); err != nil {
			return s.kept, err
		}
		if len(s.kept) < before {
			continue
		}
		// Opening a dialog and closing it can only go together.
		if taken, err := s.takeFirst(ctx, withoutPairs(s.kept)); taken < 0 || err != nil {
			return s.kept, err
		}
	}
}

type search struct {
	kept    []int
	workers int
	test    Test
	known   map[string]bool
}

// sweep removes each run of size items that can go. It starts at the end, since
// later items depend on earlier ones.
func (s *search) sweep(ctx context.Context, size int) error {
	for end := len(s.kept); end > 0; {
		var candidates [][]int
		for to := end; to > 0 && len(candidates) < s.workers; to -= size {
			candidates = append(candidates, slices.Concat(s.kept[:max(to-size, 0)], s.kept[to:]))
		}
		taken, err := s.takeFirst(ctx, candidates)
		if err != nil {
			return err
		}
		if taken < 0 {
			taken = len(candidates) - 1
		}
		end -= (taken + 1) * size
	}
	return nil
}

func withoutPairs(items []int) [][]int {
	var candidates [][]int
	for gap := 1; gap == 1 || gap < len(items) && len(items) <= allPairsUpTo; gap++ {
		for i := 0; i+gap < len(items); i++ {
			candidates = append(candidates, slices.Concat(items[:i], items[i+1:i+gap], items[i+gap+1:]))
		}
	}
	return candidates
}

// takeFirst keeps the first candidate that passes, and returns its index or -1.
func (s *search) takeFirst(ctx context.Context, candidates [][]int) (int, error) {
	for start := 0; start < len(candidates); start += s.workers {
		batch := candidates[start:min(start+s.workers, len(candidates))]
		passed := make([]bool, len(batch))
		var tests errgroup.Group
		for i, candidate := range batch {
			var known bool
			if passed[i], known = s.known[fmt.Sprint(candidate)]; !known {
				tests.Go(func() (err error) {
					passed[i], err = s.test(ctx, candidate)
					return err
				})
			}
		}
		err := tests.Wait()
		for i, candidate := range batch {
			s.known[fmt.Sprint(candidate)] = passed[i]
		}
		if i := slices.Index(passed, true); i >= 0 {
			s.kept = batch[i]
			return start + i, err
		} else if err != nil {
			return -1, err
		}
	}
	return -1, nil
}
