package match

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// credential is a header or a cookie by which a request proves who sends it.
type credential struct {
	// name is "header authorization" or "cookie sid".
	name, value string
	// named is set when the name says so. Otherwise the value holds a stand-in.
	named bool
}

func (c credential) isCookie() bool { return strings.HasPrefix(c.name, "cookie ") }

var (
	credentialHeader = regexp.MustCompile(`^header .*(?:authorization|[cx]srf|api-?key|(?:auth|access|session|verification)-?token|wp-nonce)`)
	credentialCookie = regexp.MustCompile(`(?i)^cookie .*(?:sess|\bs?sid\b|_sid|auth(?:$|[^o]|ori[sz])|token|jwt|[cx]srf|\.AspNet)`)
	csrfName         = regexp.MustCompile(`(?i)[cx]srf|verification|nonce`)
)

// sentValues holds a request's headers and cookies, by the names that credentials have.
func sentValues(header http.Header) map[string]string {
	values := headerValues(headerFields(header))
	for name, lines := range header {
		if !strings.EqualFold(name, "Cookie") {
			continue
		}
		for item := range strings.SplitSeq(strings.Join(lines, ";"), ";") {
			if name, value, ok := strings.Cut(strings.TrimSpace(item), "="); ok {
				values["cookie "+name] = value
			}
		}
	}
	return values
}

func (m *Matcher) credentialsOf(values map[string]string) []credential {
	var found []credential
	for _, name := range slices.Sorted(maps.Keys(values)) {
		c := credential{name, values[name], credentialHeader.MatchString(name) || credentialCookie.MatchString(name)}
		if isBlank(c.value) || name == "header sec-websocket-protocol" || !c.named && nonceHeader.MatchString(name) {
			continue
		}
		if c.named || !m.secrets.empty() && len(find(c.value, m.secrets)) > 0 {
			found = append(found, c)
		}
	}
	return found
}

// showsCredentials reports whether the page decides on a request's credentials,
// and the replay sees them all. Files are planned before their cookies are known.
func showsCredentials(r Request) bool {
	switch r.Kind {
	case card.KindFetch, card.KindXHR, card.KindEventSource, card.KindWebSocket, card.KindServer:
		return true
	default:
		return r.Kind == card.KindDocument && r.Method != http.MethodGet
	}
}

// settleEntitled settles c among the entries whose answers the request has a
// right to. It gives a miss when there is none.
func (m *Matcher) settleEntitled(c *choice, r Request) (*Miss, error) {
	if err := m.settle(c, r.At); err != nil || c.entry == nil || !showsCredentials(r) {
		return nil, err
	}
	sent, first := sentValues(r.Header), c.entry
	reason, err := m.objection(c.fit, first, r, sent)
	if reason == "" || err != nil {
		return nil, err
	}
	// A page that is signed out gets what the capture got while it was.
	entitled := map[*entry]bool{}
	key := []byte("entitled ")
	for _, e := range c.lineup.entries {
		objection, err := m.objection(c.fit, e, r, sent)
		if err != nil {
			return nil, err
		}
		entitled[e] = objection == ""
		key = append(key, byte(min(len(objection), 1)))
	}
	c.entry, c.lineup = nil, c.lineup.subset(string(key), func(e *entry) bool { return entitled[e] })
	if err := m.settle(c, r.At); err != nil || c.entry != nil {
		return nil, err
	}
	return &Miss{Reason: reason, Nearest: first.index}, nil
}

// objection says why the server would not have given e's answer to a request with these values.
func (m *Matcher) objection(f fit, e *entry, r Request, sent map[string]string) (string, error) {
	recorded := m.credentialsOf(sentValues(m.exchange(e).Request.Header))
	hasCookie := slices.ContainsFunc(recorded, func(c credential) bool { return c.isCookie() && sent[c.name] != "" })
	for _, c := range recorded {
		// Other long cookies, such as a load balancer's, come and go.
		if sent[c.name] == c.value || c.isCookie() && (!c.named && hasCookie || !m.keepsCookie(c, e, r)) {
			continue
		}
		if reason, err := m.compareCredential(c, e, sent); reason != "" || err != nil {
			return reason, err
		}
	}
	for i, h := range f.holes {
		if h.kind != holeSecret || len(f.group.byOld[i][h.content]) > 0 {
			continue
		}
		if ok, err := m.standsFor(e.olds[i], h.content); !ok || err != nil {
			return unknownCredential(h.field.name, h.content), err
		}
	}
	return m.refusedForLack(e, recorded, sent), nil
}

// keepsCookie reports whether this run's browser would hold a recorded cookie.
// An import does not tell which cookies its browser sent to other sites.
func (m *Matcher) keepsCookie(c credential, e *entry, r Request) bool {
	isAlias := m.rules != nil && ParseURL(r.URL).Host != ParseURL(m.exchange(e).Request.URL).Host
	if m.fromState || m.ledger.unwitnessed || isAlias || m.racesCookie(c, e) {
		return false
	}
	return !m.imported() || Site(m.urls[e.index]) == Site(ParseURL(m.card.URL)) && m.knownCredentials().hadCookie(c.name, e.index)
}

// racesCookie knows a request that goes out beside the read which sets the cookie. In the capture it had the cookie by luck.
func (m *Matcher) racesCookie(c credential, e *entry) bool {
	const closeMS = 100
	index, isSet := m.knownCredentials().setters[c.name]
	if !isSet {
		return false
	}
	setter := &m.card.Exchanges[index]
	if setter.Request.Method != http.MethodGet || m.exchange(e).Start.MS-setter.Response.At.MS > closeMS {
		return false
	}
	tables, _ := m.tablesFor(m.urls[index].String()) // without them, the setter has not been sent
	return slices.ContainsFunc(tables, func(t *table) bool {
		return t != nil && slices.ContainsFunc(t.groups, func(g *group) bool {
			return slices.ContainsFunc(g.all.entries, func(other *entry) bool {
				return other.index == index && other.last != nil && !other.last.delivered.Load()
			})
		})
	})
}

func (m *Matcher) compareCredential(c credential, e *entry, sent map[string]string) (string, error) {
	value := sent[c.name]
	if value == "" {
		return c.name + ": absent, but the capture sent it", nil
	}
	if use, seen := m.knownCredentials().uses[c.name][value]; seen {
		if use.refused && use.exchange < e.index && !isRefusal(m.exchange(e)) {
			return c.name + ": a value that the server had refused by then", nil
		}
		return "", nil
	}
	if csrfName.MatchString(c.name) && !c.isCookie() && repeatsCookie(value, sent) {
		return "", nil
	}
	if ok, err := m.standsFor(c.value, value); ok || err != nil {
		return "", err
	}
	return unknownCredential(c.name, value), nil
}

// repeatsCookie knows a CSRF token that the server renews in a cookie with each answer.
func repeatsCookie(value string, sent map[string]string) bool {
	for name, cookie := range sent {
		if strings.HasPrefix(name, "cookie ") && csrfName.MatchString(name) && !isBlank(value) && (cookie == value || unescapeQuery(cookie) == value) {
			return true
		}
	}
	return false
}

// unknownCredential shows a value only when it cannot be a secret.
func unknownCredential(name, value string) string {
	if isBlank(value) {
		return name + ": " + clip(value, 0) + ", but the capture sent a credential"
	}
	return name + ": a value that the capture never sent"
}

func isRefusal(x *card.Exchange) bool {
	const pageExpired = 419 // Laravel's answer to a bad CSRF token
	return x.Response != nil && slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, pageExpired}, x.Response.Status)
}

// refusedForLack keeps a recorded refusal from a request that brings the
// credential which the recorded one lacked. An import may have been stripped of them.
func (m *Matcher) refusedForLack(e *entry, recorded []credential, sent map[string]string) string {
	x := m.exchange(e)
	if !isRefusal(x) || m.imported() || m.fromState || m.ledger.unwitnessed {
		return ""
	}
	for _, c := range m.credentialsOf(sent) {
		switch {
		case !c.named, slices.ContainsFunc(recorded, func(old credential) bool { return old.name == c.name }):
		case csrfName.MatchString(c.name) && !changesState(x.Request.Method):
		// A cookie that came later, as a visitor's session does, is not the page's doing.
		case c.isCookie() && (x.Request.Header.Get("Cookie") != "" || !m.knownCredentials().hadCookie(c.name, e.index)):
		default:
			return c.name + ": sent, but the capture made this request only without it, and was refused"
		}
	}
	return ""
}

// knownCredentials is what the card says of the values of credentials.
type knownCredentials struct {
	// uses holds the last use of each value, by name.
	uses map[string]map[string]credentialUse
	// cookiesFrom holds the first exchange that could have carried each cookie.
	cookiesFrom map[string]int
	// setters holds the first exchange that set each cookie.
	setters map[string]int
}

type credentialUse struct {
	exchange int
	refused  bool
}

func (k *knownCredentials) hadCookie(name string, exchange int) bool {
	from, ok := k.cookiesFrom[name]
	return ok && from <= exchange
}

func (m *Matcher) knownCredentials() *knownCredentials {
	if m.credentials != nil {
		return m.credentials
	}
	k := &knownCredentials{uses: map[string]map[string]credentialUse{}, cookiesFrom: map[string]int{}, setters: map[string]int{}}
	note := func(name, value string, use credentialUse) {
		if k.uses[name] == nil {
			k.uses[name] = map[string]credentialUse{}
		}
		k.uses[name][value] = use
	}
	setCookie := func(name, value string, from int) {
		if name = "cookie " + name; isBlank(value) {
			return
		}
		if earlier, ok := k.cookiesFrom[name]; !ok || from < earlier {
			k.cookiesFrom[name] = from
		}
		note(name, value, credentialUse{})
	}
	if m.card.Initial != nil {
		for _, c := range m.card.Initial.Cookies {
			setCookie(c.Name, c.Value, 0)
		}
	}
	for i := range m.card.Exchanges {
		x := &m.card.Exchanges[i]
		for _, c := range m.credentialsOf(sentValues(x.Request.Header)) {
			note(c.name, c.value, credentialUse{i, x.Response != nil && x.Response.Status == http.StatusUnauthorized && c.name == "header authorization"})
		}
		if x.Response == nil {
			continue
		}
		for _, line := range x.Response.Header.Values("Set-Cookie") {
			pair, _, _ := strings.Cut(line, ";")
			name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
			from := i + 1
			for from < len(m.card.Exchanges) && m.card.Exchanges[from].Start.MS < x.Response.At.MS {
				from++
			}
			if _, had := k.cookiesFrom["cookie "+name]; !had {
				k.setters["cookie "+name] = i
			}
			setCookie(name, value, from)
		}
	}
	m.credentials = k
	return k
}
