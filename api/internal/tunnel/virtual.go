package tunnel

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
)

// virtualServer serves a handler on connections that never touch the network.
// It is its own net.Listener.
type virtualServer struct {
	http    *http.Server
	conns   chan net.Conn
	closed  chan struct{}
	closing sync.Once
}

func serveVirtual(handler http.Handler) *virtualServer {
	s := &virtualServer{
		http:  &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)},
		conns: make(chan net.Conn), closed: make(chan struct{}),
	}
	go func() { _ = s.http.Serve(s) }() // it ends only by being closed
	return s
}

func (s *virtualServer) connect(ctx context.Context) (net.Conn, error) {
	ours, theirs := net.Pipe()
	select {
	case s.conns <- theirs:
		return ours, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *virtualServer) Accept() (net.Conn, error) {
	select {
	case c := <-s.conns:
		return c, nil
	case <-s.closed:
		return nil, net.ErrClosed
	}
}

func (s *virtualServer) Close() error {
	s.closing.Do(func() { close(s.closed) })
	return nil
}

func (s *virtualServer) Addr() net.Addr { return &net.UnixAddr{Net: "pipe", Name: "tunnel"} }
