package match

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

func parseRules(text string) (*Rules, error) {
	var given evidence.MatchRules
	if err := json.Unmarshal([]byte(text), &given); err != nil {
		return nil, err
	}
	return ParseRules(given)
}

func (c *capture) replayUnder(text string) *run {
	rules, err := parseRules(text)
	if err != nil {
		c.t.Fatalf("%v", err)
	}
	r := c.replay()
	r.Follow(rules)
	return r
}

func TestARuleBridgesItsDifferenceAndNoOther(t *testing.T) {
	const form = "Content-Type: application/x-www-form-urlencoded"
	graphQL := func(variables string) string { return `POST /graphql {"query":"{ a }","variables":` + variables + `}` }
	for _, c := range []struct{ rules, recorded, sent, other, used string }{
		{`{"ignore_query":["locale"]}`, "GET /cart?id=1", "GET /cart?locale=de&id=1", "GET /cart?locale=de&id=2", "ignore_query locale"},
		{`{"ignore_query":["utm_*","a"]}`, "GET /?utm_id=1&utm_id=2", "GET /?utm_source=b", "GET /?my_utm_id=1", "ignore_query utm_*"},
		{`{"ignore_query":["page[size]"]}`, "GET /a", "GET /a?page[size]=9", "GET /a?page[number]=2", "ignore_query page[size]"},
		{`{"ignore_fields":["v"]}`, `POST /a {"n":1}`, `POST /a {"n":1,"items":[{"v":{"x":2}}]}`, `POST /a {"n":1,"vv":2}`, "ignore_fields v"},
		{`{"ignore_fields":["v"]}`, `POST /a {}`, `POST /a {"v":2}`, `POST /a?v=2 {}`, "ignore_fields v"},
		{`{"ignore_fields":["meta.at"]}`, `POST /a {"at":1,"meta":{"at":1}}`, `POST /a {"at":1,"meta":{"at":2}}`, `POST /a {"at":2,"meta":{"at":1}}`, "ignore_fields meta.at"},
		{`{"ignore_fields":["v"]}`, "POST /a n=1", "POST /a n=1&user[v]=2", "POST /a n=2", "ignore_fields v"},
		{`{"ignore_fields":["variables.v"]}`, graphQL(`{"n":1}`), graphQL(`{"n":1,"v":2}`), graphQL(`{"v":2}`), "ignore_fields variables.v"},
		{`{"rewrite_paths":[{"from":"/api/*","to":"/api/v2/*"}]}`, "GET /api/cart?a=1", "GET /api/v2/cart?a=1", "GET /api/v2/cart?a=2", "rewrite_paths /api/* to /api/v2/*"},
		{`{"rewrite_paths":[{"from":"/api/v2/*","to":"/api/*"}]}`, "GET /api/v2/cart", "GET /api/cart", "GET /cart", "rewrite_paths /api/v2/* to /api/*"},
		{`{"rewrite_paths":[{"from":"/u/*/a","to":"/u/*/b"},{"from":"/u/*","to":"/users/*"}]}`, "PUT /u/7/a", "PUT /users/7/b", "PUT /users/8/b",
			"rewrite_paths /u/* to /users/*, rewrite_paths /u/*/a to /u/*/b"},
		{`{"origin_aliases":[["https://api.test","http://localhost:4000/"]]}`, "GET ws://localhost:4000/a", "GET wss://api.test/a", "GET wss://shop.test/a",
			"origin_aliases https://api.test = http://localhost:4000"},
	} {
		t.Run(c.sent, func(t *testing.T) {
			recorded := newCapture(t)
			recorded.add(c.recorded, form)
			recorded.replay().misses("", c.sent, form)
			r := recorded.replayUnder(c.rules)
			r.gets(0, c.recorded, form)
			r.misses("", c.other, form)
			equal(t, len(r.UsedRules()), 0)
			r.gets(0, c.sent, form)
			equal(t, strings.Join(r.UsedRules(), ", "), c.used)
		})
	}
}

func TestARuleDoesNotChangeWhatMatchesWithoutIt(t *testing.T) {
	r := newCapture(t).addAll("GET /words?locale=en", "GET /words?locale=de").replayUnder(`{"ignore_query":["locale"]}`)
	r.gets(1, "GET /words?locale=de")
	r.gets(0, "GET /words?locale=en")
	equal(t, len(r.UsedRules()), 0)
}

func TestAnAliasNeedsTheTokenButNotTheOtherHostsCookies(t *testing.T) {
	c := signedIn(t)
	c.add("GET https://staging.test/me", "Cookie: sid=s1a2b3c4d5", "Authorization: Bearer "+token)
	r := c.replayUnder(`{"origin_aliases":[["https://api.test","https://staging.test"]]}`)
	r.gets(1, "GET https://api.test/me", "Authorization: Bearer "+token)
	r.misses("header authorization: absent, but the capture sent it", "GET https://api.test/me")
	r.misses("cookie sid: absent, but the capture sent it", "GET https://staging.test/me", "Authorization: Bearer "+token)
}

func TestABadRuleSaysHowToWriteIt(t *testing.T) {
	for rules, want := range map[string]string{
		`{"ignore_query":["locale=de"]}`:                         `ignore_query: "locale=de" names nothing`,
		`{"ignore_fields":["*"]}`:                                `ignore_fields: "*" names nothing`,
		`{"ignore_hosts":["https://stats.test/"]}`:               "no scheme and no path",
		`{"ignore_hosts":["*"]}`:                                 "is not a host",
		`{"rewrite_paths":[{"from":"/a/*","to":"/b"}]}`:          "equally many stars",
		`{"rewrite_paths":[{"from":"a","to":"/b"}]}`:             "give two paths",
		`{"origin_aliases":[["https://a.test"]]}`:                "two origins or more",
		`{"origin_aliases":[["a.test","https://b.test"]]}`:       "a scheme and a host",
		`{"origin_aliases":[["http://a.test","http://A.test"]]}`: "listed twice",
	} {
		if _, err := parseRules(rules); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", rules, err, want)
		}
	}
}

func TestAMissNamesTheRuleThatWouldMendIt(t *testing.T) {
	for _, c := range []struct{ recorded, sent, cause, rule string }{
		{"GET /api/cart", "GET /api/cart?locale=de", "GET /api/cart has a new parameter, locale", `{"ignore_query":["locale"]}`},
		{`POST /a {"n":1,"old":1}`, `POST /a {"n":1,"meta":{"v":2}}`, "POST /a has a new field, meta.v, and no longer has the field old", `{"ignore_fields":["meta.v","old"]}`},
		{`POST /a {}`, `POST /a {"v":2}`, "POST /a has a new field, v", `{"ignore_fields":["v"]}`},
		{"GET /api/v1/cart/7", "GET /api/v2/cart/7", "GET /api/v2/cart/7 was /api/v1/cart/7", `{"rewrite_paths":[{"from":"/api/v1/*","to":"/api/v2/*"}]}`},
		{"GET /u/7/cart", "GET /u/7/basket", "GET /u/7/basket was /u/7/cart", `{"rewrite_paths":[{"from":"/u/*/cart","to":"/u/*/basket"}]}`},
		{"GET https://old.test/me", "GET https://api.test/me", "GET /me goes to https://api.test, and went to https://old.test", `{"origin_aliases":[["https://api.test","https://old.test"]]}`},
		{"GET /me", "POST https://eu.stats.test/hit", "a request goes to a new host, eu.stats.test", `{"ignore_hosts":["eu.stats.test"]}`},
		{"GET /cart?user=1", "GET /cart?user=2", "", ""},
		{"GET /cart/7", "GET /cart/8", "", ""},
		{"GET /cart/new", "GET /cart/undefined", "", ""},
		{"GET /cart", "DELETE /cart", "", ""},
		{"GET /me", "GET https://api.shop.test/orders", "", ""},
	} {
		t.Run(c.sent, func(t *testing.T) {
			recorded := newCapture(t).addAll(c.recorded)
			recorded.card.URL = site
			mend := recorded.replay().misses("", c.sent).Mend
			if equal(t, mend == nil, c.rule == ""); mend == nil {
				return
			}
			rule, _ := json.Marshal(mend.Rule)
			equal(t, mend.Cause+" "+string(rule), c.cause+" "+c.rule)
			if r := recorded.replayUnder(c.rule); !r.Ignores(request(c.sent).URL) {
				r.gets(0, c.sent)
			}
		})
	}
}
