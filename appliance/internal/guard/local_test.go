package guard

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"testing"
)

func TestAPublicPageReachesOnlyTheLocalAddressesThatAreNamed(t *testing.T) {
	const (
		opens  = "Accept: text/html|Sec-Fetch-Dest: document"
		public = "Accept: */*|Sec-Fetch-Site: cross-site|Origin: https://shop.test"
	)
	pages := policy(t, func(c *Config) {
		c.Allowed, c.Asked = []string{"127.0.0.1:7000"}, []string{"localhost", "localhost:7001"}
	}).Pages("http://localhost:3000/start")
	for _, c := range []struct {
		why, url, headers string
		allowed           bool
	}{
		{"the app", "http://localhost:3000/", opens, true},
		{"its API, with no word of who asks", "http://127.0.0.1:4000/", "Accept: */*", true},
		{"a public script", "https://cdn.test/lib.js", "Accept: */*", true},
		{"which is no public page", "http://127.0.0.1:4001/", "Accept: */*", true},
		{"a public frame", "https://shop.test/", "Accept: text/html", true},

		{"its fetch", "http://localhost:5432/", public, false},
		{"its fetch of a port that the app uses", "http://127.0.0.1:4000/", public, false},
		{"its picture with no referrer", "http://127.0.0.1:4000/", "Accept: image/*|Sec-Fetch-Site: cross-site", false},
		{"its sandboxed frame", "http://[::1]:5432/", "Accept: */*|Origin: null", false},
		{"its socket", "http://0.0.0.0:5432/", "Origin: https://shop.test", false},
		{"its form", "http://localhost:5432/", opens + "|Origin: https://shop.test", false},
		{"its redirect of a tab that was opened on it", "http://localhost:5432/", opens + "|Sec-Fetch-Site: none", false},
		{"a name for the loopback", "http://dev.test:5432/", public, false},

		{"the capture's own address", "http://127.0.0.1:3000/", public, true},
		{"the app's address", "http://dev.test:5173/", public, true},
		{"a port that the project lists", "http://localhost:7000/", public, true},
		{"a port that the caller lists", "http://localhost:7001/", public, true},
		{"the way back from a sign-in", "http://127.0.0.1:4000/callback", opens + "|Referer: https://shop.test/", true},
		{"a source map", "http://127.0.0.1:4000/app.js.map", "User-Agent: Chrome", true},
		{"the local page's fetch", "http://127.0.0.1:4002/", "Accept: */*|Origin: http://localhost:3000", true},
		{"its picture", "http://127.0.0.1:4003/", "Accept: image/*|Referer: http://dev.test:5173/50%off", true},
		{"its picture with no referrer", "http://localhost:4004/", "Accept: image/*|Sec-Fetch-Site: same-site", true},
	} {
		r, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, c.url, nil)
		for header := range strings.SplitSeq(c.headers, "|") {
			name, value, _ := strings.Cut(header, ": ")
			r.Header.Set(name, value)
		}
		if _, err := pages.Proxy(r); (err == nil) != c.allowed || err != nil && !errors.As(err, new(*RefusedError)) {
			t.Errorf("%s, %s: %v", c.why, c.url, err)
		}
	}
}

func TestANamedHostCannotMoveOntoTheLoopback(t *testing.T) {
	for _, later := range [][]netip.Addr{{netip.MustParseAddr("127.0.0.1")}, nil} {
		answer := []netip.Addr{netip.MustParseAddr("11.0.0.2")}
		p := policy(t, func(c *Config) {
			c.Own = nil
			c.Resolve = func(context.Context, string, string) ([]netip.Addr, error) { return answer, nil }
		})
		first := outcome(t, p, "shop.test:443")
		answer = later
		if second := outcome(t, p, "shop.test:5432"); first != "direct 11.0.0.2:443" || strings.HasPrefix(second, "caller") {
			t.Errorf("with %v: first %s, then %s", later, first, second)
		}
	}
}

func TestAWidgetIsAsLocalAsItsServer(t *testing.T) {
	for server, allowed := range map[string]bool{"https://shop.test/mcp": false, "http://localhost:3000/mcp": true, "ws://stdio.tunnel.localhost": true} {
		r, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://localhost:5432/", nil)
		r.Header.Set("Origin", "http://widget.localhost")
		if _, err := policy(t, nil).PagesOf(t.Context(), server).Proxy(r); (err == nil) != allowed {
			t.Errorf("the server %q: %v", server, err)
		}
	}
}
