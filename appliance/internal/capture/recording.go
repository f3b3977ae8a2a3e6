package capture

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Finish ends the recording and fills in c's exchanges and limitations.
func (s *Session) Finish(c *card.Card) error {
	if err := s.recorder.Stop(); err != nil {
		return err
	}
	c.Exchanges = s.cache.asSeen(s.recorder.Exchanges(s.kindOf))
	c.Limitations = append(c.Limitations, s.limitsMet(c.Exchanges)...)
	if err := match.MarkMinted(c.Exchanges, s.Blobs, &s.ledger); err != nil {
		return err
	}
	c.Realms = s.readings.Realms(c)
	return nil
}

var errNotRecorded = errors.New("not among the recorded exchanges")

// Fetch gives a recorded script, or its source map. A map is fetched from the
// script's server and recorded, so that a replay can name source lines too.
func (s *Session) Fetch(ctx context.Context, address string) ([]byte, error) {
	if s.App != nil {
		if body, err := s.App.Fetch(ctx, address); err == nil {
			return body, nil
		}
	}
	exchanges := s.recorder.Exchanges(s.kindOf)
	if body, err := s.recorded(exchanges, address); !errors.Is(err, errNotRecorded) {
		return body, err
	}
	for _, x := range exchanges {
		if x.Kind != card.KindScript || !sameHost(x.Request.URL, address) {
			continue
		}
		if script, err := s.recorded(exchanges, x.Request.URL); err == nil && sources.MapURL(x.Request.URL, script) == address {
			s.recordMap(ctx, x, address)
			return s.recorded(s.recorder.Exchanges(s.kindOf), address)
		}
	}
	return nil, errNotRecorded
}

func sameHost(a, b string) bool {
	first, firstErr := url.Parse(a)
	second, secondErr := url.Parse(b)
	return firstErr == nil && secondErr == nil && first.Host == second.Host
}

func (s *Session) recorded(exchanges []card.Exchange, address string) ([]byte, error) {
	for _, x := range slices.Backward(exchanges) {
		if x.Request.URL == address && x.Ending == card.EndComplete && x.Response != nil && x.Response.Status == http.StatusOK {
			body, err := card.ReadBlob(s.Blobs, x.Response.Body)
			return sources.WithMapHeader(body, x.Response.Header), err
		}
	}
	return nil, errNotRecorded
}

// Traffic fills in a run's requests and code.
func (s *Session) Traffic(run *evidence.Run) {
	for _, x := range s.cache.asSeen(s.recorder.Exchanges(s.kindOf)) {
		if x.Kind == card.KindPreflight || x.Kind == card.KindSourceMap {
			continue
		}
		request := evidence.Request{
			Method: x.Request.Method, URL: x.Request.URL, Kind: x.Kind, Step: x.Start.Step,
			From: evidence.FromLive, Failed: x.Ending == card.EndFailed, StartMS: x.Start.MS,
		}
		if x.Ending != card.EndOpen {
			request.EndMS = &x.End.MS
		}
		if x.Response != nil {
			request.Status = x.Response.Status
			if x.Kind.IsCode() && x.Response.Body != nil && request.Status/100 == 2 {
				run.Code = append(run.Code, evidence.Code{URL: x.Request.URL, Kind: x.Kind, From: evidence.FromLive, SHA256: x.Response.Body.SHA256})
			}
		}
		run.Requests = append(run.Requests, request)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	run.Code = append(run.Code, s.appCode...)
}
