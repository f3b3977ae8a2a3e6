package cardstore

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"github.com/reprobox/reprobox/cardstore/embedded"
)

const parallelReads = 16

// bucket is all that the store asks of S3, with the store's own errors.
type bucket struct {
	client    *minio.Core
	name      string
	location  string
	transport *http.Transport
	// server is nil when the bucket is remote.
	server *embedded.Server
}

type object struct {
	// name is the key, less the folder that was listed.
	name     string
	size     int64
	modified time.Time
}

type writeMode bool

const (
	replace  writeMode = false
	ifAbsent writeMode = true
)

func (b *bucket) put(ctx context.Context, key string, content io.ReaderAt, size int64, mode writeMode) error {
	// One request for each object: a killed multipart upload would leave parts behind.
	options := minio.PutObjectOptions{DisableMultipart: true, DisableContentSha256: b.server != nil || size == 0}
	if mode == ifAbsent {
		options.SetMatchETagExcept("*")
	}
	err := b.whenFree(ctx, func() error {
		_, err := b.client.Client.PutObject(ctx, b.name, key, io.NewSectionReader(content, 0, size), size, options)
		return err
	})
	if mode == ifAbsent && statusOf(err) == http.StatusNotImplemented {
		return ErrUnconditional
	}
	if err = s3Error(ctx, err); mode == ifAbsent && Retryable(err) {
		// A server that refuses a large body may drop the connection without an answer.
		if exists, _ := b.exists(ctx, key); exists {
			return ErrExists
		}
	}
	return err
}

// whenFree repeats a write while a remote server says that its key is busy, a second or two apart.
func (b *bucket) whenFree(ctx context.Context, write func() error) error {
	const turns = 6
	for turn := 1; ; turn++ {
		if err := write(); turn == turns || b.server != nil || !keyBusy(err) {
			return err
		}
		select {
		case <-time.After(time.Second + rand.N(time.Second)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (b *bucket) putJSON(ctx context.Context, key string, value any, mode writeMode) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return b.put(ctx, key, bytes.NewReader(text), int64(len(text)), mode)
}

// mark makes an empty object, whose key is all that it says.
func (b *bucket) mark(ctx context.Context, key string) error {
	if exists, err := b.exists(ctx, key); exists || err != nil {
		return err
	}
	return b.put(ctx, key, bytes.NewReader(nil), 0, replace)
}

func (b *bucket) get(ctx context.Context, key string) (io.ReadCloser, int64, error) {
	body, info, _, err := b.client.GetObject(ctx, b.name, key, minio.GetObjectOptions{})
	if err != nil {
		return nil, 0, s3Error(ctx, err)
	}
	return download{body, func(err error) error { return s3Error(ctx, err) }}, info.Size, nil
}

// download reports a broken connection as an outage.
type download struct {
	io.ReadCloser
	classify func(error) error
}

func (d download) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	if !errors.Is(err, io.EOF) {
		err = d.classify(err)
	}
	return n, err
}

func (b *bucket) getJSON(ctx context.Context, key string, value any) error {
	body, _, err := b.get(ctx, key)
	if err != nil {
		return err
	}
	defer body.Close()
	text, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s is %w (%w)", key, ErrDamaged, err)
	}
	return nil
}

func (b *bucket) stat(ctx context.Context, key string) (object, error) {
	info, err := b.client.StatObject(ctx, b.name, key, minio.StatObjectOptions{})
	return object{name: key, size: info.Size, modified: info.LastModified}, s3Error(ctx, err)
}

func (b *bucket) exists(ctx context.Context, key string) (bool, error) {
	_, err := b.stat(ctx, key)
	return err == nil, ignore(err, ErrNotFound)
}

// remove succeeds also when there is no such object.
func (b *bucket) remove(ctx context.Context, keys ...string) error {
	for _, key := range keys {
		err := b.whenFree(ctx, func() error { return b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{}) })
		if err := ignore(s3Error(ctx, err), ErrNotFound); err != nil {
			return err
		}
	}
	return nil
}

// list returns the objects below folder whose names begin with prefix, by name.
func (b *bucket) list(ctx context.Context, folder, prefix string) ([]object, error) {
	var objects []object
	options := minio.ListObjectsOptions{Prefix: folder + prefix, Recursive: true, FetchOwner: new(false)}
	for info := range b.client.ListObjectsIter(ctx, b.name, options) {
		if info.Err != nil {
			return nil, s3Error(ctx, info.Err)
		}
		// Folders, a server's temporary files and a desktop's droppings are not ours.
		if !strings.HasSuffix(info.Key, "/") && !strings.Contains("/"+info.Key, "/.") {
			objects = append(objects, object{name: strings.TrimPrefix(info.Key, folder), size: info.Size, modified: info.LastModified})
		}
	}
	slices.SortFunc(objects, func(a, b object) int { return strings.Compare(a.name, b.name) })
	return objects, ctx.Err()
}

// fetchAll calls fetch for several items at a time and keeps their order. It
// leaves out those that were deleted since they were listed.
func fetchAll[In, Out any](ctx context.Context, items []In, fetch func(context.Context, In) (Out, error)) ([]Out, error) {
	results, found := make([]Out, len(items)), make([]bool, len(items))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, item := range items {
		group.Go(func() (err error) {
			results[i], err = fetch(ctx, item)
			found[i] = err == nil
			return ignore(err, ErrNotFound)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	kept := results[:0]
	for i, result := range results {
		if found[i] {
			kept = append(kept, result)
		}
	}
	return kept, nil
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}
