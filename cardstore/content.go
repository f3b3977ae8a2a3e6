package cardstore

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"
	"time"
)

// Objects named by their hash can be written by one process while another
// deletes them. The deleter sets a sweep mark and then looks at the object's
// age; the writer writes and then looks for a mark. So one sees the other.
const (
	// sweepLease is how long a mark holds when its maker has died.
	sweepLease = 30 * time.Second
	sweepPoll  = 10 * time.Millisecond
)

func sweepKey(key string) string { return sweepFolder + strings.ReplaceAll(key, "/", "-") }

// putContent writes an object that is named by its hash, so that it survives
// a deletion that was under way.
func (s *Store) putContent(ctx context.Context, key string, content io.ReaderAt, size int64) error {
	for {
		if err := s.bucket.put(ctx, key, content, size, replace); err != nil {
			return err
		}
		if err := s.awaitSweep(ctx, key); err != nil {
			return err
		}
		if exists, err := s.bucket.exists(ctx, key); exists || err != nil {
			return err
		}
	}
}

func (s *Store) awaitSweep(ctx context.Context, key string) error {
	for began := time.Now(); ; {
		mark, err := s.bucket.stat(ctx, sweepKey(key))
		if err != nil {
			return ignore(err, ErrNotFound)
		}
		if time.Since(mark.modified) > sweepLease || time.Since(began) > sweepLease {
			return s.bucket.remove(ctx, sweepKey(key))
		}
		select {
		case <-time.After(sweepPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// sweeping runs remove while it holds the sweep mark of key.
func (s *Store) sweeping(ctx context.Context, key string, remove func() error) error {
	for {
		err := s.bucket.put(ctx, sweepKey(key), bytes.NewReader(nil), 0, ifAbsent)
		var outage *UnavailableError
		// A full store must still be able to delete, and takes no writes to race with.
		if err == nil || errors.As(err, &outage) && outage.Full {
			break
		}
		if !errors.Is(err, ErrExists) {
			return err
		}
		if err := s.awaitSweep(ctx, key); err != nil {
			return err
		}
	}
	return errors.Join(remove(), s.bucket.remove(context.WithoutCancel(ctx), sweepKey(key)))
}

// getContent streams an object that should have this hash.
func (s *Store) getContent(ctx context.Context, key, sum string) (io.ReadCloser, int64, error) {
	body, size, err := s.bucket.get(ctx, key)
	if err != nil {
		return nil, 0, err
	}
	return &hashedReader{ReadCloser: body, key: key, want: sum, left: size, hash: sha256.New()}, size, nil
}

func (s *Store) verify(ctx context.Context, key, sum string) error {
	content, _, err := s.getContent(ctx, key, sum)
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(io.Discard, content)
	return err
}

// hashedReader withholds the last bytes of damaged content, so that whoever
// passes it on cannot pass on all of it.
type hashedReader struct {
	io.ReadCloser
	key, want string
	left      int64
	hash      hash.Hash
}

func (r *hashedReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	r.hash.Write(p[:n])
	r.left -= int64(n)
	if (r.left == 0 || errors.Is(err, io.EOF)) && hex.EncodeToString(r.hash.Sum(nil)) != r.want {
		return 0, fmt.Errorf("%s does not fit its hash: it is %w", r.key, ErrDamaged)
	}
	return n, err
}
