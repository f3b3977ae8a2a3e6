package cardstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
)

// Layout is the version of the bucket's layout that this package reads and writes.
const Layout = 1

// Where things are in the bucket.
const (
	layoutKey      = "layout.json"
	catalogKey     = "catalog.json"
	cardFolder     = "cards/"
	summaryFolder  = "summaries/"
	lineageFolder  = "lineages/"
	pendingFolder  = "pending/"
	runFolder      = "runs/"
	runIndexFolder = "run-index/"
	blobFolder     = "blobs/"
	recordFolder   = "records/"
	sweepFolder    = "sweeping/"
)

const defaultCacheSize = 2 << 30

// Config says where a store is.
type Config struct {
	// Dir is the data folder. Its subfolder cache holds copies that can be
	// deleted, and its subfolder store is the bucket unless S3 names one.
	Dir string
	S3  S3
	// CacheSize bounds the bytes of card files in the cache; 0 is 2 GiB.
	CacheSize int64
}

// S3 names a bucket on a server of any make that honours If-None-Match.
type S3 struct {
	// Endpoint is an http or https URL. Empty means the embedded server.
	Endpoint string
	// Bucket is made when it is missing; empty is "reprobox".
	Bucket string
	Region string
	// Without an AccessKey, the keys come from the environment, AWS's shared files or the machine's role.
	AccessKey, SecretKey string
}

// Store is an open store.
type Store struct {
	bucket  *bucket
	cache   *cache
	catalog catalog
	writers turns
}

// Open opens a store, and sets it up when it is empty.
func Open(ctx context.Context, config Config) (*Store, error) {
	if config.Dir == "" {
		return nil, errors.New("open the store: no data folder is named")
	}
	dir, err := filepath.Abs(config.Dir)
	if err != nil {
		return nil, err
	}
	s := &Store{}
	if s.cache, err = newCache(filepath.Join(dir, "cache"), cmp.Or(config.CacheSize, defaultCacheSize)); err != nil {
		return nil, fmt.Errorf("use the data folder %s: %w; name one that you can write to in REPROBOX_HOME", dir, err)
	}
	if config.S3.Endpoint == "" {
		s.bucket, err = embeddedBucket(filepath.Join(dir, "store"))
	} else {
		s.bucket, err = remoteBucket(ctx, config.S3)
	}
	if err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	if err := s.checkLayout(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store at %s: %w", s.Location(), err), s.Close())
	}
	return s, nil
}

func (s *Store) checkLayout(ctx context.Context) error {
	marker := struct {
		Layout int `json:"layout"`
	}{}
	err := s.bucket.getJSON(ctx, layoutKey, &marker)
	if errors.Is(err, ErrNotFound) {
		marker.Layout = Layout
		if err = s.bucket.putJSON(ctx, layoutKey, marker, ifAbsent); errors.Is(err, ErrExists) {
			err = s.bucket.getJSON(ctx, layoutKey, &marker)
		}
	}
	if err == nil && marker.Layout > Layout {
		return fmt.Errorf("it has layout %d, and this version knows %d: %w", marker.Layout, Layout, ErrNewerLayout)
	}
	if err != nil || s.bucket.server != nil {
		return err
	}
	// The marker exists, so writing it once more tells whether the server honours the condition.
	var outage *UnavailableError
	switch err := s.bucket.putJSON(ctx, layoutKey, marker, ifAbsent); {
	case err == nil:
		return ErrUnconditional
	case errors.Is(err, ErrExists), errors.Is(err, errDenied), errors.As(err, &outage) && outage.Full:
		return nil // Where nothing can be written, nothing can be replaced.
	default:
		return err
	}
}

// Location is the bucket's folder or URL, for people.
func (s *Store) Location() string { return s.bucket.location }

// Ping reports whether the store answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.bucket.stat(ctx, layoutKey)
	return about("object", layoutKey, err)
}

// Close releases the store. Cards that are open stay readable until they are closed.
func (s *Store) Close() error {
	s.cache.close()
	return s.bucket.close()
}
