// Package api serves an appliance over REST, as openapi.yaml specifies. It is
// not for use outside reprobox: outside programs use api/client.
//
// To add an operation:
//
//  1. Put its types in appliance/model and its work in a method of appliance.Appliance.
//  2. Add its path to openapi.yaml, and run `go generate ./api`.
//  3. Write the handler that the compiler now asks for, in the feature's file here.
//  4. Add a method to api/client, and a command to cmd/reprobox.
package api

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/api/internal/routes"
	"github.com/reprobox/reprobox/appliance"
)

const (
	readHeaderTimeout = 10 * time.Second
	idleTimeout       = 2 * time.Minute
)

// Config sets up a [Server].
type Config struct {
	// Token is the admin token. With none, every guarded route refuses.
	Token string
	Log   zerolog.Logger
}

// Server is the REST API of one appliance.
type Server struct{ echo *echo.Echo }

// handlers implements every operation of the spec.
type handlers struct{ appliance *appliance.Appliance }

// New returns the API of a.
func New(a *appliance.Appliance, config Config) *Server {
	e := echo.New()
	e.HTTPErrorHandler = writeProblem
	e.Use(logRequests(config.Log), recoverPanics, authenticate(config.Token))
	routes.RegisterHandlers(e, handlers{appliance: a})
	return &Server{echo: e}
}

// Mount serves handler at path, behind the token.
func (s *Server) Mount(path string, handler http.Handler) {
	s.echo.Any(path, echo.WrapHandler(handler))
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.echo.ServeHTTP(w, r) }

// HTTPServer returns a server for handler. It bounds neither bodies nor answers
// in time, because uploads are large and waits are long.
func HTTPServer(handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, ReadHeaderTimeout: readHeaderTimeout, IdleTimeout: idleTimeout}
}
