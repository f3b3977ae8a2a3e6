package answer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

type route struct {
	pattern match.Pattern
	// to is nil for a route that blocks.
	to   *url.URL
	used atomic.Bool
	// isOwn is set when it leads to the developer's own server.
	isOwn bool
}

const (
	// serverPatience is how long the app or a route may take over one answer.
	serverPatience = 60 * time.Second
	// streamPause is the silence after which a route's event stream is taken to have said all.
	streamPause = 500 * time.Millisecond
	// streamPatience bounds the listening to one that never pauses.
	streamPatience = 5 * time.Second
	// largestAnswer bounds what is held in memory for one answer of the app or a route.
	largestAnswer = 512 << 20
)

func newRoutes(c Config) ([]*route, http.RoundTripper, error) {
	var routes []*route
	for _, given := range c.Run.Routes {
		pattern, err := match.ParsePattern(given.Pattern)
		if err != nil {
			return nil, nil, fmt.Errorf("route: %w", err)
		}
		rt := &route{pattern: pattern, isOwn: LeadsToOwnServer(c.Card, c.Run.Routes, given)}
		if given.To != evidence.Block {
			rt.to, err = url.Parse(given.To)
			if err != nil || rt.to.Host == "" || rt.to.Scheme != "http" && rt.to.Scheme != "https" {
				return nil, nil, fmt.Errorf("route %q goes to %q: give an http or https URL, or %q", given.Pattern, given.To, evidence.Block)
			}
			if c.Dial == nil {
				return nil, nil, fmt.Errorf("route %q goes to a server, and this run has no way to reach one", given.Pattern)
			}
		}
		routes = append(routes, rt)
	}
	// Without kept connections a Source needs no closing.
	return routes, &http.Transport{DialContext: c.Dial, DisableKeepAlives: true}, nil
}

func (s *Source) routeFor(method, url string) *route {
	for _, rt := range s.routes {
		if rt.pattern.Fits(method, url) {
			return rt
		}
	}
	return nil
}

// Unused lists the patterns of the routes that no request has fitted.
func (s *Source) Unused() []string {
	var patterns []string
	for _, rt := range s.routes {
		if !rt.used.Load() {
			patterns = append(patterns, rt.pattern.String())
		}
	}
	return patterns
}

// target keeps the request's path when the route names none. Otherwise the
// route's path is followed by what the pattern's last * stood for.
func (rt *route) target(address string) string {
	asked := match.ParseURL(address)
	path := asked.EscapedPath()
	if base := strings.TrimSuffix(rt.to.EscapedPath(), "*"); base != "" && base != "/" {
		if path = base; rt.pattern.Tail(address) != "" {
			path = strings.TrimSuffix(base, "/") + "/" + strings.TrimPrefix(rt.pattern.Tail(address), "/")
		}
	}
	query := strings.Trim(rt.to.RawQuery+"&"+asked.RawQuery, "&")
	return strings.TrimSuffix(weburl.OriginOf(rt.to)+path+"?"+query, "?")
}

func (s *Source) fromRoute(ctx context.Context, rt *route, r Request) (*draft, error) {
	if rt.to == nil {
		return &draft{Answer: Answer{From: evidence.FromBlocked}, ending: card.EndFailed}, nil
	}
	if r.Kind == card.KindWebSocket {
		return nil, fmt.Errorf("route %q fits the WebSocket %s, which cannot be sent to a server: narrow the pattern, or block it", rt.pattern, r.URL)
	}
	if rt.isOwn && r.Kind != card.KindServer {
		return s.fromOwnServer(ctx, rt, r)
	}
	ctx, cancel := context.WithTimeout(ctx, serverPatience)
	defer cancel()
	down := func(err error) error {
		return fmt.Errorf("route %q: %s did not answer %s %s: %w; start that server or remove the route", rt.pattern, weburl.OriginOf(rt.to), r.Method, r.URL, err)
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, rt.target(r.URL), bytes.NewReader(r.Body))
	if err != nil {
		return nil, down(err)
	}
	request.Header = s.withoutCredentials(r.Header)
	response, err := s.client.RoundTrip(request)
	if err != nil {
		return nil, down(err)
	}
	defer response.Body.Close()
	d := &draft{Answer: Answer{From: evidence.FromRoute, Status: response.StatusCode, Header: response.Header}, ending: card.EndComplete}
	var data []byte
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		data, d.ending = readEvents(response.Body, cancel)
	} else if data, err = readAnswer(response.Body); err != nil {
		return nil, down(err)
	}
	d.body = inMemory(data)
	d.Header.Del("Date")
	relocate(d.Header, weburl.OriginOf(match.ParseURL(r.URL)), rt.to.Host)
	return d, nil
}

var credentialHeader = regexp.MustCompile(`(?i)cookie|auth|token|api-?key|secret|session|csrf|xsrf|^accept-encoding$`)

func (s *Source) withoutCredentials(header http.Header) http.Header {
	kept := header.Clone()
	dropHopByHop(kept)
	maps.DeleteFunc(kept, func(name string, values []string) bool {
		return credentialHeader.MatchString(name) || slices.ContainsFunc(s.card.Redactions, func(r card.Redaction) bool {
			return len(r.StandIn) >= 8 && strings.Contains(strings.Join(values, " "), r.StandIn)
		})
	})
	return kept
}

func readAnswer(body io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, largestAnswer+1))
	if err == nil && len(data) > largestAnswer {
		return nil, fmt.Errorf("the answer is larger than %d MiB", largestAnswer>>20)
	}
	return data, err
}

// readEvents takes what a stream says before it pauses, since the page's clock stands still meanwhile.
func readEvents(body io.Reader, stop func()) ([]byte, card.Ending) {
	pause, limit := time.AfterFunc(streamPause, stop), time.AfterFunc(streamPatience, stop)
	defer pause.Stop()
	defer limit.Stop()
	var data []byte
	buffer := make([]byte, 32<<10)
	for len(data) < largestAnswer {
		n, err := body.Read(buffer)
		data = append(data, buffer[:n]...)
		if errors.Is(err, io.EOF) {
			return data, card.EndComplete
		}
		if err != nil {
			break
		}
		pause.Reset(streamPause)
	}
	return data, card.EndOpen
}

// relocate keeps a server's redirect to itself on the origin that the page knows.
func relocate(header http.Header, origin string, hosts ...string) {
	to, err := url.Parse(header.Get("Location"))
	if err != nil || to.Host == "" || !slices.Contains(hosts, to.Host) {
		return
	}
	own := match.ParseURL(origin)
	to.Scheme, to.Host = own.Scheme, own.Host
	header.Set("Location", to.String())
}
