package answer

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// page gives a document the single-page fallback, and what the backend sent with the recorded one.
func (s *Source) page(ctx context.Context, r Request, d *draft) (*draft, error) {
	d, err := s.app.orIndex(ctx, r, d)
	if err != nil {
		return nil, err
	}
	result, err := s.matcher.Match(match.Request(r))
	if err != nil {
		return nil, err
	}
	return d, s.replacePage(r, d, result)
}

func (s *Source) replacePage(r Request, d *draft, result *match.Result) error {
	var old *draft
	if result.Miss == nil {
		old = s.recorded(result.Picks[0])
		for _, cookie := range old.Header.Values("Set-Cookie") {
			d.Header.Add("Set-Cookie", result.Echo.Text(cookie))
		}
		if date := old.Header.Get("Date"); date != "" {
			d.Header.Set("Date", date)
		}
		d.Delivered = result.Delivered
	}
	if !isHTML(d.Header) {
		return nil
	}
	// An error page has a policy of its own.
	if old == nil || old.Status/100 != 2 {
		old = s.pageLike(r)
	}
	if old != nil {
		if err := s.deploy(r, d, old); err != nil {
			return fmt.Errorf("read the card's page %s: %w", r.URL, err)
		}
	}
	s.matcher.Tell(d.body.data)
	s.app.notePage(r, d.body.data)
	return nil
}

// pageLike is the recorded page at a request's path, or else the app's first.
func (s *Source) pageLike(r Request) *draft {
	for _, start := range []string{withoutQuery(match.ParseURL(r.URL)), ""} {
		if i := s.findPage(func(x *card.Exchange, u *url.URL) bool { return start == "" || withoutQuery(u) == start }); i >= 0 {
			return s.recorded(match.Pick{Exchange: i, Body: i})
		}
	}
	return nil
}

// findPage is the first page of the app that the capture got by GET and that fits, or -1.
func (s *Source) findPage(fits func(*card.Exchange, *url.URL) bool) int {
	return slices.IndexFunc(s.card.Exchanges, func(x card.Exchange) bool {
		if x.Kind != card.KindDocument || x.Request.Method != http.MethodGet || x.Response == nil || x.Response.Status != http.StatusOK || !isPage(x.Response) {
			return false
		}
		u := match.ParseURL(x.Request.URL)
		return s.app.serves(u) && fits(&x, u)
	})
}

// orIndex puts the index page nearest above a path in place of a page that a folder lacks.
func (a *app) orIndex(ctx context.Context, r Request, d *draft) (*draft, error) {
	if d.Status != http.StatusNotFound || !a.isFolder.Load() {
		return d, nil
	}
	asked := match.ParseURL(r.URL).Path
	for _, folder := range append(placesOf(asked), "") {
		d, err := a.get(ctx, r, &url.URL{Path: folder + "/"})
		if err != nil || d.Status == http.StatusOK && isHTML(d.Header) {
			return d, err
		}
	}
	return nil, fmt.Errorf("the folder %s has no index.html, and no page for %s: name the folder that the build writes", a.name, asked)
}

// answersPost reports whether the card's answer to a form is a page of the app.
func (s *Source) answersPost(r Request, recorded *draft) bool {
	return s.app != nil && r.Kind == card.KindDocument && r.Method != http.MethodGet && s.app.serves(match.ParseURL(r.URL)) && !anyFits(s.app.dataPaths, r) &&
		recorded.Exchange != nil && recorded.body.size > 0 && isHTML(recorded.Header) && isPage(s.card.Exchanges[*recorded.Exchange].Response)
}

// postedPage takes the page that answers a form from the app, if it is a plain file
// there. The app is never sent the form, so any other stays the card's, and the run says so.
func (s *Source) postedPage(ctx context.Context, r Request, recorded *draft, result *match.Result) (*draft, error) {
	response, asked := s.card.Exchanges[*recorded.Exchange].Response, match.ParseURL(r.URL)
	get := Request{Method: http.MethodGet, URL: r.URL, Kind: card.KindDocument, At: r.At}
	var (
		d   *draft
		err error
	)
	same := s.findPage(func(x *card.Exchange, _ *url.URL) bool {
		return x.Response.Body != nil && response.Body != nil && x.Response.Body.SHA256 == response.Body.SHA256
	})
	switch {
	case same >= 0:
		get.URL = s.card.Exchanges[same].Request.URL
		if d, err = s.app.file(ctx, get); err == nil {
			d, err = s.app.orIndex(ctx, get, d)
		}
	case s.app.isFolder.Load() && path.Ext(asked.Path) != "" && s.findPage(func(_ *card.Exchange, u *url.URL) bool { return u.Path == asked.Path }) < 0:
		d, err = s.app.file(ctx, get)
	}
	if err != nil {
		return nil, err
	}
	if d == nil || d.Status != http.StatusOK || !isHTML(d.Header) {
		s.findings.addKept(evidence.KeptCode{Method: r.Method, URL: r.URL, Reason: "the answer to a form is a page that only the app's server can make"})
		return recorded, nil
	}
	d.Status, d.head, d.end = recorded.Status, recorded.end, recorded.end
	return d, s.replacePage(r, d, result)
}
