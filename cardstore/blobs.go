package cardstore

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	// blobsInMemory is the size up to which a blob needs no temporary file.
	blobsInMemory = 4 << 20
	// blobFreshness is the age from which a blob is written again when it is
	// put, which gives it a new grace period before [Store.GC].
	blobFreshness = 10 * time.Minute
)

func blobKey(sum string) string { return blobFolder + sum[:2] + "/" + sum }

// PutBlob keeps content under its hash, once however often it is put.
func (s *Store) PutBlob(ctx context.Context, content io.Reader) (card.Blob, error) {
	head, err := io.ReadAll(io.LimitReader(content, blobsInMemory))
	if err != nil {
		return card.Blob{}, err
	}
	if len(head) < blobsInMemory {
		sum := sha256.Sum256(head)
		b := card.Blob{SHA256: hex.EncodeToString(sum[:]), Size: int64(len(head))}
		return b, s.putBlob(ctx, b, bytes.NewReader(head))
	}
	spool, err := s.cache.spool(io.MultiReader(bytes.NewReader(head), content))
	if err != nil {
		return card.Blob{}, err
	}
	defer spool.discard()
	return spool.Blob, s.putBlob(ctx, spool.Blob, spool.file)
}

func (s *Store) putBlob(ctx context.Context, b card.Blob, content io.ReaderAt) error {
	done, err := s.writers.take(ctx, blobKey(b.SHA256))
	if err != nil {
		return err
	}
	defer done()
	stored, err := s.bucket.stat(ctx, blobKey(b.SHA256))
	if ignore(err, ErrNotFound) != nil {
		return err
	}
	if err == nil && stored.size == b.Size && time.Since(stored.modified) < blobFreshness {
		return nil
	}
	return s.putContent(ctx, blobKey(b.SHA256), content, b.Size)
}

// OpenBlob streams the blob with this hash. The read fails before its end if
// the content no longer fits the hash.
func (s *Store) OpenBlob(ctx context.Context, sum string) (content io.ReadCloser, size int64, err error) {
	if !card.IsHash(sum) {
		return nil, 0, about("blob", sum, ErrNotFound)
	}
	content, size, err = s.getContent(ctx, blobKey(sum), sum)
	return content, size, about("blob", sum, err)
}

// TouchBlob gives a blob a new grace period. Call it before writing a record
// that names an old blob, as a baseline does, or a running GC may take the blob.
func (s *Store) TouchBlob(ctx context.Context, sum string) error {
	content, _, err := s.OpenBlob(ctx, sum)
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = s.PutBlob(ctx, content)
	return err
}

// Blobs is the store's blobs as a card.BlobStore that works while ctx lasts.
func (s *Store) Blobs(ctx context.Context) card.BlobStore { return boundBlobs{ctx, s} }

type boundBlobs struct {
	ctx   context.Context
	store *Store
}

func (b boundBlobs) Put(r io.Reader) (card.Blob, error) { return b.store.PutBlob(b.ctx, r) }

func (b boundBlobs) Open(blob card.Blob) (io.ReadCloser, error) {
	content, _, err := b.store.OpenBlob(b.ctx, blob.SHA256)
	return content, err
}
