package intercept

import (
	"crypto/tls"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func TestCallsHaveTheirURLAndTheirStream(t *testing.T) {
	identity, err := NewIdentity()
	if err != nil {
		t.Fatal(err)
	}
	proxy, err := Listen(identity)
	if err != nil {
		t.Fatal(err)
	}
	defer proxy.Close()
	calls := make(chan Call, 1)
	proxy.Handle(func(call Call) { calls <- call })
	address, _ := url.Parse(proxy.PlainURL())
	transport := &http.Transport{Proxy: http.ProxyURL(address), TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, ForceAttemptHTTP2: true}
	defer transport.CloseIdleConnections()

	// Streams are numbered 1, 3, 5: if net/http hides them, equal requests lose their order.
	for i, target := range []string{"http://app.test/a?b=%zz", "https://app.test:8443/one", "https://app.test:8443/two"} {
		order := []uint64{1, 1, 3}[i]
		response, err := (&http.Client{Transport: transport}).Get(target)
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		if call := <-calls; call.URL != target || call.Order != order || response.Header.Get("Date") != "" {
			t.Errorf("%s arrived as %s, number %d, and got %v", target, call.URL, call.Order, response.Header)
		}
	}
}

func TestOnlyTheServersOwnPartsAreKept(t *testing.T) {
	type read struct {
		ms   float64
		size int64
	}
	for name, test := range map[string]struct {
		kind   card.Kind
		ending card.Ending
		reads  []read
		want   []int64
	}{
		"small parts close together":       {card.KindFetch, card.EndComplete, []read{{1, 5}, {2, 6}}, []int64{5, 6}},
		"a large part cut by the network":  {card.KindFetch, card.EndComplete, []read{{1, 4000}, {2, 4000}, {300, 7}}, []int64{8000, 7}},
		"an answer that came at once":      {card.KindFetch, card.EndComplete, []read{{1, 5}}, nil},
		"a script":                         {card.KindScript, card.EndComplete, []read{{1, 5}, {300, 6}}, nil},
		"a document with a real pause":     {card.KindDocument, card.EndComplete, []read{{1, 5}, {20, 6}, {400, 7}}, []int64{11, 7}},
		"a script that never came in full": {card.KindScript, card.EndOpen, []read{{1, 5}}, []int64{5}},
	} {
		x := card.Exchange{Kind: test.kind, Ending: test.ending, Response: &card.Response{}}
		for _, r := range test.reads {
			x.End.MS = r.ms
			x.Response.Chunks = appendChunk(x.Response.Chunks, card.Chunk{At: x.End, Size: r.size})
		}
		var got []int64
		for _, chunk := range KeptChunks(x) {
			got = append(got, chunk.Size)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: kept %v, want %v", name, got, test.want)
		}
	}
}
