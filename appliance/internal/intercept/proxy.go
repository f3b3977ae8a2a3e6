// Package intercept is the proxy through which all of a stage's traffic passes: it
// records exchanges in a capture, and holds requests for a replay to answer.
package intercept

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/reprobox/reprobox/internal/pipe"
)

// Proxy listens on loopback. It has no dialer: whatever leaves it is sent by
// its handler.
type Proxy struct {
	identity *Identity
	listener net.Listener
	server   *http.Server
	// admitted hands the server the connections that admit has looked at.
	admitted *pipe.Listener
	closed   context.Context
	close    context.CancelFunc
	handler  atomic.Pointer[func(Call)]
	arrivals atomic.Uint64

	memory, traffic atomic.Pointer[Allowance]
}

// Listen starts a proxy, which drops every request until it has a handler.
func Listen(identity *Identity) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("opening the proxy's port: %w", err)
	}
	p := &Proxy{identity: identity, listener: listener, admitted: pipe.NewListener()}
	p.closed, p.close = context.WithCancel(context.Background())
	// admit takes TLS off, so the server sees HTTP/2 without it.
	protocols := new(http.Protocols)
	protocols.SetHTTP1(true)
	protocols.SetUnencryptedHTTP2(true)
	p.server = &http.Server{
		Protocols: protocols, MaxHeaderBytes: maxHeaderBytes,
		Handler: http.HandlerFunc(p.serve), ErrorLog: log.New(io.Discard, "", 0), DisableGeneralOptionsHandler: true,
		HTTP2:       &http.HTTP2Config{MaxConcurrentStreams: maxStreams},
		BaseContext: func(net.Listener) context.Context { return p.closed },
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connectionKey{}, &Connection{tunnelled: conn.LocalAddr().Network() == "pipe", secure: conn.(peekedConn).secure})
		},
	}
	go func() { _ = p.server.Serve(p.admitted) }()
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.admit(meteredConn{conn, &p.traffic})
		}
	}()
	return p, nil
}

// URL is the proxy's address for a browser that trusts its identity. Over TLS
// Chromium speaks HTTP/2 to it, so requests that are being held do not use up
// the six connections that a host would get.
func (p *Proxy) URL() string { return "https://" + p.listener.Addr().String() }

// PlainURL is the proxy's address for any other client.
func (p *Proxy) PlainURL() string { return "http://" + p.listener.Addr().String() }

// Handle sets what answers requests. A call's context ends when the proxy closes.
func (p *Proxy) Handle(handler func(Call)) { p.handler.Store(&handler) }

// Close ends all connections.
func (p *Proxy) Close() {
	p.close()
	_ = p.listener.Close()
	_ = p.server.Close()
}

// admit looks at the first byte, because ws:// arrives in a tunnel as well.
func (p *Proxy) admit(conn net.Conn) {
	const tlsHandshake, readBuffer = 0x16, 16 << 10
	closing := context.AfterFunc(p.closed, func() { _ = conn.Close() })
	defer closing()
	reader := bufio.NewReaderSize(conn, readBuffer)
	first, err := reader.Peek(1)
	if err != nil {
		_ = conn.Close()
		return
	}
	sniffed := peekedConn{Conn: conn, reader: reader}
	if first[0] == tlsHandshake {
		opened := tls.Server(sniffed, p.identity.config)
		reader, sniffed = bufio.NewReaderSize(opened, readBuffer), peekedConn{Conn: opened, secure: true}
	}
	sniffed.reader = withWrappedTargets(reader)
	_, _ = p.admitted.Connect(p.closed, conn, sniffed) // It closes a connection that comes too late.
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	conn := connectionOf(r)
	if r.Method == http.MethodConnect {
		conn.tunnels.Add(1)
		defer conn.tunnels.Add(-1)
		p.tunnel(w, r)
		return
	}
	call := Call{Writer: w, Request: r, URL: targetOf(r), Order: streamID(w), memory: p.memory.Load()}
	if call.Order == 0 {
		call.Order = p.arrivals.Add(1)
	}
	if strings.HasPrefix(call.URL, "/") {
		scheme := "http"
		if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
			scheme = "ws"
		}
		if conn.tunnelled && conn.secure {
			scheme += "s"
		}
		call.URL = scheme + "://" + r.Host + call.URL
	}
	// Nothing is added to an answer: a Date would differ between runs.
	w.Header()["Date"], w.Header()["Content-Type"] = nil, nil
	handler := p.handler.Load()
	if handler == nil || call.memory.spend(callCost+int64(len(call.URL))) != nil {
		call.Drop()
	}
	(*handler)(call)
}

// tunnel serves the inside of a CONNECT as one more connection.
func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	control := http.NewResponseController(w)
	var in io.Reader = r.Body
	var out io.Writer = flushingWriter{w}
	if r.ProtoMajor == 1 {
		conn, buffered, err := control.Hijack()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		in, out = buffered, conn
	} else if control.Flush() != nil {
		return
	}
	near, far := net.Pipe()
	defer near.Close()
	defer context.AfterFunc(p.closed, func() { _ = near.Close() })()
	go p.admit(far)
	go func() {
		_, _ = io.Copy(near, in)
		_ = near.Close()
	}()
	_, _ = io.Copy(out, near)
}

// streamID is the HTTP/2 stream of a request, or 0. Handlers start in any
// order, and net/http offers no other way to tell which of two equal requests
// was sent first.
func streamID(w http.ResponseWriter) uint64 {
	value := reflect.ValueOf(w)
	for _, field := range []string{"rws", "stream", "id"} {
		if value = reflect.Indirect(value); value.Kind() != reflect.Struct {
			return 0
		}
		value = value.FieldByName(field)
	}
	if !value.IsValid() || !value.CanUint() {
		return 0
	}
	return value.Uint()
}

type flushingWriter struct{ w http.ResponseWriter }

func (f flushingWriter) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(f.w).Flush()
}

type peekedConn struct {
	net.Conn
	reader io.Reader
	// secure is set inside TLS.
	secure bool
}

func (c peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
