package answer

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestAnIgnoredHostNeverMisses(t *testing.T) {
	f := newFixture(t)
	f.add(card.KindScript, "GET https://eu.stats.test/a.js", "recorded")
	f.Run.Match = evidence.MatchRules{IgnoreHosts: []string{"*.stats.test"}, IgnoreQuery: []string{"unused"}}
	equal(t, f.told(f.ask(card.KindScript, "GET https://eu.stats.test/a.js")), "card:recorded")
	equal(t, len(f.report().Rules), 0)
	equal(t, f.fetch("OPTIONS https://eu.stats.test:8443/hit", requestMethod+": PUT", requestHeaders+": x-id").Header.Get(allowHeaders), "x-id")
	a := f.fetch("POST https://eu.stats.test/hit 1", "Origin: "+site)
	equal(t, fmt.Sprint(a.From, a.Status, a.Miss, a.Header["Access-Control-Allow-Origin"]), "rule204 <nil> ["+site+"]")
	equal(t, f.fetch("POST https://stats.test.example/hit 1").Miss.Mend.Rule.IgnoreHosts[0], "stats.test.example")
	equal(t, fmt.Sprint(f.report().Rules), "[ignore_hosts *.stats.test]")
}

func TestABuildForAnotherEnvironmentMeetsTheCard(t *testing.T) {
	f := newFixture(t)
	f.withFolder(map[string]string{"/": "new page", "/assets/new.js": "new code"})
	f.recordPage("old", policyHeader+": connect-src 'self' api.staging.test")
	f.add(card.KindFetch, "GET https://api.staging.test/stock", "3", "Access-Control-Allow-Origin: *")
	f.Run.Match.OriginAliases = [][]string{{"https://prod.test", site}, {"https://api.test", "https://api.staging.test"}}
	equal(t, f.ask(card.KindDocument, "GET /").Header.Get(policyHeader), "connect-src 'self' api.staging.test "+
		"https://prod.test wss://prod.test https://shop.test wss://shop.test https://api.test wss://api.test https://api.staging.test wss://api.staging.test")
	equal(t, f.told(f.ask(card.KindScript, "GET https://prod.test/assets/new.js")), "app:new code")
	equal(t, f.told(f.fetch("GET https://api.test/stock")), "card:3")
	equal(t, f.fetch("OPTIONS https://prod.test/api/me", requestMethod+": GET", requestHeaders+": x-new").Status, http.StatusNoContent)
	me := f.fetch("GET https://prod.test/api/me", "Origin: "+site)
	equal(t, f.told(me)+me.Header.Get("Access-Control-Allow-Origin"), "card:sam"+site)

	run := evidence.Run{Requests: []evidence.Request{{URL: "https://prod.test/api/me", Exchange: me.Exchange}}}
	f.source.Report(&run)
	equal(t, run.Requests[0].RecordedURL, site+"/api/me")
	equal(t, len(run.Rules), 2)
}

func TestAnOrderThatIsSentTwiceIsMarked(t *testing.T) {
	for _, c := range []struct {
		line, header     string
		status, recorded int
		marked           bool
	}{
		{"POST /orders tea", "X-Id: 1", http.StatusCreated, 1, true},
		{"POST /orders tea", "Idempotency-Key: 1", http.StatusCreated, 1, false},
		{"POST /orders tea", "X-Id: 1", http.StatusBadGateway, 1, false},
		{"POST /inbox all", "X-Id: 1", http.StatusOK, 3, false},
		{"PUT /orders/1 tea", "X-Id: 1", http.StatusOK, 1, false},
		{"POST /search tea", "X-Id: 1", http.StatusOK, 1, false},
		{`POST /graphql {"query":"{a}"}`, "X-Id: 1", http.StatusOK, 1, false},
		{`POST /graphql {"query":"mutation{a}"}`, "X-Id: 1", http.StatusOK, 1, true},
	} {
		f := newFixture(t)
		var run evidence.Run
		for range c.recorded {
			f.add(card.KindFetch, c.line, "ok").Response.Status = c.status
		}
		for range c.recorded + 1 {
			run.Requests = append(run.Requests, evidence.Request{Exchange: f.fetch(c.line, c.header).Exchange})
		}
		f.source.Report(&run)
		equal(t, fmt.Sprint(c, run.Requests[0].Repeated, run.Requests[c.recorded].Repeated), fmt.Sprint(c, false, c.marked))
	}
}

func TestARemapNamesItsExchangeByPattern(t *testing.T) {
	f := newFixture(t)
	for _, line := range []string{"GET /me", "GET /cart?t=1", "GET /cart?t=2", "GET /stock/1", "GET /stock/2"} {
		f.add(card.KindFetch, line, strings.Split(line, "?")[0])
	}
	f.Run.Remaps = []card.Remap{{Pattern: "GET /basket", To: "GET /cart"}}
	equal(t, f.told(f.fetch("GET /basket")), "card:GET /cart")
	_, err := ResolveRemap(f.Card, card.Remap{Pattern: "/a", To: "/stock/*"})
	fails(t, err, "the exchanges 3 and 4, whose answers differ")
	_, err = ResolveRemap(f.Card, card.Remap{Pattern: "/a", To: "POST /cart"})
	equal(t, errors.Is(err, ErrNoExchange), true)
}
