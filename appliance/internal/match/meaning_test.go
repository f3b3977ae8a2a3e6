package match

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func TestQueryPairsMatchInAnyOrderAndSpelling(t *testing.T) {
	r := newCapture(t).addAll("GET /find?a=1&b=x%20y", "GET /100%?q=%zz;b").replay()
	r.gets(0, "GET https://SHOP.test:443/find?b=x+y&a=1#top")
	r.gets(1, "GET /100%?q=%zz;b")
}

func TestRepeatedKeysKeepTheirOrder(t *testing.T) {
	r := newCapture(t).addAll("GET /find?sort=name&page=1&sort=age").replay()
	r.gets(0, "GET /find?page=1&sort=name&sort=age")
	r.misses("query sort: age, recorded name (and 1 more)", "GET /find?sort=age&sort=name&page=1")
}

func TestSocketIOPollsMatchWhateverTheirCacheBuster(t *testing.T) {
	const poll = "GET /socket.io/?EIO=4&transport=polling"
	r := newCapture(t).addAll(poll+"&t=QAk8eyA", poll+"&t=QAk8f3T&sid=one", "GET /video?t=90").replay()
	r.gets(0, poll+"&t=QAk8epW.0")
	r.gets(1, poll+"&t=x1k9z3qa&sid=one")
	r.misses("", poll+"&t=QAk8f3T&sid=two")
	r.misses("query t: 91, recorded 90", "GET /video?t=91")
}

func TestJSONMatchesAsValues(t *testing.T) {
	r := newCapture(t).addAll(`POST /x {"a":1.50,"b":["é",null],"c":{}}`).replay()
	r.gets(0, `POST /x { "c": {}, "b": ["\u00e9", null], "a": 15e-1 }`)
	r.misses(`body a: "1.5", recorded 1.5`, `POST /x {"a":"1.5","b":["é",null],"c":{}}`)
	r.misses("body c: [], recorded {}", `POST /x {"a":1.5,"b":["é",null],"c":[]}`)
	r.misses("", `POST /x {"a":1.5,"b":[null,"é"],"c":{}}`)
}

func TestBigNumbersAreExact(t *testing.T) {
	r := newCapture(t).addAll(`POST /x {"id":9007199254740993}`).replay()
	r.misses("body id: 9007199254740992, recorded 9007199254740993", `POST /x {"id":9007199254740992}`)
	r.gets(0, `POST /x {"id":9.007199254740993e15}`)
}

func TestANameWithADotIsNotNesting(t *testing.T) {
	newCapture(t).addAll(`POST /x {"o":{"a":{"b":1}}}`).replay().misses("", `POST /x {"o":{"a.b":1}}`)
}

func TestJSONInsideStringsAndQueriesMatchesAsValues(t *testing.T) {
	r := newCapture(t).addAll(`POST /x {"f":"{\"a\":1,\"b\":2}"}`, "GET /y?f="+url.QueryEscape(`{"a":1,"b":2}`)).replay()
	r.gets(0, `POST /x {"f":"{\"b\":2, \"a\":1}"}`)
	r.gets(1, "GET /y?f="+url.QueryEscape(`{"b":2,"a":1}`))
	r.misses("", `POST /x {"f":{"a":1,"b":2}}`)
}

func TestFormsMatchByField(t *testing.T) {
	const form = "Content-Type: application/x-www-form-urlencoded;charset=UTF-8"
	c := newCapture(t)
	c.add("POST /login user=sam&note=a+b", form)
	r := c.replay()
	r.gets(0, "POST /login note=a%20b&user=sam", form)
	r.misses("form user: kim, recorded sam", "POST /login note=a+b&user=kim", form)
}

func TestMultipartMatchesByFieldWhateverItsBoundary(t *testing.T) {
	upload := func(boundary, content string) (string, string) {
		return fmt.Sprintf("POST /doc --%s\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.bin\"\r\n\r\n%s\r\n--%[1]s--\r\n", boundary, content),
			"Content-Type: multipart/form-data; boundary=" + boundary
	}
	c := newCapture(t)
	c.add(upload("one", "\xff\x00"))
	c.add(upload("two", "\xff\x01"))
	r := c.replay()
	line, header := upload("three", "\xff\x01")
	r.gets(1, line, header)
	line, header = upload("three", "\xff\x02")
	r.misses("", line, header)
}

func TestLargeBodiesStayUnread(t *testing.T) {
	photo := strings.Repeat("\xffphoto", maxText)
	c := newCapture(t)
	c.add("PUT /photo "+photo, "Content-Type: image/png").Response.Body = c.put(photo)
	r := c.replay()
	r.gets(0, "PUT /photo "+photo, "Content-Type: image/png")
	equal(t, c.blobs.opened, 0)
	r.misses("", "PUT /photo "+photo+"!", "Content-Type: image/png")
}

func op(name string) string {
	return fmt.Sprintf(`{"operationName":%q,"query":"query %[1]s { v }","variables":{}}`, name)
}

func TestGraphQLIgnoresSpaceCommentsAndTheOrderOfFragments(t *testing.T) {
	r := newCapture(t).addAll(`POST /graphql {"query":"query A($n:Int){v(n:$n,s:\"a b\"){...F}} fragment F on V{id}","variables":{"n":1}}`).replay()
	const respelled = `POST /graphql {"operationName":"A","variables":{"n":%d},"query":"# hi\nfragment F on V { id }\nquery A($n: Int) {\n v(n: $n s: \"%s\") { ...F } }"}`
	r.gets(0, fmt.Sprintf(respelled, 1, "a b"))
	r.misses("variables n: 2, recorded 1", fmt.Sprintf(respelled, 2, "a b"))
	r.misses("", fmt.Sprintf(respelled, 1, "a  b"))
}

func TestGraphQLMatchesAcrossGETAndPOST(t *testing.T) {
	const persisted = `{"persistedQuery":{"version":1,"sha256Hash":"abc"}}`
	r := newCapture(t).addAll("POST /graphql "+op("A"), `POST /graphql {"operationName":"B","extensions":`+persisted+`}`).replay()
	r.gets(0, "GET /graphql?query="+url.QueryEscape("query A{v}"))
	r.gets(1, "GET /graphql?operationName=B&extensions="+url.QueryEscape(persisted))
	r.misses("operation hash: abd, recorded abc", "GET /graphql?operationName=B&extensions="+url.QueryEscape(strings.Replace(persisted, "abc", "abd", 1)))
}

func TestASearchTermIsNotGraphQL(t *testing.T) {
	newCapture(t).addAll(`POST /search {"query":"red  shoes"}`).replay().misses("", `POST /search {"query":"red shoes"}`)
}

func TestBatchesRegroupEitherWay(t *testing.T) {
	c := newCapture(t).addAll("POST /graphql ["+op("A")+","+op("B")+"]", "POST /graphql "+op("C"))
	r := c.replay()
	equal(t, r.gets(0, "POST /graphql ["+op("A")+","+op("B")+"]").Regrouped, false)
	single := r.gets(0, "POST /graphql "+op("B"))
	equal(t, single.Regrouped && !single.Batch && single.Picks[0].Operation == 1, true)
	joined := c.replay().gets(1, "POST /graphql ["+op("C")+","+op("A")+"]")
	equal(t, joined.Regrouped && joined.Batch, true)
	equal(t, slices.Equal(joined.Picks, []Pick{{Exchange: 1, Operation: NoOperation, Body: 1}, {}}), true)
}

func TestABatchThatMissesSendsNothing(t *testing.T) {
	const save = `{"query":"mutation Save { save }"}`
	r := newCapture(t).addAll("POST /graphql "+op("A"), "POST /graphql "+save, "POST /graphql "+op("A")).replay()
	r.misses("", "POST /graphql ["+save+","+op("Z")+"]")
	r.gets(0, "POST /graphql "+op("A"))
}

func TestHeadersCountOnlyWhereTheyTellRecordingsApart(t *testing.T) {
	c := newCapture(t)
	c.add("GET /me", "X-Team: a", "X-Request-Id: 1")
	c.add("GET /me", "X-Team: b", "X-Request-Id: 2")
	c.add("GET /one", "X-Team: a")
	r := c.replay()
	r.gets(1, "GET /me", "X-Team: b", "X-Request-Id: 1")
	r.gets(0, "GET /me", "X-Team: a", "X-New: 1")
	r.misses("header x-team: c, recorded a", "GET /me", "X-Team: c")
	r.gets(2, "GET /one", "X-Team: c")
}

func TestAPageAndAFetchOfOneURLAreToldApart(t *testing.T) {
	c := newCapture(t)
	c.add("GET /orders").Kind = card.KindDocument
	c.add("GET /orders")
	c.replay().gets(1, "GET /orders")
}

func TestRangeSelectsItsRecordingOrIsCutFromOneThatHoldsIt(t *testing.T) {
	c := newCapture(t)
	for _, part := range [][2]int{{10, 19}, {0, 9}} {
		x := c.add("GET /film", fmt.Sprintf("Range: bytes=%d-%d", part[0], part[1]))
		x.Response.Status, x.Response.Body = http.StatusPartialContent, c.put("0123456789")
		x.Response.Header.Set("Content-Range", fmt.Sprintf("bytes %d-%d/30", part[0], part[1]))
	}
	c.add("GET /whole").Response.Body = c.put("0123456789")
	r := c.replay()
	equal(t, r.gets(1, "GET /film", "Range: bytes=0-9").Slice, nil)
	equal(t, *r.gets(0, "GET /film", "Range: bytes=12-14").Slice, Slice{2, 3, 206, "bytes 12-14/30"})
	equal(t, *r.gets(2, "GET /whole", "Range: bytes=-4").Slice, Slice{6, 4, 206, "bytes 6-9/10"})
	equal(t, *r.gets(2, "GET /whole", "Range: bytes=10-").Slice, Slice{0, 0, 416, "bytes */10"})
	r.misses("header range: bytes=15-, recorded bytes=10-19", "GET /film", "Range: bytes=15-")
	r.misses("", "GET /film")

	media := request("GET /film", "Range: bytes=15-")
	media.Kind = card.KindMedia
	equal(t, *r.expect(r.send(media), 0).Slice, Slice{5, 5, 206, "bytes 15-19/30"})
}

func TestA304IsAnsweredFromIts200(t *testing.T) {
	c := newCapture(t)
	revalidate := func(line string) {
		x := c.add(line, `If-None-Match: "1"`)
		x.Response.Status, x.Response.Body = http.StatusNotModified, nil
	}
	revalidate("GET /a")
	c.add("GET /a")
	revalidate("GET /b")
	equal(t, c.replay().gets(0, "GET /a").Picks[0].Body, 1)
	equal(t, c.replay().gets(0, "GET /a", `If-None-Match: "1"`).Picks[0].Body, 0)
	c.replay().misses("the card has only a 304 Not Modified for this, and not the cached body; record again with the cache off", "GET /b")
}

func TestALostBodyIsAMiss(t *testing.T) {
	c := newCapture(t)
	x := c.add("GET /a")
	x.Response.Body, x.Response.BodyMissing = nil, true
	c.replay().misses("the card has this exchange without its body", "GET /a")
}

func TestAStandInMatchesByPosition(t *testing.T) {
	c := newCapture(t).addAll(`POST /login {"user":"sam","password":"wrong-standin"}`, `POST /login {"user":"sam","password":"right-standin"}`,
		"GET /key/k_0123456789/data", "GET /door?pin=4821", "GET /items?page=4821")
	c.card.Redactions = []card.Redaction{{StandIn: "wrong-standin"}, {StandIn: "right-standin"}, {StandIn: "0123456789"}, {StandIn: "4821", Name: "pin"}}
	r := c.replay()
	r.gets(1, `POST /login {"user":"sam","password":"right-standin"}`)
	equal(t, r.gets(2, "GET /key/k_from-the-new-build/data").Echo.Needed(), false)
	r.gets(3, "GET /door?pin=7")
	r.misses("", "GET /items?page=7")
	r.misses("body user: kim, recorded sam", `POST /login {"user":"kim","password":"right-standin"}`)
}

func TestAMissNamesTheNearestExchangeAndTheField(t *testing.T) {
	r := newCapture(t).addAll("GET /", "GET /api/orders?user=7&all=1", "GET /api/orders?user=1", "GET /api/users/1/cart").replay()
	equal(t, r.misses("query user: 2, recorded 1", "GET /api/orders?user=2").Nearest, 2)
	equal(t, r.misses("query x: 1, recorded absent", "GET /api/orders?user=1&x=1").Nearest, 2)
	equal(t, r.misses("method: DELETE, recorded GET", "DELETE /api/orders?user=1").Nearest, 2)
	equal(t, r.misses("path: /api/users/2/cart, recorded /api/users/1/cart", "GET /api/users/2/cart").Nearest, 3)
	equal(t, r.misses("origin: https://b.test, recorded "+site, "GET https://b.test/api/orders?user=1").Nearest, 2)
	equal(t, r.misses("the card has no request to https://b.test", "GET https://b.test/z").Nearest, -1)
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, line string
		fits          bool
	}{
		{"/api/*", "GET /api/a/b?c=1", true},
		{"/api/cart", "GET /api/cart?c=1", true},
		{"/api/cart", "GET /api/carts", false},
		{"/api/cart", "GET /v2/api/cart", false},
		{"/a.b", "GET /axb", false},
		{"/x?user=*", "GET /x?user=1", true},
		{"/x?user=*", "GET /x", false},
		{"/café/*", "GET /caf%C3%A9/1", true},
		{"post /api/*", "POST /api/a", true},
		{"POST /api/*", "GET /api/a", false},
		{"https://SHOP.test:443", "GET /any", true},
		{"https://*.test/*", "GET /any", true},
		{"http://shop.test/*", "GET /any", false},
		{"shop.test/a*", "GET /any", true},
		{"*.png", "GET /img/a.png", true},
	} {
		p, err := ParsePattern(c.pattern)
		if r := request(c.line); err != nil || p.Fits(r.Method, r.URL) != c.fits {
			t.Errorf("%q on %q: want %v (%v)", c.pattern, c.line, c.fits, err)
		}
	}
	for _, bad := range []string{"", "GET", "api/cart", "GET /a /b", "https://", "/\xff"} {
		if _, err := ParsePattern(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestGraphQLIsReadByItsGrammar(t *testing.T) {
	post := func(query string) string { return fmt.Sprintf(`POST /graphql {"query":%q}`, query) }
	r := newCapture(t).addAll(post(`{ note(text: "café # 1") @include(if: true) { id } }`), post(`query { broken(`)).replay()
	r.gets(0, post(`query { note(text: """café # 1""") @include(if: true) { id } }`))
	r.gets(0, post(`{ note(text: "caf\u00e9 # 1") @include(if: true) { id } }`))
	r.misses("", post(`{ note(text: "café # 2") @include(if: true) { id } }`))
	r.misses("", post(`{ note(text: "café # 1") { id } }`))
	r.gets(1, post(`query { broken(`))
}
