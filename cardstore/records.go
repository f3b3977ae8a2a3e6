package cardstore

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Collection holds small JSON records of one kind, such as links or tokens.
// A key is any text of 1 to 256 bytes.
type Collection[T any] struct {
	store *Store
	kind  string
}

// Record is a value and its key.
type Record[T any] struct {
	Key   string
	Value T
}

// Records returns the collection of a kind, which is a constant made of
// letters, digits, - and _.
func Records[T any](s *Store, kind string) Collection[T] {
	if !nameForm.MatchString(kind) {
		panic(fmt.Sprintf("cardstore: %q cannot name a kind of record", kind))
	}
	return Collection[T]{store: s, kind: kind}
}

// Get returns a record, or ErrNotFound.
func (c Collection[T]) Get(ctx context.Context, key string) (value T, err error) {
	if !usableKey(key) {
		return value, about(c.kind, key, ErrNotFound)
	}
	err = c.store.bucket.getJSON(ctx, c.objectKey(key), &value)
	return value, about(c.kind, key, err)
}

// Put writes a record, in place of any with that key.
func (c Collection[T]) Put(ctx context.Context, key string, value T) error {
	return c.write(ctx, key, value, replace)
}

// Create writes a record unless its key is taken. Of several calls at once,
// one succeeds and the others return ErrExists.
func (c Collection[T]) Create(ctx context.Context, key string, value T) error {
	return c.write(ctx, key, value, ifAbsent)
}

func (c Collection[T]) write(ctx context.Context, key string, value T, mode writeMode) error {
	if !usableKey(key) {
		return about(c.kind, key, fmt.Errorf("%w; give 1 to %d bytes", ErrBadName, maxKey))
	}
	return about(c.kind, key, c.store.bucket.putJSON(ctx, c.objectKey(key), value, mode))
}

// Delete removes a record. It succeeds also when there is none.
func (c Collection[T]) Delete(ctx context.Context, key string) error {
	if !usableKey(key) {
		return nil
	}
	return about(c.kind, key, c.store.bucket.remove(ctx, c.objectKey(key)))
}

// Keys lists the keys that begin with prefix, in order.
func (c Collection[T]) Keys(ctx context.Context, prefix string) ([]string, error) {
	if len(prefix) > maxKey {
		return nil, nil
	}
	listed, err := c.store.bucket.list(ctx, recordFolder+c.kind+"/", escapeKey(prefix))
	var keys []string
	for _, o := range listed {
		if key, ok := unescapeKey(o.name); ok {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys, err
}

// List returns the records whose keys begin with prefix, in the keys' order.
func (c Collection[T]) List(ctx context.Context, prefix string) ([]Record[T], error) {
	keys, err := c.Keys(ctx, prefix)
	if err != nil {
		return nil, err
	}
	return fetchAll(ctx, keys, func(ctx context.Context, key string) (Record[T], error) {
		value, err := c.Get(ctx, key)
		return Record[T]{Key: key, Value: value}, err
	})
}

const (
	maxKey       = 256
	recordSuffix = ".json"
	// longestSegment keeps each part of an object's key short enough for a file's name.
	longestSegment = 200
)

func usableKey(key string) bool { return key != "" && len(key) <= maxKey }

func (c Collection[T]) objectKey(key string) string {
	return recordFolder + c.kind + "/" + escapeKey(key) + recordSuffix
}

// escapeKey writes each byte but a-z, 0-9 and - as _ and two hex digits, so
// that keys stay apart on any file system and a prefix stays a prefix.
func escapeKey(key string) string {
	var escaped []byte
	for _, c := range []byte(key) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' {
			escaped = append(escaped, c)
		} else {
			escaped = fmt.Appendf(escaped, "_%02x", c)
		}
	}
	var segments []string
	for segment := range slices.Chunk(escaped, longestSegment) {
		segments = append(segments, string(segment))
	}
	return strings.Join(segments, "/")
}

func unescapeKey(name string) (string, bool) {
	escaped, ours := strings.CutSuffix(name, recordSuffix)
	key, err := strconv.Unquote(`"` + strings.NewReplacer("/", "", "_", `\x`).Replace(escaped) + `"`)
	return key, ours && err == nil
}
