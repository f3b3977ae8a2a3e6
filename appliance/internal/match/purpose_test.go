package match

import (
	"net/http"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func TestThePurposeOfAMiss(t *testing.T) {
	c := &card.Card{Origin: "https://shop.test", Exchanges: []card.Exchange{
		{Kind: card.KindFetch, Request: card.Request{Method: "GET", URL: "https://api.backend.test/cart"}},
	}}
	m := New(c, &card.MemoryBlobs{}, new(Ledger), false)
	for request, want := range map[string]Purpose{
		"GET https://shop.test/api/cart":                                  Reads,
		"DELETE https://shop.test/orders/7":                               Writes,
		"POST https://shop.test/api/events":                               Writes,
		"POST https://api.backend.test/events":                            Writes,
		"POST https://payments.test/charges":                              Writes,
		"DELETE https://other.test/events":                                Writes,
		`POST https://shop.test/graphql {"query":"query Cart { total }"}`: Reads,
		`POST https://shop.test/graphql {"query":"mutation Pay { pay }"}`: Writes,
		"POST https://shop.test/_vercel/insights/view":                    Reports,
		"POST https://www.google-analytics.com/g/collect?v=2":             Reports,
		"POST https://other.test/collect":                                 Reports,
		"GET https://stats.other.test/count":                              Reports,
		"GET https://other.test/events":                                   Reads,
	} {
		parts := append(strings.SplitN(request, " ", 3), "")
		if got := m.PurposeOf(Request{Method: parts[0], URL: parts[1], Body: []byte(parts[2]), Header: http.Header{}, Kind: card.KindFetch}); got != want {
			t.Errorf("%s has the purpose %d, want %d", request, got, want)
		}
	}
}
