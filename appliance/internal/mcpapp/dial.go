package mcpapp

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"sync"
)

func isBridged(host string) bool { return host == hostName || host == widgetName }

// Dial leads a page to the bridge at the host's and the widgets' origins, and to next elsewhere.
func (b *Bridge) Dial(next func(ctx context.Context, network, address string) (net.Conn, error)) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if host, _, _ := net.SplitHostPort(address); !isBridged(host) {
			return next(ctx, network, address)
		}
		near, far := net.Pipe()
		select {
		case b.listener.conns <- far:
			return near, nil
		case <-b.listener.closed:
			return nil, net.ErrClosed
		}
	}
}

// Proxy keeps the bridge's origins from the proxies that next chooses.
func Proxy(next func(*http.Request) (*url.URL, error)) func(*http.Request) (*url.URL, error) {
	return func(r *http.Request) (*url.URL, error) {
		if isBridged(r.URL.Hostname()) {
			return nil, nil
		}
		return next(r)
	}
}

// pipeListener takes connections from this process alone.
type pipeListener struct {
	conns   chan net.Conn
	closed  chan struct{}
	closing sync.Once
}

func newPipeListener() *pipeListener {
	return &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return nil
}

func (l *pipeListener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe", Name: hostName} }
