package appserver

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"

	"github.com/reprobox/reprobox/appliance/serverlink"
	"github.com/reprobox/reprobox/internal/pipe"
)

var silent = log.New(io.Discard, "", 0)

// proxy takes the server's calls: as a proxy, and as any host, which is how the
// Node preload sends them. TLS ends here, so the authority's key stays on this machine.
type proxy struct {
	link      http.RoundTripper
	backends  *backends
	ownPort   int
	sealed    bool
	authority *authority
	listener  net.Listener
	admitted  *pipe.Listener
	server    *http.Server
	// tickets holds the URL of each call that the appliance may still let through.
	tickets sync.Map
}

func listen(link http.RoundTripper, ownPort int, sealed bool) (_ *proxy, err error) {
	p := &proxy{link: link, backends: newBackends(), ownPort: ownPort, sealed: sealed, admitted: pipe.NewListener()}
	if p.authority, err = newAuthority(); err != nil {
		return nil, err
	}
	if p.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	p.server = &http.Server{Handler: http.HandlerFunc(p.serve), ErrorLog: silent}
	go func() { _ = p.server.Serve(p.admitted) }() // It ends by being closed.
	go func() {
		for {
			conn, err := p.listener.Accept()
			if err != nil {
				return
			}
			go p.admit(conn, bufio.NewReader(conn), "localhost")
		}
	}()
	return p, nil
}

func (p *proxy) address() string { return p.listener.Addr().String() }
func (p *proxy) port() int       { return p.listener.Addr().(*net.TCPAddr).Port }

func (p *proxy) close() {
	_ = p.listener.Close()
	_ = p.server.Close()
	p.backends.close()
}

// admit tells TLS from plain HTTP by the first byte.
func (p *proxy) admit(conn net.Conn, reader *bufio.Reader, host string) {
	const tlsHandshake = 0x16
	first, err := reader.Peek(1)
	if err != nil {
		_ = conn.Close()
		return
	}
	conn = peekedConn{conn, reader}
	if first[0] == tlsHandshake {
		conn = tls.Server(conn, p.authority.configFor(host))
	}
	_, _ = p.admitted.Connect(context.Background(), conn, conn) // It fails only once the proxy is closed.
}

type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (p *proxy) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect {
		if conn, buffered, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
			p.admit(conn, buffered.Reader, r.URL.Hostname())
		}
		return
	}
	target := *r.URL
	if !target.IsAbs() {
		if target.Scheme, target.Host = "http", r.Host; r.TLS != nil {
			target.Scheme = "https"
		}
	}
	target.Host = strings.TrimSuffix(target.Host, map[string]string{"http": ":80", "https": ":443"}[target.Scheme])
	if isLoopback(target.Hostname()) && portOf(&target) == p.ownPort {
		relay(w, r, p.backends, &target, dropCall) // The server calls itself.
		return
	}
	r.Header.Set(serverlink.HeaderURL, target.String())
	if !p.sealed {
		ticket := rand.Text()
		p.tickets.Store(ticket, &target)
		defer p.tickets.Delete(ticket)
		r.Header.Set(serverlink.HeaderTicket, ticket)
	}
	relay(w, r, p.link, &url.URL{Scheme: "http", Host: serverlink.Host, Path: serverlink.PathCall}, dropCall)
}

// pass sends a call that the appliance is recording to its real backend.
func (p *proxy) pass(w http.ResponseWriter, r *http.Request) {
	refuse := func(w http.ResponseWriter, _ *http.Request, err error) {
		w.Header().Set(serverlink.HeaderFailure, err.Error())
		w.WriteHeader(http.StatusBadGateway)
	}
	target, found := p.tickets.LoadAndDelete(r.Header.Get(serverlink.HeaderTicket))
	if !found {
		refuse(w, r, errNoTicket)
		return
	}
	r.Header.Del(serverlink.HeaderTicket)
	relay(w, r, p.backends, target.(*url.URL), refuse)
}

// dropCall is what a backend that is down would do.
func dropCall(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }

func relay(w http.ResponseWriter, r *http.Request, via http.RoundTripper, to *url.URL, failed func(http.ResponseWriter, *http.Request, error)) {
	w.Header()["Date"], w.Header()["Content-Type"] = nil, nil // Nothing is added to an answer.
	(&httputil.ReverseProxy{
		Transport: via, FlushInterval: -1, ErrorLog: silent, ErrorHandler: failed,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL, r.Out.Host = to, ""
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values := r.In.Header[name]; values != nil {
					r.Out.Header[name] = values
				}
			}
		},
	}).ServeHTTP(w, r)
}
