package answer

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// timeline spells each part as its delay, bytes and ending.
func (f *fixture) timeline(a *Answer) string {
	var parts []string
	for _, p := range a.Parts {
		parts = append(parts, fmt.Sprintf("%g %q %s", p.DelayMS, f.read(p), p.Ending))
	}
	return strings.Join(parts, ", ")
}

func TestAWholeAnswerIsDueWhenItEndedAndHasItsPlaceOnce(t *testing.T) {
	f := newFixture(t)
	f.add(card.KindFetch, "GET /a", "")
	f.add(card.KindFetch, "GET /b", "body", "Content-Length: 99")
	a := f.fetch("GET /b")
	equal(t, f.timeline(a), `10 "body" complete`)
	equal(t, a.Header.Get("Content-Length"), "4")
	equal(t, a.Parts[0].Recorded.MS, 110)
	equal(t, *a.Exchange, 1)
	equal(t, f.fetch("GET /b").Parts[0].Recorded, nil)
}

func TestEndingsAndChunks(t *testing.T) {
	chunks := []card.Chunk{{At: card.Moment{MS: 6}, Size: 1}, {At: card.Moment{MS: 8}, Size: 3}}
	for want, change := range map[string]func(*card.Exchange){
		`5 "" open, 6 "b" open, 8 "ody" open, 10 "" complete`: func(x *card.Exchange) { x.Response.Chunks = chunks },
		`5 "" open, 6 "b" open, 8 "ody" open`:                 func(x *card.Exchange) { x.Response.Chunks, x.Ending = chunks, card.EndOpen },
		`5 "body" open, 10 "" failed`:                         func(x *card.Exchange) { x.Ending = card.EndFailed },
		`10 "" failed`:                                        func(x *card.Exchange) { x.Response, x.Ending = nil, card.EndFailed },
		``:                                                    func(x *card.Exchange) { x.Response, x.Ending = nil, card.EndOpen },
	} {
		f := newFixture(t)
		change(f.add(card.KindFetch, "GET /a", "body"))
		a := f.fetch("GET /a")
		equal(t, f.timeline(a), want)
		equal(t, a.Header.Get("Content-Length"), "")
	}
}

// meteredBlobs counts the bytes that are read, and cannot seek, as in a card's file.
type meteredBlobs struct {
	card.Blobs
	read bytes.Buffer
}

func (m *meteredBlobs) Open(b card.Blob) (io.ReadCloser, error) {
	r, err := m.Blobs.Open(b)
	return limited{io.TeeReader(r, &m.read), r}, err
}

func TestChunksAreReadOnceAndOnlyWhenSent(t *testing.T) {
	f := newFixture(t)
	blobs := &meteredBlobs{Blobs: f.Bodies}
	f.Bodies = blobs
	var body strings.Builder
	var chunks []card.Chunk
	for i := range 50 {
		n, _ := body.WriteString(strings.Repeat(string(rune('A'+i)), 1000))
		chunks = append(chunks, card.Chunk{Size: int64(n)})
	}
	f.add(card.KindFetch, "GET /a", body.String()).Response.Chunks = chunks
	parts := f.fetch("GET /a").Parts
	blobs.read.Reset()
	sent := ""
	for _, part := range parts {
		sent += f.read(part)
		equal(t, blobs.read.Len(), len(sent))
	}
	equal(t, sent == body.String(), true)
	for _, again := range []int{7, 9, 3} {
		equal(t, f.read(parts[again]) == body.String()[1000*again:][:1000], true)
	}
}

func TestHeadersThatWouldBreakTheSealAreDropped(t *testing.T) {
	f := newFixture(t)
	f.add(card.KindDocument, "GET /", "x", "Alt-Svc: h3", "NEL: {}", "Report-To: {}", "Connection: x-hop", "X-Hop: 1", "Transfer-Encoding: chunked",
		"Content-Encoding: br", "Content-Security-Policy: default-src 'self'; report-uri /csp; img-src *", "X-Kept: 1")
	h := f.ask(card.KindDocument, "GET /").Header
	equal(t, strings.Join(sortedNames(h), " "), "Content-Length Content-Security-Policy Date X-Kept")
	equal(t, h.Get("Content-Security-Policy"), "default-src 'self'; img-src *")
}

func TestCookiesKeepTheirLifetimeAndAReadableDateStays(t *testing.T) {
	f := newFixture(t)
	const sent, tomorrow = "Wed, 04 Mar 2026 10:20:30 GMT", "Thu, 05 Mar 2026 10:20:30 GMT"
	f.add(card.KindFetch, "GET /a", "", "Date: "+sent, "Expires: "+tomorrow, "Set-Cookie: a=1; Expires="+tomorrow+"; Path=/",
		"Set-Cookie: b=; expires=Thu, 01-Jan-1970 00:00:00 GMT", "Set-Cookie: c=3; Max-Age=60")
	f.add(card.KindImage, "GET /i", "", "Date: "+sent, "Expires: "+tomorrow)
	f.add(card.KindFetch, "GET /undated", "")
	h := f.fetch("GET /a").Header
	equal(t, h.Get("Date")+h.Get("Expires"), sent+tomorrow)
	equal(t, strings.Join(h["Set-Cookie"], "\n"), "a=1; Expires=Fri, 05 Mar 2027 10:20:30 GMT; Path=/; Max-Age=86400\n"+
		"b=; expires=Thu, 01-Jan-1970 00:00:00 GMT; Max-Age=0\nc=3; Max-Age=60")
	equal(t, f.ask(card.KindImage, "GET /i").Header.Get("Expires"), "Fri, 05 Mar 2027 10:20:30 GMT")
	equal(t, f.fetch("GET /undated").Header.Get("Date"), sent)
	equal(t, len(f.Card.Exchanges[2].Response.Header), 0)
}

func TestMintedValuesAreEchoedInHeadersAndAcrossChunks(t *testing.T) {
	const old, fresh = "0.7390851332151607", "0.318309886183"
	f := newFixture(t)
	x := f.add(card.KindFetch, "POST /a?id="+old, "a "+old+" b", "Location: /a/"+old)
	x.Minted, x.Response.Chunks = []string{old}, []card.Chunk{{Size: 21}, {Size: 1}}
	f.add(card.KindScript, "GET /app.js", old)
	f.Ledger.Add(match.Minted{Random: []float64{0.318309886183}})
	a := f.fetch("POST /a?id=" + fresh)
	equal(t, a.Header.Get("Location"), "/a/"+fresh)
	equal(t, f.timeline(a), `0 "a `+fresh+` " open, 0 "b" open, 10 "" complete`)
	equal(t, f.told(f.ask(card.KindScript, "GET /app.js")), "card:"+old)
}

func TestStreamsThatWereOpenBeforeAWriteEchoItsID(t *testing.T) {
	const old, fresh = "0.7390851332151607", "0.3183098861837907"
	f := newFixture(t)
	f.add(card.KindEventSource, "GET /feed", "hi "+old).Response.Chunks = []card.Chunk{{Size: 3}, {Size: 18}}
	f.add(card.KindFetch, "GET /poll", old)
	x := f.add(card.KindWebSocket, "GET wss://shop.test/ws", "")
	x.Response.Status, x.Messages = http.StatusSwitchingProtocols, []card.Message{{Text: old}}
	f.add(card.KindFetch, "POST /say "+old, "").Minted = []string{old}
	feed, poll := f.ask(card.KindEventSource, "GET /feed"), f.fetch("GET /poll")
	pushed := f.ask(card.KindWebSocket, "GET wss://shop.test/ws").Socket.Opened()[0]
	f.Ledger.Add(match.Minted{Random: []float64{0.3183098861837907}})
	f.fetch("POST /say " + fresh)
	equal(t, f.told(feed), "card:hi "+fresh)
	equal(t, f.told(poll), "card:"+fresh)
	equal(t, string(pushed.Payload()), fresh)
}

func TestARangeIsCutFromTheWholeBody(t *testing.T) {
	f := newFixture(t)
	f.add(card.KindMedia, "GET /film", "abc-xyz")
	a := f.ask(card.KindMedia, "GET /film", "Range: bytes=4-")
	equal(t, fmt.Sprint(a.Status, a.Header["Content-Range"], a.Header["Content-Length"], f.told(a)), "206 [bytes 4-6/7] [3]card:xyz")
}

func TestA304GetsTheBodyOfIts200UnlessThePageHasIt(t *testing.T) {
	f := newFixture(t)
	f.add(card.KindFetch, "GET /a", "body", "X-Age: 1")
	x := f.add(card.KindFetch, "GET /a", "", "X-Age: 2")
	x.Response.Status, x.Request.Header = http.StatusNotModified, headerOf([]string{`If-None-Match: "1"`})
	f.fetch("GET /a").Delivered()
	equal(t, f.fetch("GET /a", `If-None-Match: "1"`).Status, http.StatusNotModified)
	a := f.fetch("GET /a")
	equal(t, fmt.Sprint(a.Status, a.Header["X-Age"], f.told(a)), "200 [2]card:body")
}

func TestBatchesAreRegrouped(t *testing.T) {
	f := newFixture(t)
	op := func(name string) string { return `{"query":"{` + name + `}"}` }
	f.add(card.KindFetch, "POST /graphql ["+op("a")+","+op("b")+"]", `[{"data":1},{"data":2}]`)
	f.add(card.KindFetch, "POST /graphql "+op("c"), `{"data":3}`)
	f.add(card.KindFetch, "POST /graphql "+op("d"), `bad gateway`).Response.Status = http.StatusBadGateway
	equal(t, f.told(f.fetch("POST /graphql "+op("b"))), `card:{"data":2}`)
	equal(t, f.told(f.fetch("POST /graphql ["+op("c")+","+op("a")+"]")), `card:[{"data":3},{"data":1}]`)
	equal(t, f.fetch("POST /graphql ["+op("a")+","+op("d")+"]").Status, http.StatusBadGateway)
}

func TestAMissFailsAndIsExplained(t *testing.T) {
	f := newFixture(t)
	f.add(card.KindFetch, "GET /api/orders?user=1", "x")
	a := f.fetch("GET /api/orders?user=2")
	equal(t, f.timeline(a), `0 "" failed`)
	equal(t, *a.Miss.NearestExchange, 0)
	a.Miss.NearestExchange = nil
	equal(t, *a.Miss, evidence.Miss{Method: "GET", URL: site + "/api/orders?user=2", Reason: "query user: 2, recorded 1",
		Nearest: site + "/api/orders?user=1", Kind: card.KindFetch, Data: true})
	equal(t, f.ask(card.KindImage, "GET /api/avatar").Miss.Data, true)
	equal(t, f.ask(card.KindImage, "GET /logo.png").Miss.Data, false)
	equal(t, f.ask(card.KindScript, "GET https://cdn.test/x.js").Miss.Data, false)
}

func TestAPreflightGoesOnlyAsFarAsTheCaptureWent(t *testing.T) {
	f := newFixture(t)
	f.add(card.KindFetch, "PUT https://api.test/sent x", "ok").Request.Header.Set("X-Team", "a")
	f.add(card.KindFetch, "POST https://api.test/form x", "ok").Request.Header.Set("Content-Type", "text/plain")
	for path, status := range map[string]int{"/closed": http.StatusForbidden, "/listed": http.StatusOK} {
		x := f.add(card.KindPreflight, "OPTIONS https://api.test"+path, "", allowMethods+": PUT, PATCH", allowHeaders+": X-Team, X-Trace")
		x.Request.Header, x.Response.Status = headerOf([]string{requestMethod + ": PUT", requestHeaders + ": x-team"}), status
	}
	f.Run.Remaps = []card.Remap{{Pattern: "/v2/sent", Exchange: 0}}
	const refused = ": needs a CORS preflight, and the capture has none that allows it"
	for question, want := range map[string]string{
		"PUT /sent x-team":           "204 x-team",
		"PUT /v2/sent x-team":        "204 x-team",
		"PUT /sent x-team,x-client":  "PUT header x-client" + refused,
		"PUT /v2/sent x-client":      "PUT header x-client" + refused,
		"DELETE /sent x-team":        "DELETE method DELETE" + refused,
		"POST /form content-type":    "POST header content-type" + refused,
		"PUT /closed x-team":         "403 X-Team, X-Trace",
		"PUT /closed x-trace":        "PUT method PUT" + refused,
		"PATCH /listed x-trace":      "200 X-Team, X-Trace",
		"PUT /listed?page=2 x-trace": "204 x-trace",
		"PUT /listed x-client":       "PUT header x-client" + refused,
		"PUT /other x-team":          "PUT path: /other, recorded /sent",
	} {
		words := strings.Fields(question)
		a := f.ask(card.KindOther, "OPTIONS https://api.test"+words[1], "Origin: "+site, requestMethod+": "+words[0], requestHeaders+": "+words[2])
		got := fmt.Sprint(a.Status, " ", a.Header.Get(allowHeaders))
		if a.Miss != nil {
			got = a.Miss.Method + " " + a.Miss.Reason
		}
		equal(t, question+": "+got, question+": "+want)
	}
}

func TestASocketIsAcceptedWithItsSubprotocol(t *testing.T) {
	f := newFixture(t)
	x := f.add(card.KindWebSocket, "GET wss://shop.test/ws", "", "Sec-WebSocket-Protocol: chat", "Sec-WebSocket-Extensions: permessage-deflate")
	x.Response.Status, x.Ending = http.StatusSwitchingProtocols, card.EndOpen
	x.Messages = []card.Message{{At: card.Moment{MS: 20}, FromClient: true, Text: "why"}, {At: card.Moment{MS: 50}, Binary: f.put("\x01")}}
	a := f.ask(card.KindWebSocket, "GET wss://shop.test/ws", protocolHeader+": other, chat", "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==")
	equal(t, a.Header.Get("Sec-WebSocket-Accept")+a.Header.Get(protocolHeader)+a.Header.Get("Sec-WebSocket-Extensions"), "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=chat")
	equal(t, len(a.Socket.Opened()), 0)
	said, _ := a.Socket.Heard([]byte("why"), false)
	equal(t, fmt.Sprint(said[0].DelayMS, said[0].Recorded.MS, said[0].Binary), "30 50 true")
	equal(t, string(said[0].Payload()), "\x01")
	_, miss := a.Socket.Heard([]byte("how"), false)
	equal(t, miss.Reason, "message: how, recorded why")
	equal(t, f.ask(card.KindWebSocket, "GET wss://shop.test/ws", protocolHeader+": v2").Miss.Reason, "subprotocol: v2, recorded chat")
}

func TestARemapAnswersAMissAndCountsAsItsWrite(t *testing.T) {
	f := newFixture(t)
	f.add(card.KindFetch, "GET /cart", "empty")
	f.add(card.KindFetch, "POST /cart old", "added")
	f.add(card.KindFetch, "GET /cart", "full")
	f.Card.Remaps = []card.Remap{{Pattern: "/*", Exchange: 0}}
	f.Run.Remaps = []card.Remap{{Pattern: "POST /v2/cart", Exchange: 1}}
	equal(t, f.told(f.fetch("POST /v2/cart new")), "card:added")
	equal(t, f.told(f.fetch("GET /cart")), "card:full")
	equal(t, f.told(f.fetch("GET /else")), "card:empty")
}

func TestFetchDoesNotMoveTheRunOn(t *testing.T) {
	f := newFixture(t)
	f.add(card.KindScript, "GET /a.js", "code")
	f.fetch("GET /first")
	data, err := f.source.Fetch(t.Context(), site+"/a.js")
	must(t, err)
	equal(t, string(data), "code")
	equal(t, f.ask(card.KindScript, "GET /a.js").Parts[0].Recorded.MS, 10)
	_, err = f.source.Fetch(t.Context(), site+"/a.js.map")
	fails(t, err, "has no")
}

func TestAWorkersScriptThatNeverCameMisses(t *testing.T) {
	f := newFixture(t)
	x := f.add(card.KindScript, "GET /shared.js", "")
	x.Response, x.Ending = nil, card.EndOpen
	equal(t, f.ask(card.KindScript, "GET /shared.js", "Sec-Fetch-Dest: sharedworker").From, evidence.FromMiss)
	equal(t, f.ask(card.KindScript, "GET /shared.js", "Sec-Fetch-Dest: script").From, evidence.FromCard)
}
