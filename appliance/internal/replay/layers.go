package replay

import (
	"bytes"
	"sync/atomic"
)

// layerSniffer looks for will-change in code on its way to the page. A layer with it
// keeps the scale of the frame in which it was first drawn, however blurred it gets.
type layerSniffer struct {
	// text begins with the end of the last write, in which the word may have begun.
	text  []byte
	found *atomic.Bool
}

func (s *layerSniffer) Write(data []byte) (int, error) {
	const inCSS, inScript = "will-change", "willChange"
	s.text = append(s.text, data...)
	if bytes.Contains(s.text, []byte(inCSS)) || bytes.Contains(s.text, []byte(inScript)) {
		s.found.Store(true)
	}
	s.text = append(s.text[:0], s.text[max(0, len(s.text)-len(inCSS)):]...)
	return len(data), nil
}
