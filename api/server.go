// Package api serves an appliance over REST, as openapi.yaml specifies. It is
// not for use outside reprobox: outside programs use api/client.
//
// To add an operation:
//
//  1. Put its types in appliance/model and its work in the package of its feature, under appliance.
//  2. Add its path and its x-role to openapi.yaml, and run `go generate ./api`.
//  3. Write the handler that the compiler now asks for, in the feature's file here.
//  4. Add a method to api/client, and a command to cmd/reprobox.
package api

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/api/internal/routes"
	"github.com/reprobox/reprobox/api/internal/web"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/share"
)

const (
	readHeaderTimeout = 10 * time.Second
	idleTimeout       = 2 * time.Minute
)

// Config sets up a [Server].
type Config struct {
	// Token is the admin token. With none, only named tokens are let in.
	Token string
	// PublicURL is the address in links, when a proxy stands before the appliance.
	PublicURL string
	// RequestRate bounds the requests a second of each token, and of each address that sends none; 0 is no bound.
	RequestRate int
	Log         zerolog.Logger
}

// Server is the REST API and the pages of one appliance.
type Server struct {
	echo  *echo.Echo
	site  *web.Site
	gate  *gate
	relay relay
}

// handlers implements every operation of the spec.
type handlers struct {
	appliance *appliance.Appliance
	links     *share.Links
	site      *web.Site
	traffic   *traffic
}

// New returns the API of a.
func New(a *appliance.Appliance, config Config) *Server {
	rates, traffic := newRates(config.RequestRate), newTraffic()
	gate, relay := newGate(a, config.Token, rates), relay{a}
	around := []echo.MiddlewareFunc{traffic.count, logRequests(config.Log), relay.middleware, recoverPanics}
	links := share.New(a)
	site := web.New(a, links, web.Config{
		PublicURL: config.PublicURL, Middleware: around, TakeRate: rates.take, Guard: gate.guard,
		Problem: problemOf, WriteProblem: writeProblem, Elsewhere: relay.elsewhere,
	})
	e := echo.New()
	e.HTTPErrorHandler = writeProblem
	e.IPExtractor = echo.ExtractIPDirect()
	if config.PublicURL != "" {
		e.IPExtractor = echo.ExtractIPFromXFFHeader() // It believes only proxies on private networks.
	}
	e.Use(allowExtension)
	e.Use(around...)
	e.Use(site.WithSession, gate.guard)
	routes.RegisterHandlers(e, handlers{appliance: a, links: links, site: site, traffic: traffic})
	return &Server{echo: e, site: site, gate: gate, relay: relay}
}

// SignInLink returns a link that signs one browser in with token.
func (s *Server) SignInLink(token string) (string, error) { return s.site.FirstSignInLink(token) }

// Mount serves handler at path to any valid token. Call it before serving.
func (s *Server) Mount(path string, handler http.Handler) {
	s.gate.mounted[path] = true
	s.echo.Any(path, s.relay.mounted(handler))
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.site.Serves(r) || web.Strayed(r, s.echo) {
		s.site.ServeHTTP(w, r)
		return
	}
	s.echo.ServeHTTP(w, r)
}

// HTTPServer returns a server for handler. It bounds neither bodies nor answers
// in time, because uploads are large and waits are long.
func HTTPServer(handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, ReadHeaderTimeout: readHeaderTimeout, IdleTimeout: idleTimeout}
}
