package capture

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// limited notes the first case of a limit. It needs the lock.
func (s *Session) limited(code, detail string) {
	if !slices.ContainsFunc(s.limitations, func(known card.Limitation) bool { return known.Code == code }) {
		s.limitations = append(s.limitations, card.Limitation{Code: code, Detail: detail})
	}
}

// limitsMet lists what the page has told of, and what shows only in its traffic.
func (s *Session) limitsMet(exchanges []card.Exchange) []card.Limitation {
	svg, video := slices.IndexFunc(exchanges, s.isAnimatedSVG), slices.IndexFunc(exchanges, isUnseekableVideo)
	s.mu.Lock()
	defer s.mu.Unlock()
	if svg >= 0 {
		s.limited("animated_svg_image", exchanges[svg].Request.URL+" is an SVG image that moves; Chromium blurs its clock by 0.1 ms, so frames that show it may differ")
	}
	if video >= 0 {
		s.limited("unseekable_video", "the server of "+exchanges[video].Request.URL+" takes no Range, so in a replay the video's picture stays on its first frame")
	}
	if s.readings.ShowsNewBlobURL() {
		s.limited("blob_url", "the page shows a blob URL that it also loads from markup, a style sheet or another realm: that address is new in each replay")
	}
	return slices.Clone(s.limitations)
}

func (s *Session) isAnimatedSVG(x card.Exchange) bool {
	if x.Kind != card.KindImage || x.Response == nil || !strings.Contains(x.Response.Header.Get("Content-Type"), "svg") {
		return false
	}
	body, _ := card.ReadBlob(s.Blobs, x.Response.Body)
	return bytes.Contains(body, []byte("<animate")) || bytes.Contains(body, []byte("@keyframes"))
}

func isUnseekableVideo(x card.Exchange) bool {
	r := x.Response
	return x.Kind == card.KindMedia && r != nil && r.Status == http.StatusOK &&
		strings.HasPrefix(r.Header.Get("Content-Type"), "video/") && r.Header.Get("Accept-Ranges") != "bytes"
}

// blockedByEmbedderPolicy reports whether Chromium's name for a load's failure is one of those of COEP.
func blockedByEmbedderPolicy(failure string) bool { return strings.Contains(failure, "Coep") }
