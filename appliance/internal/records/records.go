// Package records deletes stored records in bulk.
package records

import (
	"context"
	"strings"

	"github.com/reprobox/reprobox/cardstore"
)

// DeleteOfRuns is for records whose key is RUN or RUN/MORE.
func DeleteOfRuns[T any](ctx context.Context, records cardstore.Collection[T], runs map[string]bool) error {
	keys, err := records.Keys(ctx, "")
	for _, key := range keys {
		if run, _, _ := strings.Cut(key, "/"); err == nil && runs[run] {
			err = records.Delete(ctx, key)
		}
	}
	return err
}

// DeleteWhere returns how many records were doomed.
func DeleteWhere[T any](ctx context.Context, records cardstore.Collection[T], doomed func(T) bool) (int, error) {
	all, err := records.List(ctx, "")
	if err != nil {
		return 0, err
	}
	var keys []string
	for _, record := range all {
		if doomed(record.Value) {
			keys = append(keys, record.Key)
		}
	}
	return len(keys), DeleteKeys(ctx, records, keys)
}

// DeleteKeys stops at the first error.
func DeleteKeys[T any](ctx context.Context, records cardstore.Collection[T], keys []string) error {
	for _, key := range keys {
		if err := records.Delete(ctx, key); err != nil {
			return err
		}
	}
	return nil
}
