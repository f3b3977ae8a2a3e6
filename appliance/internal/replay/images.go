package replay

import (
	"bytes"
	"encoding/base64"
	"strings"
	"sync/atomic"
)

// imageHead is how far into a file the mark of an animation is looked for.
const imageHead = 64 << 10

// mayMove reports whether a file that begins with head may be an animated GIF, PNG, WebP or AVIF.
func mayMove(head []byte) bool {
	// Two frames of one pixel do not fit in less.
	const largestStillPixel = 64
	has := func(at int, mark string) bool { return len(head) >= at && bytes.HasPrefix(head[at:], []byte(mark)) }
	switch {
	case has(0, "GIF8"):
		return len(head) > largestStillPixel
	case has(1, "PNG"):
		chunks, _, _ := bytes.Cut(head, []byte("IDAT"))
		return bytes.Contains(chunks, []byte("acTL")) || len(chunks) == imageHead
	case has(8, "WEBPVP8X"):
		const flags, animated = 20, 2
		return len(head) > flags && head[flags]&animated != 0
	default:
		return has(4, "ftyp") && bytes.Contains(head[:min(len(head), 64)], []byte("avis"))
	}
}

// addressMayMove is mayMove for an image that does not pass the proxy. Only a
// data: address shows what it holds.
func addressMayMove(url string) bool {
	kind, content, _ := strings.Cut(url, ",")
	if !strings.HasPrefix(kind, "data:") {
		return true
	}
	if !strings.HasSuffix(kind, ";base64") {
		return !strings.Contains(kind, "svg")
	}
	head, err := base64.StdEncoding.DecodeString(content[:min(len(content), 2*imageHead)])
	return err != nil || mayMove(head[:min(len(head), imageHead)])
}

// imageSniffer reads the start of an image on its way to the page.
type imageSniffer struct {
	head  []byte
	moves *atomic.Bool
}

func (s *imageSniffer) Write(data []byte) (int, error) {
	if room := imageHead - len(s.head); room > 0 {
		if s.head = append(s.head, data[:min(len(data), room)]...); mayMove(s.head) {
			s.moves.Store(true)
		}
	}
	return len(data), nil
}
