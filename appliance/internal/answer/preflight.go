package answer

import (
	"net/http"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	requestMethod  = "Access-Control-Request-Method"
	requestHeaders = "Access-Control-Request-Headers"
)

// asksNoMore reports whether a recorded preflight answers this one's question.
func (s *Source) asksNoMore(r Request, exchange int) bool {
	recorded := s.card.Exchanges[exchange].Request.Header
	if recorded.Get(requestMethod) == "" {
		return true
	}
	names := func(h http.Header) []string {
		return strings.Fields(strings.ReplaceAll(strings.ToLower(h.Get(requestHeaders)), ",", " "))
	}
	asked := names(recorded)
	return recorded.Get(requestMethod) == r.Header.Get(requestMethod) &&
		!slices.ContainsFunc(names(r.Header), func(name string) bool { return !slices.Contains(asked, name) })
}

// preflight lets a request through that something can answer, when the card
// lacks its preflight. The headers of that answer still decide what the page may read.
func (s *Source) preflight(r Request) (*draft, error) {
	asked := r
	asked.Method, asked.Kind = r.Header.Get(requestMethod), card.KindFetch
	known, err := s.matcher.Knows(asked.Method, r.URL)
	if err != nil {
		return nil, err
	}
	if _, remapped := s.remapFor(asked.Method, r.URL); !known && !remapped && s.routeFor(asked.Method, r.URL) == nil {
		// The request itself will never be sent, so the miss is told of it.
		result, err := s.matcher.Peek(match.Request(asked))
		if err != nil {
			return nil, err
		}
		if result.Miss != nil {
			return s.missed(asked, result.Miss), nil
		}
	}
	header := http.Header{
		"Access-Control-Allow-Origin":      {r.Header.Get("Origin")},
		"Access-Control-Allow-Credentials": {"true"},
		"Access-Control-Allow-Methods":     {asked.Method},
		"Access-Control-Max-Age":           {"0"},
	}
	if names := r.Header.Get(requestHeaders); names != "" {
		header.Set("Access-Control-Allow-Headers", names)
	}
	return &draft{Answer: Answer{From: evidence.FromCard, Status: http.StatusNoContent, Header: header}, ending: card.EndComplete}, nil
}
