package browser

import (
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/emulation"
)

var chromeVersion = regexp.MustCompile(`Chrome/((\d+)[\d.]*)`)

// clientHints is what navigator.userAgentData says of the browser with this user agent,
// which an override would leave empty. It follows from the text alone, so every machine
// gives the same. It is nil for a browser that has no such object.
func (s Setup) clientHints() *emulation.UserAgentMetadata {
	userAgent := s.Environment.UserAgent
	version := chromeVersion.FindStringSubmatch(userAgent)
	if version == nil || !s.ClientHints {
		return nil
	}
	// Chromium always lists one brand that does not exist, so that no page relies on the list's order.
	const unknown = "Not.A/Brand"
	hints := &emulation.UserAgentMetadata{
		Brands:          []*emulation.UserAgentBrandVersion{{Brand: "Chromium", Version: version[2]}, {Brand: unknown, Version: "99"}},
		FullVersionList: []*emulation.UserAgentBrandVersion{{Brand: "Chromium", Version: version[1]}, {Brand: unknown, Version: "99.0.0.0"}},
		Platform:        "Linux", Architecture: "x86", Bitness: "64", Mobile: s.Environment.Device.Mobile || strings.Contains(userAgent, "Mobile"),
	}
	switch {
	case strings.Contains(userAgent, "Android"):
		hints.Platform, hints.Architecture, hints.Bitness = "Android", "", ""
	case strings.Contains(userAgent, "Windows"):
		hints.Platform = "Windows"
	case strings.Contains(userAgent, "Macintosh"):
		hints.Platform = "macOS"
	case strings.Contains(userAgent, "CrOS"):
		hints.Platform = "Chrome OS"
	}
	return hints
}
