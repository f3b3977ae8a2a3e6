package answer

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestRoutesForwardWithoutCredentialsOrBlock(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "text/plain")
		_, _ = fmt.Fprint(w, r.Method, " ", r.URL, " ", string(body), " ", r.Header["Cookie"], r.Header["Authorization"], r.Header["X-Who"], r.Header["X-Team"])
	}))
	defer server.Close()
	f := newFixture(t)
	f.add(card.KindFetch, "GET /ads/1", "ad")
	f.Card.Redactions = []card.Redaction{{StandIn: "0123456789"}}
	f.Dial = (&net.Dialer{}).DialContext
	f.Run.Routes = []evidence.Route{{Pattern: "/api/*", To: server.URL}, {Pattern: "/v1/*", To: server.URL + "/v2"},
		{Pattern: "/one", To: server.URL + "/fixture.json"}, {Pattern: "/ads/*", To: evidence.Block}, {Pattern: "/never", To: evidence.Block}}
	equal(t, f.told(f.fetch("POST /api/a?b=1 hi", "Cookie: a=1", "Authorization: x", "X-Who: 0123456789", "X-Team: a")), "route:POST /api/a?b=1 hi [] [] [] [a]")
	equal(t, f.told(f.fetch("GET /v1/a/b")), "route:GET /v2/a/b  [] [] [] []")
	equal(t, f.told(f.fetch("GET /one")), "route:GET /fixture.json  [] [] [] []")
	equal(t, f.told(f.fetch("GET /ads/1")), "blocked:")
	equal(t, fmt.Sprint(f.source.Unused()), "[/never]")
	server.Close()
	_, err := f.try(card.KindFetch, "GET /api/a")
	fails(t, err, "start that server")
}

func TestARoutedEventStreamStaysOpen(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "data: 1\n\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	f := newFixture(t)
	f.Dial, f.Run.Routes = (&net.Dialer{}).DialContext, []evidence.Route{{Pattern: "/feed", To: server.URL}}
	equal(t, f.timeline(f.ask(card.KindEventSource, "GET /feed")), `0 "data: 1\n\n" open`)
}

func TestOverlaysStackAndCountWhenDelivered(t *testing.T) {
	f := newFixture(t)
	f.add(card.KindFetch, "GET /cart", `{"id":9007199254740993,"items":[1,2],"note":"a"}`, "X-Old: 1")
	f.add(card.KindFetch, "GET /me", "sam")
	f.add(card.KindPreflight, "OPTIONS /cart", "")
	f.Run.Overlays = []evidence.Overlay{
		{Pattern: "/cart", Patch: []byte(`[{"op":"remove","path":"/items/0"}]`)},
		{Exchange: new(0), Merge: []byte(`{"note":null}`), Status: 500, Headers: map[string]string{"x-old": "", "x-new": "1"}, DelayMS: 300},
		{Name: "gone", Pattern: "/me", Drop: true},
	}
	equal(t, f.ask(card.KindPreflight, "OPTIONS /cart").Status, http.StatusOK)
	a := f.fetch("GET /cart")
	equal(t, f.told(a), `card:{"id":9007199254740993,"items":[2]}`)
	equal(t, fmt.Sprint(a.Status, a.Header["X-Old"], a.Header["X-New"], a.Header["Content-Length"], a.Parts[0].Timing), "500 [] [1] [35] {310 0 <nil>}")
	equal(t, f.timeline(f.fetch("GET /me")), `5 "" failed`)
	equal(t, f.source.Overlays()[0].Delivered, false)
	a.Delivered()
	var counts []string
	for _, o := range f.source.Overlays() {
		counts = append(counts, fmt.Sprint(o.Pattern, " ", o.Delivered, o.Count, len(o.Answers)))
	}
	equal(t, strings.Join(counts, ","), "/cart true 1 1, true 1 1,/me false 0 0")
	equal(t, *f.source.Overlays()[0].Answers[0].Body, `{"id":9007199254740993,"items":[2]}`)
}

func TestAnOverlayAnswersWhatNeverWas(t *testing.T) {
	f := newFixture(t)
	x := f.add(card.KindFetch, "GET /poll", "")
	x.Response, x.Ending, x.End = nil, card.EndOpen, card.Moment{}
	f.Run.Overlays = []evidence.Overlay{{Pattern: "/poll", Body: new("now")}}
	a := f.fetch("GET /poll")
	equal(t, f.timeline(a), `0 "now" complete`)
	equal(t, a.Parts[0].Recorded, nil)
}

func TestBadOptionsAreNamed(t *testing.T) {
	overlay := func(o evidence.Overlay) evidence.Options { return evidence.Options{Overlays: []evidence.Overlay{o}} }
	for want, options := range map[string]evidence.Options{
		`overlay "/none" fits no exchange`: overlay(evidence.Overlay{Pattern: "/none", Status: 500}),
		"does not apply to the answer":     overlay(evidence.Overlay{Pattern: "/json", Patch: []byte(`[{"op":"remove","path":"/b"}]`)}),
		"its body is not JSON":             overlay(evidence.Overlay{Pattern: "/text", Merge: []byte(`{}`)}),
		"no parts to patch":                overlay(evidence.Overlay{Pattern: "/number", Patch: []byte(`[{"op":"remove","path":"/b"}]`)}),
		"RFC 6902":                         overlay(evidence.Overlay{Pattern: "/json", Patch: []byte(`{}`)}),
		"names no answer":                  overlay(evidence.Overlay{Status: 500}),
		"changes nothing":                  overlay(evidence.Overlay{Pattern: "/json"}),
		"status 42":                        overlay(evidence.Overlay{Pattern: "/json", Status: 42}),
		"HTTP does not allow":              overlay(evidence.Overlay{Pattern: "/json", Headers: map[string]string{"a": "b\r\nc"}}),
		"no exchange 3":                    {Remaps: []card.Remap{{Pattern: "/a", Exchange: 3}}},
		"give an http or https URL":        {Routes: []evidence.Route{{Pattern: "/a", To: "localhost:9"}}},
		`route: pattern "api"`:             {Routes: []evidence.Route{{Pattern: "api", To: evidence.Block}}},
		"data path: pattern":               {DataPaths: []string{""}},
	} {
		f := newFixture(t)
		f.add(card.KindFetch, "GET /json", `{"a":1}`)
		f.add(card.KindFetch, "GET /text", "a")
		f.add(card.KindFetch, "GET /number", "1")
		f.Run = options
		_, err := New(f.Config)
		fails(t, err, want)
	}
}
