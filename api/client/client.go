// Package client is the Go client of a reprobox appliance.
//
//	c, err := client.New("http://127.0.0.1:8420", client.WithToken(token))
//	id, err := c.ResolveCard(ctx, "checkout.card")
//	run, err := c.Run(ctx, client.RunRequest{Card: id})
//
// A request that the appliance refuses returns a [*Problem]. A run that fails
// is not an error: see its Status.
//
// Later releases keep every name here, and those of the types that it exposes.
// They may add methods, fields and values of an enumeration. So write a struct
// with its field names, do not compare two with ==, and give a switch a default.
package client

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/reprobox/reprobox/api/client/internal/appserver"
	"github.com/reprobox/reprobox/api/client/internal/rest"
)

// Client talks to one appliance. It is safe for concurrent use.
type Client struct {
	base  string
	token string
	http  *http.Client
	rest  *rest.Client
	// lendsNothing is set by WithoutLending.
	lendsNothing bool
	// appServer is set by WithAppServer.
	appServer appserver.Command
}

// defaultHTTP lets go of a connection before the server does: a POST that meets
// a closing connection fails, and cannot be sent again.
var defaultHTTP = sync.OnceValue(func() *http.Client {
	standard, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultClient
	}
	transport := standard.Clone()
	transport.IdleConnTimeout = 4 * time.Second
	return &http.Client{Transport: transport}
})

// Option changes how [New] sets up a client.
type Option func(*Client)

// WithToken sends a bearer token with every request.
func WithToken(token string) Option { return func(c *Client) { c.token = token } }

// WithHTTPClient replaces the default client. Give it no timeout: captures and
// waits are bounded by their context.
func WithHTTPClient(h *http.Client) Option { return func(c *Client) { c.http = h } }

// WithoutLending makes a client that never opens a tunnel. It is for a server
// that acts for others, whose own loopback and folders are not theirs to use.
func WithoutLending() Option { return func(c *Client) { c.lendsNothing = true } }

// New returns a client of the appliance at baseURL. It sends nothing yet.
func New(baseURL string, options ...Option) (*Client, error) {
	u, err := url.Parse(baseURL)
	if strings.Contains(baseURL, "@") && (err != nil || u.User != nil || u.Host == "") {
		return nil, inputErrorf("the server's URL holds a user name or password; remove user:password@, and give a token as REPROBOX_TOKEN")
	}
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, inputErrorf("the server %q is not an http or https URL; write it like http://127.0.0.1:8420", baseURL)
	}
	c := &Client{base: strings.TrimRight(baseURL, "/"), http: defaultHTTP()}
	for _, option := range options {
		option(c)
	}
	c.rest = &rest.Client{Server: c.base, Do: doer{c}.Do}
	return c, nil
}

// URL returns the appliance's address.
func (c *Client) URL() string { return c.base }

func (c *Client) authorize(header http.Header) {
	if c.token != "" {
		header.Set("Authorization", "Bearer "+c.token)
	}
}

// Page selects one page of a list. Its zero value is the first 50 entries.
type Page struct {
	Limit int
	// Cursor is the Next of the page before.
	Cursor string
}
