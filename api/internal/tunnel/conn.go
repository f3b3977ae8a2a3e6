package tunnel

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"
)

// conn gives a yamux stream the manners of a TCP connection.
type conn struct {
	*yamux.Stream
	tunnel *Tunnel

	// reading lets Close take over from a Read.
	reading sync.Mutex
	closed  atomic.Bool
}

func (c *conn) Read(p []byte) (int, error) {
	c.reading.Lock()
	defer c.reading.Unlock()
	if c.closed.Load() {
		return 0, net.ErrClosed
	}
	n, err := c.Stream.Read(p)
	return n, c.explain(err)
}

func (c *conn) Write(p []byte) (int, error) {
	n, err := c.Stream.Write(p)
	return n, c.explain(err)
}

// explain keeps a dropped tunnel from passing for the end of an answer, as it does in yamux.
func (c *conn) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case c.closed.Load():
		return net.ErrClosed
	case c.tunnel.session.IsClosed():
		return ErrGone
	case errors.Is(err, yamux.ErrTimeout):
		return os.ErrDeadlineExceeded
	}
	return err
}

// CloseWrite tells the server that nothing more is coming. Reading goes on.
func (c *conn) CloseWrite() error { return c.explain(c.Stream.Close()) }

// Close delivers what was written and has the caller close its connection.
func (c *conn) Close() error {
	if !c.closed.Swap(true) {
		_ = c.SetDeadline(past)
		go c.hangUp()
	}
	return nil
}

// hangUp ignores errors: they mean that the tunnel is gone, and the stream with it.
func (c *conn) hangUp() {
	_ = c.Stream.Close()
	c.tunnel.controlMu.Lock()
	_, _ = fmt.Fprintln(c.tunnel.control, c.StreamID())
	c.tunnel.controlMu.Unlock()

	// The caller may be in the middle of a write, which must end before it can close.
	c.reading.Lock()
	_ = c.SetReadDeadline(time.Time{})
	c.reading.Unlock()
	_, _ = io.Copy(io.Discard, c.Stream)
}
