package guard

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"golang.org/x/net/http/httpproxy"
)

// No test here opens a connection, except to its own loopback server: names are
// looked up in this table, and a dial is only noted.
var zone = map[string]string{
	"cdn.test": "11.0.0.1", "shop.test": "11.0.0.2", "staging.test": "10.0.0.5", "db.test": "10.0.0.6", "a.corp.test": "192.168.1.1",
	"lab.test": "172.16.5.5", "mixed.test": "10.0.0.6 11.0.0.3", "mapped.test": "::ffff:10.0.0.6", "rebound.test": "127.0.0.1",
	"dev.test": "127.0.0.1", "sly.test": "169.254.0.9", "s3.test": "172.16.0.2", "xn--bcher-kva.test": "10.0.0.7",
}

type noted struct {
	net.Conn
	how string
}

func note(how string) Dialer {
	return func(_ context.Context, _, address string) (net.Conn, error) {
		return noted{how: how + " " + address}, nil
	}
}

func policy(t *testing.T, edit func(*Config)) *Policy {
	config := Config{
		Allowed:  []string{"*.corp.test", "172.16.0.0/16", "192.168.9.9:8080", "169.254.7.7"},
		Named:    []string{"https://Shop.test/cart", "staging.test:3000", "http://dev.test:5173", "hosts-file.test", "sly.test", "169.254.0.8", "bücher.test"},
		Own:      []string{"http://s3.test:9000", "nats://user:pw@172.16.0.3", ":8420"},
		Loopback: note("caller"), Dial: note("direct"),
		Resolve: func(_ context.Context, _, host string) (ips []netip.Addr, _ error) {
			for text := range strings.FieldsSeq(zone[host]) {
				ips = append(ips, netip.MustParseAddr(text))
			}
			return ips, nil
		},
	}
	if edit != nil {
		edit(&config)
	}
	p, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func outcome(t *testing.T, p *Policy, address string) string {
	conn, err := p.DialContext(t.Context(), "tcp", address)
	switch {
	case errors.As(err, new(*RefusedError)):
		return "refused"
	case err != nil:
		return err.Error()
	}
	return conn.(noted).how
}

func TestDialsAreDecidedOnTheAddress(t *testing.T) {
	p := policy(t, nil)
	for address, want := range map[string]string{
		"cdn.test:443":          "direct 11.0.0.1:443",
		"CDN.test.:443":         "direct 11.0.0.1:443",
		"mixed.test:80":         "direct 11.0.0.3:80",
		"[64:ff9b::b00:1]:80":   "direct [64:ff9b::b00:1]:80",
		"staging.test:8080":     "direct 10.0.0.5:8080",
		"xn--bcher-kva.test:80": "direct 10.0.0.7:80",
		"a.corp.test:80":        "direct 192.168.1.1:80",
		"lab.test:80":           "direct 172.16.5.5:80",
		"192.168.9.9:8080":      "direct 192.168.9.9:8080",
		"169.254.7.7:80":        "direct 169.254.7.7:80",
		"localhost:5173":        "caller localhost:5173",
		"app.localhost:80":      "caller app.localhost:80",
		"[::ffff:127.0.0.1]:80": "caller 127.0.0.1:80",
		"0.0.0.0:80":            "caller 0.0.0.0:80",
		"dev.test:5173":         "caller dev.test:5173",
		"hosts-file.test:80":    "caller hosts-file.test:80",
		"unknown.test:80":       "lookup unknown.test: no such host; check the address",
	} {
		if got := outcome(t, p, address); got != want {
			t.Errorf("%s: %s, want %s", address, got, want)
		}
	}
	for _, address := range []string{
		"db.test:80", "mapped.test:80", "10.0.0.5:80", "192.168.9.9:22", "100.64.0.1:80", "[fd00::1]:80",
		"169.254.0.9:80", "sly.test:80", "169.254.0.8:80", "[fe80::1%25eth0]:80",
		"224.0.0.1:80", "255.255.255.255:80", "0.1.2.3:80", "192.0.2.1:80", "[64:ff9b::a00:1]:80", "[2002:a00:1::]:80", "[::a00:1]:80",
		"rebound.test:80", "2130706433:80", "0x7f.1:80", "0177.0.0.1:80",
		"localhost:8420", "dev.test:8420", "s3.test:9000", "172.16.0.2:9000", "172.16.0.3:4222", "cdn.test", "sam@cdn.test:80",
	} {
		if got := outcome(t, p, address); got != "refused" {
			t.Errorf("%s: %s", address, got)
		}
	}
}

func TestACallersListOpensNoLinkLocalAddress(t *testing.T) {
	p := policy(t, func(c *Config) {
		c.Allowed, c.Named, c.Asked = nil, nil, []string{"*.corp.test", "10.0.0.0/8", "169.254.0.0/16", "169.254.0.8", "sly.test", "172.16.0.0/16"}
	})
	for address, want := range map[string]string{
		"a.corp.test:80": "direct 192.168.1.1:80", "10.0.0.5:80": "direct 10.0.0.5:80",
		"169.254.0.8:80": "refused", "169.254.0.9:80": "refused", "sly.test:80": "refused", "172.16.0.2:9000": "refused",
	} {
		if got := outcome(t, p, address); got != want {
			t.Errorf("%s: %s, want %s", address, got, want)
		}
	}
}

func TestWithoutATunnelThereIsNoLoopback(t *testing.T) {
	p := policy(t, func(c *Config) { c.Loopback, c.Allowed = nil, []string{"127.0.0.0/8", "localhost", "*"} })
	for _, address := range []string{"localhost:80", "127.0.0.1:80", "[::]:80", "dev.test:5173", "rebound.test:80"} {
		if got := outcome(t, p, address); got != "refused" {
			t.Errorf("%s: %s", address, got)
		}
	}
	if p.AllowPage("http://localhost/") == nil {
		t.Error("a page on the loopback is allowed")
	}
}

func TestEachDialLooksUpAnew(t *testing.T) {
	answers := []string{"11.0.0.1", "10.0.0.1"}
	p := policy(t, func(c *Config) {
		c.Resolve = func(context.Context, string, string) ([]netip.Addr, error) {
			defer func() { answers = answers[1:] }()
			return []netip.Addr{netip.MustParseAddr(answers[0])}, nil
		}
	})
	if first, second := outcome(t, p, "flip.test:80"), outcome(t, p, "flip.test:80"); first != "direct 11.0.0.1:80" || second != "refused" {
		t.Errorf("%s, then %s", first, second)
	}
}

func TestADeadAddressDoesNotHoldUpTheNext(t *testing.T) {
	p := policy(t, func(c *Config) {
		c.Allowed = []string{"mixed.test"}
		c.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			if strings.HasPrefix(address, "10.") {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			return note("direct")(ctx, network, address)
		}
	})
	if got := outcome(t, p, "mixed.test:80"); got != "direct 11.0.0.3:80" {
		t.Error(got)
	}
}

func TestARedirectIsGuardedLikeAnyRequest(t *testing.T) {
	shop := httptest.NewServer(http.RedirectHandler("http://db.test/", http.StatusFound))
	defer shop.Close()
	p := policy(t, func(c *Config) {
		c.Dial = func(_ context.Context, _, address string) (net.Conn, error) {
			if address != "11.0.0.2:80" {
				return nil, errors.New("dialled " + address)
			}
			return net.Dial("tcp", shop.Listener.Addr().String())
		}
	})
	client := http.Client{Transport: &http.Transport{DialContext: p.DialContext, Proxy: p.Proxy}}
	_, err := client.Get("http://shop.test/") //nolint:bodyclose // there is no answer
	if refusal := new(*RefusedError); !errors.As(err, refusal) || (*refusal).Host != "db.test" {
		t.Errorf("got %v", err)
	}
}

func TestPages(t *testing.T) {
	p, open := policy(t, nil), policy(t, func(c *Config) { c.Allowed = []string{"*"} })
	for address, want := range map[string]bool{
		"http://localhost:5173/": true, "http://[::1]/": true, "HTTP://shop.test:8443/a%zz@b": true, "https://a.corp.test/": true,
		"http://lab.test/": true, "http://192.168.9.9:8080/": true,
		"https://cdn.test/": false, "https://shop.test.evil.test/": false, "https://evilcorp.test/": false, "http://192.168.9.9/": false,
		"http://sam:hunter2@shop.test/": false, `http://cdn.test\@shop.test/`: false, "http://169.254.0.8/": false,
		"file:///tmp/x": false, "javascript:alert('://shop.test')": false, "shop.test": false, "http://": false,
	} {
		if err := p.AllowPage(address); (err == nil) != want || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
	if open.AllowPage("https://cdn.test/") != nil || open.AllowPage("http://10.0.0.6/") == nil || outcome(t, open, "db.test:80") != "refused" {
		t.Error("* must open all public hosts and no others")
	}
}

func TestAProxyDoesNotLiftTheRules(t *testing.T) {
	p := policy(t, func(c *Config) { c.Proxy = &httpproxy.Config{HTTPSProxy: "sam:pw@10.9.9.9:3128"} })
	for address, want := range map[string]string{
		"https://cdn.test/": "10.9.9.9:3128", "https://unknown.test/": "10.9.9.9:3128", "https://dev.test/": "", "http://cdn.test/": "",
		"https://db.test/": "refused", "http://10.9.9.9:3128/": "refused",
	} {
		got := ""
		if proxy, err := p.Proxy(httptest.NewRequest(http.MethodGet, address, nil)); err != nil {
			got = "refused"
		} else if proxy != nil {
			got = proxy.Host
		}
		if got != want {
			t.Errorf("%s: %q, want %q", address, got, want)
		}
	}
	if got := outcome(t, p, "10.9.9.9:3128"); got != "direct 10.9.9.9:3128" {
		t.Errorf("the proxy itself: %s", got)
	}
}

func TestBadEntriesAreNamed(t *testing.T) {
	for _, entry := range []string{"10.0.0.0/33", "shop.test/cart", "sh op.test", "a.*.test", "shop.test:http"} {
		if _, err := New(Config{Allowed: []string{entry}}); err == nil || !strings.Contains(err.Error(), entry) {
			t.Errorf("%s: %v", entry, err)
		}
	}
}

func TestMasking(t *testing.T) {
	for address, want := range map[string]string{
		"https://a.test/p?q=shoes&page=2&zipcode=10115&author=sam&flag&e=": "",
		"/v1/runs/1?wait=30s&sort=a-very-long-but-ordinary-word":           "",
		"https://a.test/a@b?next=%2Fcart%3Fitem%3D1#top":                   "",

		"https://sam:p@ss@a.test/?API_KEY=abc&q=1":                "https://***@a.test/?API_KEY=***&q=1",
		"/cb?code=abc&state=x#access_token=abc&expires_in=60":     "/cb?code=***&state=***#access_token=***&expires_in=60",
		"/p?X-Amz-Signature=ab&%74oken=a;jsessionid=1":            "/p?X-Amz-Signature=***&%74oken=***;jsessionid=***",
		"/p?t=eyJhbGciOiJub25l.e30.&k=0123456789abcdef0123456789": "/p?t=***&k=***",
		"/p?next=%2Fa%3Ftoken%3Dabc":                              "/p?next=***",
		"/#/reset?token=abc":                                      "/#/reset?token=***",
		"/p?next=/a?token=abc":                                    "/p?next=/a?token=***",
	} {
		if want == "" {
			want = address
		}
		if got := MaskURL(address); got != want {
			t.Errorf("%s\n got %s\nwant %s", address, got, want)
		}
	}
	if got := MaskText(`Get "https://a.test/?token=abc": refused`); got != `Get "https://a.test/?token=***": refused` {
		t.Error(got)
	}
}
