package importer

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

func (e *entry) isPage() bool {
	return e.Kind == card.KindDocument && e.Request.Method == http.MethodGet && e.hasBody() &&
		!isRedirect(e.Response.Status) && strings.HasPrefix(e.Request.URL, "http")
}

// chooseStart sets the card's URL and origin: the page asked for, or the first that has a body.
func (a *archive) chooseStart(c *card.Card, asked string) {
	if asked != "" {
		a.startAt(c, asked)
	} else if a.startIndex = a.firstPage(); a.startIndex >= 0 {
		c.URL = a.entries[a.startIndex].Request.URL
		c.Origin = weburl.Origin(c.URL)
	} else {
		c.Limitations = append(c.Limitations, card.Limitation{Code: "no_start_page", Blocks: true,
			Detail: "the HAR holds no HTML page with its body, so there is nothing to open; reload the page while recording"})
	}
	a.startIndex = max(a.startIndex, 0)
	sent := a.entries[a.startIndex].Request.Header
	locale, _, _ := strings.Cut(strings.Replace(sent.Get("Accept-Language"), ";", ",", 1), ",")
	// The page may choose what to load by the browser's name and language.
	if agent := sent.Get("User-Agent"); strings.HasPrefix(agent, "Mozilla/") && (card.Environment{UserAgent: agent}).OrDefault().Validate() == nil {
		c.Environment.UserAgent = agent
	}
	if (card.Environment{Locale: locale}).OrDefault().Validate() == nil {
		c.Environment.Locale = locale
	}
}

func (a *archive) firstPage() int {
	if i := slices.IndexFunc(a.entries, func(e *entry) bool {
		return e.isPage() && !strings.HasSuffix(e.Request.Header.Get("Sec-Fetch-Dest"), "frame")
	}); i >= 0 {
		return i
	}
	return slices.IndexFunc(a.entries, (*entry).isPage)
}

func (a *archive) startAt(c *card.Card, asked string) {
	const mostRedirects = 20
	c.URL, a.startIndex = asked, a.find(asked, 0)
	address, i := asked, a.startIndex
	for hops := 0; i >= 0 && hops < mostRedirects && isRedirect(a.entries[i].Response.Status); hops++ {
		base, err := weburl.Parse(address)
		if err != nil {
			break
		}
		next, err := base.Parse(a.entries[i].Response.Header.Get("Location"))
		if err != nil || card.CheckURL(next.String()) != nil {
			break
		}
		address = next.String()
		i = a.find(address, i+1)
	}
	c.Origin = weburl.Origin(address)
	if i >= 0 && a.entries[i].hasBody() && !isRedirect(a.entries[i].Response.Status) {
		c.Exchanges[i].Kind = card.KindDocument
		return
	}
	detail := "the HAR lacks the start page " + quote(address) + ", so the card runs only with an app that supplies it"
	if first := a.firstPage(); first >= 0 {
		detail += "; its first page is " + quote(a.entries[first].Request.URL)
	}
	c.Limitations = append(c.Limitations, card.Limitation{Code: "missing_start_page", Detail: detail})
}

// find looks for an answered GET, from an index on and then before it.
func (a *archive) find(address string, from int) int {
	address, _ = networkURL(address)
	for n := range a.entries {
		i := (from + n) % len(a.entries)
		if e := a.entries[i]; e.Request.URL == address && e.Request.Method == http.MethodGet && e.Response != nil {
			return i
		}
	}
	return -1
}

func (a *archive) limitations() []card.Limitation {
	var all []card.Limitation
	for _, gap := range []struct {
		code, detail string
		has          func(*entry) bool
	}{
		{"missing_body", `the HAR lacks the body of %s; record with "Disable cache" ticked and export before leaving the page`,
			func(e *entry) bool { return e.Response != nil && e.Response.BodyMissing && !e.cut }},
		{"missing_body", "the HAR holds only the start of the body of %s, so it is left out; " + howToKeepWhole,
			func(e *entry) bool { return e.cut && e.Response.BodyMissing }},
		{"missing_request_body", "the HAR lacks all or part of what the page sent to %s, so a replay may miss it",
			func(e *entry) bool { return e.lostRequestBody }},
		{"missing_socket_messages", "the HAR holds no messages for the WebSocket %s; Chrome, mitmproxy and Proxyman save them",
			func(e *entry) bool {
				return e.Kind == card.KindWebSocket && e.Response != nil && len(e.Messages) == 0 && !e.exact
			}},
	} {
		if having := slices.DeleteFunc(slices.Clone(a.entries), func(e *entry) bool { return !gap.has(e) }); len(having) > 0 {
			which := quote(having[0].Request.URL)
			if len(having) > 1 {
				which += fmt.Sprintf(" and %d more", len(having)-1)
			}
			all = append(all, card.Limitation{Code: gap.code, Detail: fmt.Sprintf(gap.detail, which)})
		}
	}
	return all
}

// addState makes the card's initial state from a given one and from the cookies that the HAR shows.
func (a *archive) addState(c *card.Card, given *card.State) {
	state := cmp.Or(given, &card.State{})
	for i := range state.Cookies {
		if cookie := &state.Cookies[i]; cookie.Expires > 0 && cookie.Expires <= float64(a.start.Unix()) {
			a.warnings.add("the cookie %s had expired when the HAR was recorded, and is kept as a session cookie", quote(cookie.Name))
			cookie.Expires = 0
		}
	}
	state.Cookies = a.carriedCookies(state.Cookies)
	if len(state.Cookies)+len(state.Origins) > 0 {
		c.Initial = state
	}
}

// carriedCookies adds the cookies that the browser had before the start page:
// those in the first request to each host that no answer since had set. Later
// requests also carry what the page's scripts wrote.
func (a *archive) carriedCookies(cookies []card.Cookie) []card.Cookie {
	described := map[string]*http.Cookie{}
	for _, e := range a.entries {
		for _, set := range e.setCookies() {
			described[set.Name] = set
		}
	}
	seenHosts, setSince := map[string]bool{}, map[string]bool{}
	for _, e := range a.entries[a.startIndex:] {
		u, err := weburl.Parse(weburl.Origin(e.Request.URL))
		if err == nil && !seenHosts[u.Hostname()] && e.Kind != card.KindPreflight {
			seenHosts[u.Hostname()] = true
			for _, cookie := range e.carried(u.Hostname(), described) {
				isKnown := slices.ContainsFunc(cookies, func(c card.Cookie) bool { return c.Name == cookie.Name && covers(c.Domain, u.Hostname()) })
				if !isKnown && !setSince[cookie.Name+"="+cookie.Value] {
					cookies = append(cookies, cookie)
				}
			}
		}
		for _, set := range e.setCookies() {
			setSince[set.Name+"="+set.Value] = true
		}
	}
	return cookies
}

func covers(domain, host string) bool {
	return domain == host || strings.HasPrefix(domain, ".") && strings.HasSuffix("."+host, domain)
}

func (e *entry) setCookies() []*http.Cookie {
	if e.Response == nil {
		return nil
	}
	return (&http.Response{Header: e.Response.Header}).Cookies()
}

// carried lists a request's cookies, with the attributes that the HAR tells anywhere.
func (e *entry) carried(host string, described map[string]*http.Cookie) []card.Cookie {
	var pairs [][2]string
	for pair := range strings.SplitSeq(strings.Join(e.Request.Header.Values("Cookie"), ";"), ";") {
		if name, value, ok := strings.Cut(strings.TrimSpace(pair), "="); ok {
			pairs = append(pairs, [2]string{name, value})
		}
	}
	if pairs == nil {
		for _, c := range e.cookies {
			pairs = append(pairs, [2]string{string(c.Name), string(c.Value)})
		}
	}
	var cookies []card.Cookie
	for _, pair := range pairs {
		cookie := card.Cookie{Domain: host, Path: "/"}
		if i := slices.IndexFunc(e.cookies, func(c jsonCookie) bool { return string(c.Name) == pair[0] && covers(c.Domain, host) }); i >= 0 {
			cookie = e.cookies[i].cookie()
		} else if set := described[pair[0]]; set != nil {
			cookie.HTTPOnly, cookie.Secure, cookie.Path = set.HttpOnly, set.Secure, cmp.Or(set.Path, "/")
			if domain := "." + strings.TrimPrefix(set.Domain, "."); covers(domain, host) {
				cookie.Domain = domain
			}
		}
		cookie.Name, cookie.Value, cookie.Expires = pair[0], pair[1], 0
		cookie.Secure = cookie.Secure || strings.HasPrefix(cookie.Name, "__Host-") || strings.HasPrefix(cookie.Name, "__Secure-")
		if cookie.Name != "" {
			cookies = append(cookies, cookie)
		}
	}
	return cookies
}
