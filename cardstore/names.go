package cardstore

import (
	"context"
	"regexp"
	"slices"
)

// nameForm is what a run's id, a lineage and a kind of record look like.
var nameForm = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// resolve completes prefix to the name of one object in any of the folders.
func (s *Store) resolve(ctx context.Context, prefix string, folders ...string) (string, error) {
	if !nameForm.MatchString(prefix) {
		return "", ErrNotFound
	}
	for _, folder := range folders {
		if exists, err := s.bucket.exists(ctx, folder+prefix); exists || err != nil {
			return prefix, err
		}
	}
	var names []string
	for _, folder := range folders {
		objects, err := s.bucket.list(ctx, folder, prefix)
		if err != nil {
			return "", err
		}
		for _, o := range objects {
			names = append(names, o.name)
		}
	}
	slices.Sort(names)
	switch names = slices.Compact(names); len(names) {
	case 0:
		return "", ErrNotFound
	case 1:
		return names[0], nil
	default:
		return "", &AmbiguousError{Prefix: prefix, IDs: names[:min(len(names), 5)]}
	}
}
