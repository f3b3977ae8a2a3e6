package answer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/framework"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/serverlink"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// goesToServer reports whether the app's sealed server answers a request with all that the page sent.
// Files are asked of it as of any app: they are planned before their cookies are known.
func (s *Source) goesToServer(r Request) bool {
	if !s.app.serves(match.ParseURL(r.URL)) || anyFits(s.app.dataPaths, r) || r.Kind == card.KindWebSocket || r.Kind == card.KindPreflight {
		return false
	}
	return r.Kind == card.KindDocument || isAlwaysData(r.Kind) || r.Method != http.MethodGet
}

// fromServer has the sealed server answer, as slowly as it did in the capture.
func (s *Source) fromServer(ctx context.Context, r Request) (*draft, error) {
	s.calls.change(func() { s.calls.cause = r })
	heldBefore, callsBefore := s.calls.heldMS(), s.calls.count()
	header := r.Header.Clone()
	header.Set(serverlink.HeaderTime, strconv.FormatInt(s.card.StartTime.Add(time.Duration(r.At.MS)*time.Millisecond).UnixMilli(), 10))
	d, err := s.forward(ctx, s.app.transport, s.app.server.String(), weburl.OriginOf(s.app.server)+match.ParseURL(r.URL).RequestURI(), r, header)
	// Some servers end a request that crashed in this way. That is a fact about the app, and the run goes on.
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		d, err = &draft{Answer: Answer{Header: http.Header{}}, ending: card.EndFailed}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("the app's server did not answer %s %s: %w", r.Method, match.ParseURL(r.URL).RequestURI(), err)
	}
	d.From = evidence.FromApp
	if r.Kind == card.KindDocument && (framework.IsRendered(d.Header, d.body.data) || s.calls.count() > callsBefore) {
		s.pages.change(func() { s.pages.facts.Rendered = true })
	}
	if err := s.compareWithCapture(r, d); err != nil {
		return nil, err
	}
	if held := s.calls.heldMS() - heldBefore; held > 0 {
		d.delay(held)
	}
	return d, nil
}

// forward sends a page's request to the app's own server at target, as if the page had come from there.
// That is how a server tells a forged form from its own.
func (s *Source) forward(ctx context.Context, via http.RoundTripper, server, target string, r Request, header http.Header) (*draft, error) {
	ctx, cancel := context.WithTimeout(ctx, serverPatience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, r.Method, string(s.secrets.reveal([]byte(target))), bytes.NewReader(s.secrets.reveal(r.Body)))
	if err != nil {
		return nil, err
	}
	own, theirs := originOf(s.card), match.ParseURL(server)
	dropHopByHop(header)
	for _, name := range []string{"Origin", "Referer"} {
		if rest, found := strings.CutPrefix(header.Get(name)+"/", own+"/"); found {
			header.Set(name, strings.TrimSuffix(weburl.OriginOf(theirs)+"/"+rest, "/"))
		}
	}
	header.Set("Accept-Encoding", "identity")
	request.Header = eachValue(header, s.secrets.reveal)
	response, err := via.RoundTrip(request)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no answer in %v", serverPatience)
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	d := &draft{Answer: Answer{Status: response.StatusCode, Header: eachValue(canonical(response.Header), s.secrets.conceal)}, ending: card.EndComplete}
	var data []byte
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		data, d.ending = readEvents(response.Body, cancel)
	} else if data, err = readAnswer(response.Body); err != nil {
		return nil, err
	}
	d.body = inMemory(s.secrets.conceal(data))
	s.pages.show(r, d)
	d.Header.Del("Date")
	relocate(d.Header, own, theirs.Host)
	if r.Kind == card.KindDocument && isHTML(d.Header) && s.app != nil {
		s.app.notePage(r, d.body.data)
	}
	// A page may hand on a token that this server has just made.
	s.matcher.Tell(d.body.data)
	s.matcher.Tell([]byte(strings.Join(d.Header.Values("Set-Cookie"), "\n")))
	return d, nil
}

func eachValue(header http.Header, change func([]byte) []byte) http.Header {
	for _, values := range header {
		for i, value := range values {
			values[i] = string(change([]byte(value)))
		}
	}
	return header
}

// Secrets puts real values in place of stand-ins for the app's own server, and
// takes them out of all that comes from there. Its zero value changes nothing.
type Secrets struct{ Reveal, Conceal func([]byte) []byte }

func (s Secrets) reveal(data []byte) []byte  { return applied(s.Reveal, data) }
func (s Secrets) conceal(data []byte) []byte { return applied(s.Conceal, data) }

// revealAnswer leaves a part alone whose size would change, since the size has been told.
func (s Secrets) revealAnswer(a *Answer) {
	for i, part := range a.Parts {
		if s.Reveal == nil || part.Open == nil {
			continue
		}
		a.Parts[i].Open = func() (io.ReadCloser, error) {
			data, err := readPart(func(int64, int64) (io.ReadCloser, error) { return part.Open() }, 0, part.Size)
			if revealed := s.Reveal(data); len(revealed) == len(data) {
				data = revealed
			}
			return io.NopCloser(bytes.NewReader(data)), err
		}
	}
}

// Conceal takes the real values of the run's [Secrets] out of a text.
func (s *Source) Conceal(text []byte) []byte { return s.secrets.conceal(text) }

func applied(change func([]byte) []byte, data []byte) []byte {
	if change == nil {
		return data
	}
	return change(data)
}
