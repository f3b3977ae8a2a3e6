package answer

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

var (
	cspHeaders = []string{"Content-Security-Policy", "Content-Security-Policy-Report-Only"}
	// policyHeaders say what a page or a worker may do. They belong to where the app is deployed.
	policyHeaders = append([]string{
		"Cross-Origin-Embedder-Policy", "Cross-Origin-Opener-Policy", "Cross-Origin-Resource-Policy", "Document-Isolation-Policy",
		"Document-Policy", "Feature-Policy", "Integrity-Policy", "Origin-Agent-Cluster", "Permissions-Policy", "Referrer-Policy",
		"Service-Worker-Allowed", "X-Content-Type-Options", "X-Frame-Options",
	}, cspHeaders...)
	// onlyForbid cannot mend anything by being added, and dev servers add them.
	onlyForbid = []string{"Cross-Origin-Resource-Policy", "X-Content-Type-Options", "X-Frame-Options"}
)

// inherit gives a file of the app the policy headers of the recorded one that it
// replaces, except those that the app sends itself. It returns their names.
func (s *Source) inherit(r Request, d *draft, recorded http.Header) (inherited []string) {
	for _, name := range policyHeaders {
		if own, sent := d.Header[name]; sent {
			if recorded[name] != nil || !slices.Contains(onlyForbid, name) {
				s.noteHeader(r, name, withoutNonces(recorded[name]), withoutNonces(own))
			}
		} else if recorded[name] != nil {
			d.Header[name], inherited = slices.Clone(recorded[name]), append(inherited, name)
		}
		if d.Header.Get(name) == "" {
			d.Header.Del(name)
		}
	}
	switch old := recorded.Get("Content-Type"); {
	case !r.Kind.IsCode() || old == "" || isHTML(recorded) != isHTML(d.Header):
	case s.app.isFolder.Load():
		d.Header.Set("Content-Type", old) // a folder has no server to choose one
	default:
		s.noteHeader(r, "Content-Type", typeOf(recorded, d.body.data), typeOf(d.Header, d.body.data))
	}
	return inherited
}

var nonceValue = regexp.MustCompile(`'nonce-[^']*'`)

func withoutNonces(values []string) string {
	return nonceValue.ReplaceAllString(strings.Join(values, ", "), "'nonce-…'")
}

// typeOf is what a Content-Type makes of a body.
func typeOf(header http.Header, body []byte) string {
	mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	switch {
	case strings.HasSuffix(mediaType, "javascript"):
		return "text/javascript"
	case isHTML(header):
		_, name, _ := charset.DetermineEncoding(body, header.Get("Content-Type"))
		return mediaType + "; charset=" + name
	}
	return mediaType
}

func (s *Source) noteHeader(r Request, name, recorded, sent string) {
	if recorded != sent && r.Kind.IsCode() {
		s.findings.addHeader(evidence.HeaderChange{URL: r.URL, Name: name, Recorded: recorded, Sent: sent})
	}
}

// deploy makes the app's page what the recorded server would have made of it.
func (s *Source) deploy(r Request, d, old *draft) error {
	inherited := s.inherit(r, d, old.Header)
	policies := map[string][]*csp{}
	for _, name := range cspHeaders {
		if slices.Contains(inherited, name) {
			for text := range strings.SplitSeq(strings.Join(d.Header[name], ","), ",") {
				policies[name] = append(policies[name], parseCSP(text))
			}
		}
	}
	if len(policies) == 0 && len(s.card.Redactions) == 0 {
		return nil
	}
	oldText, err := old.body.read()
	if err != nil {
		return err
	}
	recorded, page := readMarkup(oldText), readMarkup(d.body.data)
	every := slices.Concat(policies[cspHeaders[1]], policies[cspHeaders[0]])
	marks, isMarked, nonce := nonceMarks(recorded, page), marksNonces(page), ""
	for _, p := range every {
		carryNonces(p, recorded, page, isMarked)
		nonce = cmp.Or(p.nonce(scriptElements), p.nonce(styleElements), nonce)
	}
	s.carryTokens(recorded, page)
	text := page.bytes()
	if nonce != "" {
		text = fillNonceMarks(text, marks, nonce)
	}
	page = readMarkup(text)
	for _, p := range every {
		carryHashes(p, recorded, page)
		s.admitAliases(p)
		s.app.admitDevServer(p, recorded, page)
	}
	for name, list := range policies {
		d.Header.Del(name)
		for _, p := range list {
			d.Header.Add(name, p.String())
		}
	}
	d.body = inMemory(page.bytes())
	return nil
}

// carryTokens fills the meta tags and hidden fields into which the server wrote a secret, such as a CSRF token.
func (s *Source) carryTokens(recorded, page *markup) {
	for _, old := range recorded.tags {
		attribute := map[string]string{"meta": "content", "input": "value"}[old.name]
		value := old.get(attribute)
		if value == "" || old.get("name") == "" || !slices.ContainsFunc(s.card.Redactions, func(r card.Redaction) bool { return r.StandIn == value }) {
			continue
		}
		for _, t := range page.tags {
			if t.name == old.name && t.get("name") == old.get("name") && (t.name == "meta" || t.get("type") == "hidden") {
				page.set(t, attribute, value)
			}
		}
	}
}

// Deployed is the card with the policy headers that the app's first page sends itself,
// for what must be settled before any page loads. An app that is down is reported later.
func (s *Source) Deployed(ctx context.Context) *card.Card {
	// A sealed server would spend the card's answers on this page.
	if s.app == nil || s.calls != nil {
		return s.card
	}
	first := s.findPage(func(*card.Exchange, *url.URL) bool { return true })
	if first < 0 {
		return s.card
	}
	r := Request{Method: http.MethodGet, URL: s.card.Exchanges[first].Request.URL, Kind: card.KindDocument}
	if anyFits(s.app.dataPaths, r) {
		return s.card
	}
	d, err := s.app.file(ctx, r)
	if err == nil {
		d, err = s.app.orIndex(ctx, r, d)
	}
	if err != nil {
		return s.card
	}
	deployed, response := *s.card, *s.card.Exchanges[first].Response
	deployed.Exchanges, response.Header = slices.Clone(s.card.Exchanges), canonical(response.Header)
	for _, name := range policyHeaders {
		if own, sent := d.Header[name]; sent {
			response.Header[name] = own
		}
	}
	deployed.Exchanges[first].Response = &response
	return &deployed
}
