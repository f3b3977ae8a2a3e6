package cardstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// noLineage files the runs of scenarios, which have no card. No lineage has a dot.
const noLineage = "no.lineage"

// unlisted files the runs of experiments, which come by the hundred.
const unlisted = "in.experiment"

// runEntry is a run in the index: an empty object whose key says enough to
// order and choose runs without reading them.
type runEntry struct {
	lineage, card, id string
	// created is in microseconds since 1970.
	created int64
	written time.Time
}

func entryOf(run evidence.Run) runEntry {
	if run.Experiment != "" {
		run.Lineage = unlisted
	}
	return runEntry{lineage: cmp.Or(run.Lineage, noLineage), card: run.Card, id: run.ID, created: run.CreatedAt.UnixMicro()}
}

func (e runEntry) key() string {
	return fmt.Sprintf("%s%s/%d.%s.%s", runIndexFolder, e.lineage, e.created, e.card, e.id)
}

// runIndex lists the runs of a lineage, or of all when it is empty, newest first.
func (s *Store) runIndex(ctx context.Context, lineage string) ([]runEntry, error) {
	if lineage != "" {
		if !nameForm.MatchString(lineage) {
			return nil, nil
		}
		lineage += "/"
	}
	listed, err := s.bucket.list(ctx, runIndexFolder, lineage)
	if err != nil {
		return nil, err
	}
	entries := make([]runEntry, 0, len(listed))
	for _, o := range listed {
		folder, name, _ := strings.Cut(o.name, "/")
		parts := strings.Split(name, ".")
		if created, err := strconv.ParseInt(parts[0], 10, 64); err == nil && len(parts) == 3 {
			entries = append(entries, runEntry{lineage: folder, card: parts[1], id: parts[2], created: created, written: o.modified})
		}
	}
	slices.SortFunc(entries, func(a, b runEntry) int { return cmp.Or(cmp.Compare(b.created, a.created), cmp.Compare(b.id, a.id)) })
	return entries, nil
}
