package answer

import (
	"mime"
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
	allowMethods   = "Access-Control-Allow-Methods"
	allowHeaders   = "Access-Control-Allow-Headers"
)

// listed reads a header that holds a list, in lower case.
func listed(header http.Header, name string) []string {
	return strings.Fields(strings.ReplaceAll(strings.ToLower(strings.Join(header.Values(name), ",")), ",", " "))
}

// answersPreflight reports whether a recorded preflight settles this one: it
// asked as much, or its answer allows as much. The browser judges that answer.
func (s *Source) answersPreflight(r Request, exchange int) bool {
	x := &s.card.Exchanges[exchange]
	asked := x.Request.Header
	if asked.Get(requestMethod) == "" {
		return true
	}
	method := strings.ToLower(r.Header.Get(requestMethod))
	question, answer := grant{listed(asked, requestMethod), listed(asked, requestHeaders)}, grantOf(x)
	return question.lack(method, listed(r.Header, requestHeaders)) == "" || answer.lack(method, listed(r.Header, requestHeaders)) == ""
}

// grant is what a server lets other origins send, in lower case.
type grant struct{ methods, headers []string }

// grantOf is what an exchange proves: a preflight by its answer, and any other request by having been sent.
func grantOf(x *card.Exchange) grant {
	if x.Kind != card.KindPreflight {
		g := grant{methods: []string{strings.ToLower(x.Request.Method)}}
		for name, values := range canonical(x.Request.Header) {
			if name != "Content-Type" || !isFormType(values[0]) {
				g.headers = append(g.headers, strings.ToLower(name))
			}
		}
		return g
	}
	if x.Response == nil || x.Response.Status/100 != 2 {
		return grant{}
	}
	header := canonical(x.Response.Header)
	return grant{append(listed(header, allowMethods), "get", "head", "post"), listed(header, allowHeaders)}
}

// isFormType knows the content types that need no preflight.
func isFormType(contentType string) bool {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	return mediaType == "text/plain" || mediaType == "multipart/form-data" || mediaType == "application/x-www-form-urlencoded"
}

// lack names what a request needs and the grant does not give.
func (g grant) lack(method string, headers []string) string {
	allows := func(list []string, item string) bool {
		return slices.Contains(list, item) || slices.Contains(list, "*")
	}
	if !allows(g.methods, method) {
		return "method " + strings.ToUpper(method)
	}
	for _, name := range headers {
		if !allows(g.headers, name) {
			return "header " + name
		}
	}
	return ""
}

// preflight answers one that no recording settles. The browser keeps preflights
// for a while and some HAR files leave them out, so the requests that were sent count too.
func (s *Source) preflight(r Request) (*draft, error) {
	asked := r
	asked.Method, asked.Kind = r.Header.Get(requestMethod), card.KindFetch
	if s.routeFor(asked.Method, r.URL) == nil && !s.isOwnAlias(r.URL) {
		// The request itself will never be sent, so the miss is told of it.
		miss, err := s.refusePreflight(asked)
		if err != nil {
			return nil, err
		}
		if miss != nil && !s.matcher.Ignores(r.URL) {
			return s.missed(asked, miss), nil
		}
	}
	header := http.Header{allowMethods: {asked.Method}, "Access-Control-Max-Age": {"0"}}
	allowOrigin(r, header)
	if names := r.Header.Get(requestHeaders); names != "" {
		header.Set(allowHeaders, names)
	}
	return &draft{Answer: Answer{From: evidence.FromCard, Status: http.StatusNoContent, Header: header}, ending: card.EndComplete}, nil
}

func (s *Source) refusePreflight(asked Request) (*match.Miss, error) {
	address, all := asked.URL, grant{}
	if index, remapped := s.remapFor(asked.Method, asked.URL); remapped {
		address, all.methods = s.card.Exchanges[index].Request.URL, []string{strings.ToLower(asked.Method)}
	}
	exchanges, err := s.matcher.AtPath(address, asked.At)
	if err != nil {
		return nil, err
	}
	if len(exchanges) == 0 {
		result, err := s.matcher.Peek(match.Request(asked))
		if err != nil {
			return nil, err
		}
		return result.Miss, nil
	}
	if s.card.Source == card.SourceImport {
		all.headers = []string{"authorization"} // Chrome strips it from a HAR
	}
	for _, index := range exchanges {
		g := grantOf(&s.card.Exchanges[index])
		all.methods, all.headers = append(all.methods, g.methods...), append(all.headers, g.headers...)
	}
	if lack := all.lack(strings.ToLower(asked.Method), listed(asked.Header, requestHeaders)); lack != "" {
		return &match.Miss{Reason: lack + ": needs a CORS preflight, and the capture has none that allows it", Nearest: exchanges[len(exchanges)-1]}, nil
	}
	return nil, nil
}
