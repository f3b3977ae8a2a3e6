package answer

import (
	"bytes"
	"io"
	"sync"
)

// stream serves the chunks of a blob from a window in memory. A blob in a zip
// cannot seek, so opening it for each chunk would take quadratic time, and
// holding it open would leak when the page stops reading.
type stream struct {
	content content

	mu     sync.Mutex
	start  int64
	window []byte
}

// smallestWindow is read at once. Later windows double, which keeps the reading linear.
const smallestWindow = 1 << 20

func (s *stream) read(from, size int64) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if from < s.start || from+size > s.start+int64(len(s.window)) {
		ahead := s.content
		ahead.offset, ahead.size = ahead.offset+from, min(max(size, from, smallestWindow), ahead.size-from)
		window, err := ahead.read()
		if err != nil {
			return nil, err
		}
		s.start, s.window = from, window
	}
	return s.window[from-s.start:][:size], nil
}

func (s *stream) opener(from, size int64) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) {
		data, err := s.read(from, size)
		if err != nil {
			return nil, err
		}
		return io.NopCloser(bytes.NewReader(data)), nil
	}
}
