package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/model"
)

// relay lets any API node of a fleet answer for what lives in another: a stage,
// a draft, a proxy, a session. A request is tried here first. If what it names is
// not here, it goes as it came to each other node, which checks its token anew,
// and answers 421 if it lacks the thing too.
type relay struct{ appliance *appliance.Appliance }

// original is a request as it came, with the part of its body that has been read.
type original struct {
	request *http.Request
	body    io.Reader
	read    bytes.Buffer
}

const originalKey = "original"

// uploads are large, and name nothing that lives in a node.
var uploads = map[string]bool{"/v1/cards": true, "/v1/imports": true, recordingsRoute: true}

var errNotThere = errors.New("that node lacks it too")

func (r relay) middleware(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if !r.appliance.Fleet.Shared() || uploads[c.Path()] {
			return next(c)
		}
		req := c.Request()
		o := &original{request: req.Clone(req.Context())}
		o.body = io.TeeReader(http.MaxBytesReader(c.Response(), req.Body, maxJSONBody), &o.read)
		req.Body = io.NopCloser(o.body)
		c.Set(originalKey, o)
		err := next(c)
		if err != nil && !c.Response().Committed && livesInANode(problemOf(err, req).Code, c.Path()) && r.elsewhere(c) {
			return nil
		}
		return err
	}
}

func livesInANode(code, route string) bool {
	return code == model.CodeStageNotFound || code == model.CodeDraftNotFound || code == model.CodeNotFound && strings.HasPrefix(route, "/v1/proxies/")
}

// elsewhere reports whether the request has been answered without this node.
func (r relay) elsewhere(c echo.Context) bool {
	o, _ := c.Get(originalKey).(*original)
	if o == nil {
		return false
	}
	c.Set(originalKey, nil)
	if o.request.Context().Value(relayedKey{}) != nil {
		c.Response().WriteHeader(http.StatusMisdirectedRequest)
		return true
	}
	if _, err := io.Copy(io.Discard, o.body); err != nil {
		return false
	}
	var outage error
	for _, peer := range r.appliance.Fleet.Peers() {
		switch err := r.forward(c, o, peer); {
		case err == nil:
			return true
		case fault.Explain(err).Class == fault.Unavailable:
			outage = err
		}
	}
	if outage != nil {
		c.Error(outage) // The node that is silent may be the one that has it.
	}
	return outage != nil
}

func (r relay) forward(c echo.Context, o *original, peer string) (failure error) {
	header := c.Response().Header()
	proxy := httputil.ReverseProxy{
		Transport: &http.Transport{
			DisableKeepAlives: true, DisableCompression: true,
			DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
				return r.appliance.Fleet.DialPeer(ctx, peer, o.request.RemoteAddr)
			},
		},
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Scheme, p.Out.URL.Host = "http", "peer.invalid"
			for name, values := range p.In.Header {
				if strings.HasPrefix(name, "X-Forwarded-") {
					p.Out.Header[name] = values
				}
			}
			p.Out.Header.Set(echo.HeaderXRequestID, header.Get(echo.HeaderXRequestID))
			p.Out.Header.Del("Expect")
		},
		ModifyResponse: func(res *http.Response) error {
			if res.StatusCode == http.StatusMisdirectedRequest {
				return errNotThere
			}
			clear(header)
			return nil
		},
		ErrorHandler:  func(_ http.ResponseWriter, _ *http.Request, err error) { failure = err },
		ErrorLog:      log.New(io.Discard, "", 0),
		FlushInterval: -1,
	}
	req := o.request.Clone(o.request.Context())
	req.Body, req.ContentLength, req.TransferEncoding = io.NopCloser(bytes.NewReader(o.read.Bytes())), int64(o.read.Len()), nil
	proxy.ServeHTTP(c.Response(), req)
	return failure
}

// mounted relays what a mounted handler does not know, such as another node's MCP session.
func (r relay) mounted(handler http.Handler) echo.HandlerFunc {
	if !r.appliance.Fleet.Shared() {
		return echo.WrapHandler(handler)
	}
	return func(c echo.Context) error {
		handler.ServeHTTP(&unlessNotFound{Response: c.Response(), answered: func() bool { return r.elsewhere(c) }}, c.Request())
		return nil
	}
}

// unlessNotFound drops a 404 when another answer has taken its place.
type unlessNotFound struct {
	*echo.Response
	answered func() bool
	dropped  bool
}

func (w *unlessNotFound) WriteHeader(status int) {
	if w.dropped = status == http.StatusNotFound && w.answered(); !w.dropped {
		w.Response.WriteHeader(status)
	}
}

func (w *unlessNotFound) Write(p []byte) (int, error) {
	if w.dropped {
		return len(p), nil
	}
	return w.Response.Write(p)
}
