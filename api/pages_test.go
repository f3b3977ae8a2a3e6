package api

import (
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/model"
)

const publicURL = "https://bugs.test"

// browsing sends what a browser would, through a TLS proxy, and follows no redirect.
type browsing struct {
	t      *testing.T
	http   *http.Client
	cookie *http.Cookie
	// key is the session's, and text the last answer.
	key  string
	text []byte
}

func newBrowsing(b *testbed) *browsing {
	server := New(b.appliance, Config{Token: testToken, PublicURL: publicURL, Log: zerolog.Nop()})
	httpClient, stop := InProcess(server)
	b.t.Cleanup(stop)
	httpClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &browsing{t: b.t, http: httpClient}
}

// ask takes a method and a path, a form or JSON, and headers as names and values in turn. It demands a status.
func (b *browsing) ask(status int, request, body string, headers ...string) http.Header {
	b.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req := must(http.NewRequestWithContext(b.t.Context(), method, "http://bugs.test"+strings.TrimPrefix(path, publicURL), strings.NewReader(body)))(b.t)
	req.Header.Set("Accept", "text/html")
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	if b.cookie != nil {
		req.AddCookie(b.cookie)
		req.Header.Set("Reprobox-Session-Key", b.key)
	}
	res, err := b.http.Do(req)
	if err != nil {
		b.t.Fatal(err)
	}
	defer res.Body.Close()
	if b.text = must(io.ReadAll(res.Body))(b.t); res.StatusCode != status {
		b.t.Errorf("%s %q: %d, want %d\n%.300s", request, headers, res.StatusCode, status, b.text)
	}
	if to, key, given := strings.Cut(res.Header.Get("Location"), "?session_key="); given {
		b.key = key
		res.Header.Set("Location", to)
	}
	for _, b.cookie = range res.Cookies() {
		if !b.cookie.HttpOnly || !b.cookie.Secure || strings.Contains(b.cookie.Value, testToken) {
			b.t.Errorf("the cookie is %v", b.cookie)
		}
	}
	return res.Header
}

func TestPagesNeedASignInThatWorksOnce(t *testing.T) {
	testbed := newTestbed(t, appliance.Config{})
	b := newBrowsing(testbed)
	for _, path := range strings.Fields("/journeys /changes /runs /runs/x /compare /cards/x /cards/x/journey /cards/x/experiments /cards/x/cover /cards/x/blob/y /cards/x/thumb/y /cards/x/dom/y /stages /notes /links /agents") {
		if to := b.ask(303, "GET "+path, "").Get("Location"); to != "/signin?next="+url.QueryEscape(path) {
			t.Errorf("%s leads to %s", path, to)
		}
	}
	if kind := b.ask(404, "GET /libary", "").Get("Content-Type"); !strings.HasPrefix(kind, "text/html") {
		t.Errorf("a mistyped address gives a browser %s", kind)
	}
	b.ask(401, "GET /v1/cards", "")
	b.ask(401, "POST /demo", "")
	b.ask(401, "POST /signin", "token=wrong")

	link := must(client.New("http://bugs.test", client.WithToken(testToken), client.WithHTTPClient(b.http)))(t)
	first := must(link.SignInLink(t.Context(), "/runs"))(t).URL
	if to := b.ask(303, "GET "+first, "").Get("Location"); to != "/runs" || !strings.HasPrefix(first, publicURL) {
		t.Errorf("%s leads to %s", first, to)
	}
	if policy := b.ask(200, "GET /runs", "").Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
	b.ask(303, "POST /signout", "")
	b.ask(303, "GET /runs", "")
	b.ask(401, "GET "+first, "")

	for _, next := range []string{"//elsewhere.test", "https://elsewhere.test", `/\elsewhere.test`, "/\t/elsewhere.test"} {
		if to := b.ask(303, "POST /signin", "token="+testToken+"&next="+url.QueryEscape(next)).Get("Location"); to != "/" {
			t.Errorf("next=%q leads to %s", next, to)
		}
	}
	testbed.refused(errorOf(testbed.SignInLink(t.Context(), "")), model.CodeNoServer, "reprobox serve")
}

func TestTheCookieServesOnlyTheAppliancesOwnPages(t *testing.T) {
	b := newBrowsing(newTestbed(t, appliance.Config{}))
	b.ask(303, "POST /signin", "token="+testToken, "Origin", publicURL)
	const change, body = "PATCH /v1/settings/agents", `{"capture": false}`
	b.ask(200, change, body, "Sec-Fetch-Site", "same-origin")
	b.ask(200, change, body, "Origin", publicURL)
	for _, from := range [][]string{
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://bugs.test:3000"}, {"Origin", "null"},
	} {
		b.ask(403, change, body, from...)
		b.ask(403, "GET /v1/cards", "", from...)
		b.ask(403, "POST /demo", "", from...)
		b.ask(403, "POST /signout", "", from...)
		b.ask(403, "GET /v1/tunnel", "", append(from, "Upgrade", "websocket")...)
		b.ask(403, "GET /stages/x/socket", "", append(from, "Upgrade", "websocket")...)
	}
	b.ask(200, "GET /", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
	b.ask(403, "GET /", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe")
}

func TestASessionHasItsTokensRoleAndEndsWithIt(t *testing.T) {
	testbed := newTestbed(t, appliance.Config{})
	b := newBrowsing(testbed)
	token := must(testbed.CreateToken(t.Context(), model.TokenRequest{Name: "viewer", Role: model.RoleRead}))(t)
	b.ask(303, "POST /signin", "token="+token.Secret)
	b.ask(200, "GET /", "")
	b.ask(403, "POST /demo", "")
	b.ask(403, "POST /v1/cards/x/shares", "")
	if err := testbed.RevokeToken(t.Context(), "viewer"); err != nil {
		t.Fatal(err)
	}
	b.ask(303, "GET /", "")
}

func TestWrongSignInsAreSlowedDown(t *testing.T) {
	b := newBrowsing(newTestbed(t, appliance.Config{}))
	for i := range 100 {
		res, err := b.http.PostForm("http://bugs.test/signin", url.Values{"token": {strconv.Itoa(i)}})
		if err != nil {
			t.Fatal(err)
		}
		if res.Body.Close(); res.StatusCode == http.StatusTooManyRequests {
			return
		}
	}
	t.Error("a hundred wrong tokens were all looked at")
}
