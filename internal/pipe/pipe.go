// Package pipe serves connections that never touch the network.
package pipe

import (
	"context"
	"io"
	"net"
	"sync"
)

// Listener accepts the connections that it is handed.
type Listener struct {
	handed  chan net.Conn
	closed  chan struct{}
	closing sync.Once
}

// NewListener returns an open listener.
func NewListener() *Listener {
	return &Listener{handed: make(chan net.Conn), closed: make(chan struct{})}
}

// Connect has the listener accept the far end of a pipe, and returns the near one.
func (l *Listener) Connect(ctx context.Context, near, far net.Conn) (net.Conn, error) {
	var err error
	select {
	case l.handed <- far:
		return near, nil
	case <-l.closed:
		err = net.ErrClosed
	case <-ctx.Done():
		err = ctx.Err()
	}
	_ = near.Close()
	return nil, err
}

func (l *Listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.handed:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *Listener) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return nil
}

func (*Listener) Addr() net.Addr { return &net.UnixAddr{Name: "in-process", Net: "pipe"} }

// Buffered is a net.Pipe that holds one write in each direction. Without
// that, two ends that close a WebSocket at the same moment wait for each other.
func Buffered() (net.Conn, net.Conn) {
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
