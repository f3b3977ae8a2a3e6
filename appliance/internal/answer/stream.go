package answer

import (
	"io"
	"runtime"
	"sync"
)

// stream serves the chunks of a blob, holding none of them. A blob in a zip cannot
// seek, so opening it for each chunk would take quadratic time: one chunk leaves
// its reader to the next.
type stream struct {
	content content

	mu   sync.Mutex
	idle *cursor
}

// cursor is an open blob, read up to at.
type cursor struct {
	io.ReadCloser
	at int64
	// forget cancels the closing of a cursor whose page has stopped reading.
	forget runtime.Cleanup
}

func (s *stream) open(from, size int64) (io.ReadCloser, error) {
	c, err := s.take(from)
	if err != nil {
		return nil, err
	}
	return &chunkReader{LimitedReader: io.LimitedReader{R: c, N: size}, stream: s, cursor: c, end: from + size}, nil
}

func (s *stream) take(from int64) (*cursor, error) {
	if c := s.swap(nil); c != nil {
		if c.at <= from {
			if _, err := io.CopyN(io.Discard, c, from-c.at); err == nil {
				return c, nil
			}
		}
		_ = c.Close()
	}
	r, err := s.content.open(from, s.content.size-from)
	return &cursor{ReadCloser: r}, err
}

// swap makes next the idle cursor, and returns the one before.
func (s *stream) swap(next *cursor) *cursor {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.idle
	if before != nil {
		before.forget.Stop()
	}
	if s.idle = next; next != nil {
		next.forget = runtime.AddCleanup(s, func(r io.Closer) { _ = r.Close() }, io.Closer(next.ReadCloser))
	}
	return before
}

type chunkReader struct {
	io.LimitedReader
	stream *stream
	cursor *cursor
	end    int64
}

func (r *chunkReader) Close() error {
	spent := r.cursor
	if r.N == 0 && r.end < r.stream.content.size {
		r.cursor.at = r.end
		spent = r.stream.swap(r.cursor)
	}
	if spent == nil {
		return nil
	}
	return spent.Close()
}
