package web

import (
	"cmp"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/access"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/share"
)

// Config ties a [Site] to the API that it stands beside.
type Config struct {
	// PublicURL is the address under which people reach the appliance, when a proxy stands before it.
	PublicURL string
	// Middleware runs around every page.
	Middleware []echo.MiddlewareFunc
	// TakeRate spends a request of who, or of the request's address if who is empty.
	TakeRate func(c echo.Context, who string) error
	// Guard is the API's check of a request's bearer token.
	Guard echo.MiddlewareFunc
	// Problem gives an error its status and words, and WriteProblem answers a program with it.
	Problem      func(error, *http.Request) *model.Problem
	WriteProblem echo.HTTPErrorHandler
	// Elsewhere reports whether another node of a fleet has answered for what this one does not know.
	Elsewhere func(echo.Context) bool
}

// Site is the pages of one appliance.
type Site struct {
	config    Config
	appliance *appliance.Appliance
	links     *share.Links
	echo      *echo.Echo
	// sections holds the first part of each route's path.
	sections   map[string]bool
	tickets    tickets
	guesses    *access.Budgets
	thumbnails thumbnails
}

// New returns the pages of a.
func New(a *appliance.Appliance, links *share.Links, config Config) *Site {
	config.PublicURL = strings.TrimRight(config.PublicURL, "/")
	s := &Site{config: config, appliance: a, links: links, echo: echo.New(), sections: map[string]bool{}, guesses: access.NewGuesses()}
	s.echo.HTTPErrorHandler = s.showError
	s.echo.IPExtractor = echo.ExtractIPDirect()
	if config.PublicURL != "" {
		s.echo.IPExtractor = echo.ExtractIPFromXFFHeader() // It believes only proxies on private networks.
	}
	s.echo.Use(config.Middleware...)
	s.echo.Use(s.protect)
	s.routes(s.echo)
	for _, route := range s.echo.Routes() {
		s.sections[sectionOf(route.Path)] = true
	}
	return s
}

// Serves reports whether a request is for the site, and not for the API.
func (s *Site) Serves(r *http.Request) bool { return s.sections[sectionOf(r.URL.Path)] }

// Strayed reports whether a browser opened an address that is not the API's
// either, and so should be told in a page that there is none.
func Strayed(r *http.Request, api *echo.Echo) bool {
	isAPIs := func(route *echo.Route) bool { return sectionOf(route.Path) == sectionOf(r.URL.Path) }
	return r.Method == http.MethodGet && wantsPage(r) && !slices.ContainsFunc(api.Routes(), isAPIs)
}

func wantsPage(r *http.Request) bool {
	return strings.Contains(r.Header.Get(echo.HeaderAccept), "text/html")
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.echo.ServeHTTP(w, r) }

func sectionOf(path string) string {
	section, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return section
}

// Address is where a browser reaches the appliance: the public address, or else the one that r came to.
func (s *Site) Address(r *http.Request) (string, error) {
	if s.config.PublicURL != "" {
		return s.config.PublicURL, nil
	}
	if _, overNetwork := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); overNetwork {
		return "http://" + r.Host, nil
	}
	return s.ownAddress()
}

func (s *Site) ownAddress() (string, error) {
	host, port, err := net.SplitHostPort(s.appliance.Address())
	if err != nil {
		return "", &fault.Error{Class: fault.Conflict, Code: model.CodeNoServer, Message: "no server is running here to answer a link; " +
			"start one with `reprobox serve`, set REPROBOX_URL and REPROBOX_TOKEN as it says, and try again"}
	}
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return cmp.Or(s.config.PublicURL, "http://"+net.JoinHostPort(host, port)), nil
}
