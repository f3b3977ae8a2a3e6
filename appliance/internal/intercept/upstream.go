package intercept

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/reprobox/reprobox/internal/weburl"
)

// upstream sends requests to real servers as the browser would have.
type upstream struct {
	dial         func(ctx context.Context, network, address string) (net.Conn, error)
	proxy        func(*http.Request) (*url.URL, error)
	certificates map[string]tls.Certificate

	mu      sync.Mutex
	servers map[string]*server
}

// server is one origin.
type server struct {
	transport *http.Transport
	// login answers a challenge of Basic authentication; once asked, it goes with every request.
	login *url.Userinfo
	asked bool
}

// with runs change on an origin's server, and returns the result.
func (u *upstream) with(address string, change func(*server)) server {
	if rest, isSocket := strings.CutPrefix(address, "ws"); isSocket {
		address = "http" + rest
	}
	origin := weburl.Origin(address)
	u.mu.Lock()
	defer u.mu.Unlock()
	s := u.servers[origin]
	if s == nil {
		// A dev server's certificate is its own, and nobody stands between two programs on one machine.
		config := &tls.Config{InsecureSkipVerify: weburl.IsLoopback(weburl.Host(origin))}
		if certificate, ok := u.certificates[origin]; ok {
			config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &certificate, nil }
		}
		s = &server{transport: &http.Transport{
			Proxy: u.proxy, DialContext: u.dial, TLSClientConfig: config, ForceAttemptHTTP2: true,
			DisableCompression: true, MaxIdleConnsPerHost: 16, TLSHandshakeTimeout: 15 * time.Second,
		}}
		u.servers[origin] = s
	}
	change(s)
	return *s
}

func (u *upstream) closeIdle() {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, s := range u.servers {
		s.transport.CloseIdleConnections()
	}
}

// send sends a request to address, whatever the request's own URL is.
func (u *upstream) send(request *http.Request, address string) (*http.Response, error) {
	request = request.Clone(request.Context())
	if err := u.aim(request, address); err != nil {
		return nil, err
	}
	s := u.with(address, func(*server) {})
	canSignIn := s.login != nil && request.Header.Get("Authorization") == ""
	if canSignIn && s.asked {
		password, _ := s.login.Password()
		request.SetBasicAuth(s.login.Username(), password)
	}
	response, err := s.transport.RoundTrip(request)
	if err != nil || !canSignIn || s.asked || !asksForLogin(response) {
		return response, explainTLS(err)
	}
	_ = response.Body.Close()
	u.with(address, func(s *server) { s.asked = true })
	again := request.Clone(request.Context())
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return u.send(again, address)
}

func asksForLogin(response *http.Response) bool {
	challenges := strings.ToLower("," + strings.Join(response.Header.Values("Www-Authenticate"), ","))
	return response.StatusCode == http.StatusUnauthorized && strings.Contains(strings.ReplaceAll(challenges, " ", ""), ",basic")
}

// aim keeps the path byte for byte. net/url would refuse /50%off, and write /a|b as /a%7Cb.
func (u *upstream) aim(request *http.Request, address string) error {
	scheme, rest, _ := strings.Cut(address, "://")
	host, target, _ := strings.Cut(rest, "/")
	path, query, hasQuery := strings.Cut("/"+target, "?")
	exact := &url.URL{Scheme: strings.Replace(scheme, "ws", "http", 1), Host: host, Opaque: path, RawQuery: query, ForceQuery: hasQuery}
	request.URL, request.Host = exact, host
	if plain, err := url.PathUnescape(path); err == nil && (&url.URL{Path: plain, RawPath: path}).EscapedPath() == path {
		exact.Opaque, exact.Path, exact.RawPath = "", plain, path
		return nil
	}
	proxy, err := u.proxy(request)
	if proxy != nil && exact.Scheme == "http" || strings.HasPrefix(path, "//") {
		exact.Opaque = "//" + host + path // This makes the target a whole URL.
	}
	return err
}

func explainTLS(err error) error {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("%w (to trust a private authority, name its certificate in SSL_CERT_FILE)", err)
	}
	// crypto/tls has no type for what the server objected to.
	if refusal, is := errors.AsType[*net.OpError](err); is && refusal.Op == "remote error" && strings.Contains(refusal.Err.Error(), "certificate") {
		return fmt.Errorf(`%w (the server wants a client certificate that it knows; name one under "client_certificates" in reprobox.json)`, err)
	}
	return err
}

// aimed is a transport for one address.
type aimed struct {
	upstream *upstream
	address  string
}

func (a aimed) RoundTrip(request *http.Request) (*http.Response, error) {
	return a.upstream.send(request, a.address)
}

// SignIn has the recorder answer when an address's origin asks for Basic authentication.
// The browser is never asked, so neither the challenge nor the password is recorded.
func (r *Recorder) SignIn(address string, login *url.Userinfo) {
	r.upstream.with(address, func(s *server) { s.login = login })
}
