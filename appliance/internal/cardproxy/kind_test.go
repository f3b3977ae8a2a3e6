package cardproxy

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/card"
)

func TestKindWithoutDevTools(t *testing.T) {
	const origin = "http://shop.test"
	known := kindsOf(&card.Card{Exchanges: []card.Exchange{
		{Kind: card.KindFetch, Request: card.Request{Method: http.MethodGet, URL: origin + "/config.js?v=1"}},
		{Kind: card.KindDocument, Request: card.Request{Method: http.MethodGet, URL: origin + "/"}},
	}})
	for _, c := range []struct {
		path, header, value string
		want                card.Kind
	}{
		{"/src/style.css", "Sec-Fetch-Dest", "script", card.KindScript},
		{"/new.js", "Sec-Fetch-Dest", "empty", card.KindFetch},
		{"/cart", "Upgrade-Insecure-Requests", "1", card.KindDocument},
		{"/", "Accept", "*/*", card.KindFetch},
		{"/avatar/1", "Accept", "image/avif,*/*", card.KindImage},
		{"/@vite/client", "Origin", origin, card.KindScript},
		{"/new.js", "Accept", "*/*", card.KindScript},
		{"/config.js?v=2", "Accept", "*/*", card.KindFetch},
		{"/api/new", "Accept", "*/*", card.KindFetch},
	} {
		request := httptest.NewRequest(http.MethodGet, origin+c.path, nil)
		request.Header.Set(c.header, c.value)
		if got := known.of(intercept.Call{Request: request, URL: origin + c.path}); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
