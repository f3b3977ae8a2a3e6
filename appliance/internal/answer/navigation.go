package answer

import (
	"net/http"

	"github.com/reprobox/reprobox/appliance/internal/framework"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// asRecorded gives a router's request for a page the URL under which the capture asked for the same.
func (s *Source) asRecorded(r Request) Request {
	u := match.ParseURL(r.URL)
	meaning, _ := framework.Navigation(u, r.Header)
	if meaning == "" || r.Method != http.MethodGet || weburl.OriginOf(u) != originOf(s.card) {
		return r
	}
	var same *card.Exchange
	for _, i := range s.pages.byPath()[u.Path] {
		x := &s.card.Exchanges[i]
		if x.Request.URL == r.URL {
			return r
		}
		recorded, _ := framework.Navigation(match.ParseURL(x.Request.URL), canonical(x.Request.Header))
		if recorded == meaning && (same == nil || x.Start.Step <= r.At.Step) {
			same = x
		}
	}
	if same != nil {
		r.URL = same.Request.URL
	}
	return r
}

// isPrefetch reports whether a router only asks ahead. It asks again if the page is opened.
func isPrefetch(r Request) bool {
	_, is := framework.Navigation(match.ParseURL(r.URL), r.Header)
	return is
}
