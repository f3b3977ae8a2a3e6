package api

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"
)

// InProcess serves handler inside this process, with no listening socket, and
// returns a client that reaches it at any http URL. It speaks real HTTP, so
// streamed bodies and WebSockets work as they do over a network.
func InProcess(handler http.Handler) (client *http.Client, stop func()) {
	listener := newPipeListener()
	server := HTTPServer(handler)
	go func() { _ = server.Serve(listener) }()
	transport := &http.Transport{DialContext: listener.dial, DisableCompression: true}
	return &http.Client{Transport: transport}, func() {
		transport.CloseIdleConnections()
		_ = server.Close()
	}
}

type pipeListener struct {
	accepted chan net.Conn
	closed   chan struct{}
	once     sync.Once
}

func newPipeListener() *pipeListener {
	return &pipeListener{accepted: make(chan net.Conn), closed: make(chan struct{})}
}

func (l *pipeListener) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	return l.connect(ctx, func(conn net.Conn) net.Conn { return conn })
}

// connect returns one end of a pipe, and has the listener accept what wrap makes of the other.
func (l *pipeListener) connect(ctx context.Context, wrap func(net.Conn) net.Conn) (net.Conn, error) {
	near, far := bufferedPipe()
	var err error
	select {
	case l.accepted <- wrap(far):
		return near, nil
	case <-l.closed:
		err = net.ErrClosed
	case <-ctx.Done():
		err = ctx.Err()
	}
	_ = near.Close()
	return nil, err
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (*pipeListener) Addr() net.Addr { return &net.UnixAddr{Name: "in-process", Net: "pipe"} }

// bufferedPipe is a net.Pipe that holds one write in each direction. Without
// that, two ends that close a WebSocket at the same moment wait for each other.
func bufferedPipe() (net.Conn, net.Conn) {
	a, innerA := net.Pipe()
	b, innerB := net.Pipe()
	pump := func(to, from net.Conn) {
		if _, err := io.Copy(to, from); err != nil {
			_, _ = io.Copy(io.Discard, from)
		}
		_ = to.Close()
	}
	go pump(innerA, innerB)
	go pump(innerB, innerA)
	return a, b
}
