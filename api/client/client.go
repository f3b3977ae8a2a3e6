// Package client is the Go client of a reprobox appliance.
//
//	c, err := client.New("http://127.0.0.1:8420", client.WithToken(token))
//	id, err := c.ResolveCard(ctx, "checkout.card")
//	run, err := c.Run(ctx, client.RunRequest{Card: id})
//
// A request that the appliance refuses returns a [*Problem]. A run that fails
// is not an error: see its Status.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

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
	c.rest, err = rest.NewClient(c.base, rest.WithHTTPClient(doer{c}))
	return c, err
}

// URL returns the appliance's address.
func (c *Client) URL() string { return c.base }

func (c *Client) authorize(header http.Header) {
	if c.token != "" {
		header.Set("Authorization", "Bearer "+c.token)
	}
}

// doer sends the generated requests, and turns every refusal into an error.
type doer struct{ c *Client }

func (d doer) send(req *http.Request) (_ *http.Response, retryAfter string, _ error) {
	d.c.authorize(req.Header)
	res, err := d.c.http.Do(req)
	if err != nil {
		return nil, "", d.c.unreachable(req.Context(), err)
	}
	if res.StatusCode < http.StatusBadRequest {
		return res, "", nil
	}
	defer res.Body.Close()
	return nil, res.Header.Get("Retry-After"), d.c.problem(res.StatusCode, res.Body)
}

func (c *Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if input, ok := errors.AsType[*InputError](err); ok {
		return input
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return fmt.Errorf("%w at %s: %w; start one with `reprobox serve`, or check the address", ErrUnreachable, c.base, err)
}

func (c *Client) problem(status int, body io.Reader) *Problem {
	const maxProblem = 1 << 20
	var p Problem
	if err := json.NewDecoder(io.LimitReader(body, maxProblem)).Decode(&p); err != nil || p.Code == "" {
		p = Problem{Code: CodeNotAnAppliance, Detail: fmt.Sprintf(
			"%s answered %d without a problem document; check that it is a reprobox appliance", c.base, status)}
	}
	p.Status = status
	return &p
}

// decode reads the JSON answer of a generated request.
func decode[T any](res *http.Response, err error) (T, error) {
	var value T
	if err != nil {
		return value, err
	}
	defer res.Body.Close()
	if err := json.NewDecoder(res.Body).Decode(&value); err != nil {
		return value, fmt.Errorf("reading the answer of %s: %w; check that it is a reprobox appliance", res.Request.URL.Host, err)
	}
	_, _ = io.Copy(io.Discard, res.Body) // Lets the connection be used again.
	return value, nil
}

// stream hands on the body of a generated request's answer.
func stream(res *http.Response, err error) (io.ReadCloser, error) {
	if err != nil {
		return nil, err
	}
	return res.Body, nil
}

// readAll returns the body of a generated request's answer.
func readAll(res *http.Response, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	return io.ReadAll(res.Body)
}

// discard ends a generated request that has no answer to read.
func discard(res *http.Response, err error) error {
	_, err = readAll(res, err)
	return err
}
