package steps

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestWhichAnswersACheckWaitsFor(t *testing.T) {
	// A click from 1000 to 1020 ms is followed by a check that holds at 2000 ms.
	acted, held := span{1000, 1020}, 2000.0
	const never = -1
	send := func(line string, start, end float64) evidence.Request {
		method, url, _ := strings.Cut(line, " ")
		request := evidence.Request{Method: method, URL: url, Kind: card.KindFetch, StartMS: start}
		if end != never {
			request.EndMS = &end
		}
		return request
	}
	as := func(kind card.Kind, request evidence.Request) evidence.Request {
		request.Kind = kind
		return request
	}
	for name, test := range map[string]struct {
		requests []evidence.Request
		want     string
	}{
		"answered already":    {[]evidence.Request{send("GET /cart", 1000, 1500)}, ""},
		"under way":           {[]evidence.Request{send("GET /cart", 1000, never), send("GET /user", 0, 2500)}, "/cart /user"},
		"about to be sent":    {[]evidence.Request{send("GET /cart", 2100, never), send("GET /later", 2900, never)}, "/cart"},
		"a chain":             {[]evidence.Request{send("GET /user", 1000, 3000), send("GET /cart", 3010, 4000), send("GET /tax", 4200, never)}, "/user /cart /tax"},
		"asked for again":     {[]evidence.Request{send("GET /cart", 0, 100), send("GET /cart", 1010, never)}, "/cart"},
		"a poll":              {[]evidence.Request{send("GET /job?t=1", 1100, 1200), send("GET /job?t=22", 1990, never)}, ""},
		"a long poll":         {[]evidence.Request{send("GET /news", 0, 500), send("GET /news", 510, never)}, ""},
		"its second round":    {[]evidence.Request{send("GET /news", 1500, 2500), send("GET /news", 2510, never)}, "/news"},
		"queries in a row":    {[]evidence.Request{send("POST /graphql", 1100, 1500), send("POST /graphql", 1510, never)}, "/graphql"},
		"streams and images":  {[]evidence.Request{as(card.KindEventSource, send("GET /events", 0, never)), as(card.KindImage, send("GET /a.png", 1900, never))}, ""},
		"a timer that leaves": {[]evidence.Request{as(card.KindDocument, send("GET /home", 2200, never))}, ""},
	} {
		var got []string
		for _, request := range awaitedAnswers(test.requests, acted, held) {
			got = append(got, request.URL)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: waits for %q, want %q", name, got, test.want)
		}
	}
}
