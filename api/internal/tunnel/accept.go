package tunnel

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/coder/websocket"
	"github.com/hashicorp/yamux"
)

// Tunnel is the appliance's end.
type Tunnel struct {
	id      string
	session *yamux.Session

	controlMu sync.Mutex
	control   net.Conn
}

// Accept upgrades a request from [Lend]. It calls register before the caller
// learns the tunnel's id, so the id is never used before it is known. The
// tunnel outlives the request: it lasts until either end closes it. After an
// error the request has been answered, and a registered tunnel is done.
func Accept(w http.ResponseWriter, r *http.Request, register func(*Tunnel)) (*Tunnel, error) {
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}})
	if err != nil {
		return nil, fmt.Errorf("accept a tunnel: %w", err)
	}
	if socket.Subprotocol() != subprotocol {
		_ = socket.CloseNow()
		return nil, errors.New("accept a tunnel: the caller does not speak " + subprotocol)
	}
	t := &Tunnel{id: rand.Text()}
	if t.session, err = yamux.Server(newCarrier(socket), sessionConfig()); err != nil {
		return nil, errors.Join(err, socket.CloseNow())
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if t.control, err = t.session.AcceptStreamWithContext(ctx); err == nil {
		t.controlMu.Lock() // the id must be the first line
		register(t)
		_, err = fmt.Fprintln(t.control, t.id)
		t.controlMu.Unlock()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("accept a tunnel: %w", err), t.Close())
	}
	return t, nil
}

// ID is random and cannot be guessed. The caller names the tunnel by it.
func (t *Tunnel) ID() string { return t.id }

// Done is closed when the tunnel is gone.
func (t *Tunnel) Done() <-chan struct{} { return t.session.CloseChan() }

// Close ends the tunnel and all its connections.
func (t *Tunnel) Close() error { return t.session.Close() }

// DialContext opens a TCP connection from the caller's machine. Its error
// wraps [ErrRefused], [ErrNothingListens], [ErrGone] or ctx's. The connection
// has a CloseWrite method, and fails with ErrGone when the tunnel drops.
func (t *Tunnel) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	c, err := t.dial(ctx, network, address)
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", address, err)
	}
	return c, nil
}

func (t *Tunnel) dial(ctx context.Context, network, address string) (*conn, error) {
	const longestAddress = 300
	if !strings.HasPrefix(network, "tcp") || len(address) > longestAddress || strings.Contains(address, "\n") {
		return nil, ErrRefused
	}
	stream, err := t.session.OpenStream()
	if err != nil {
		return nil, ErrGone
	}
	c := &conn{Stream: stream, tunnel: t}
	stop := context.AfterFunc(ctx, func() { _ = c.Close() })
	var outcome string
	if _, err = fmt.Fprintln(c, address); err == nil {
		outcome, err = readLine(c)
	}
	switch {
	case !stop():
		err = ctx.Err()
	case err != nil:
		err = ErrGone
	case outcome == outcomeOK:
		return c, nil
	case outcome == outcomeClosed:
		err = ErrNothingListens
	default:
		err = ErrRefused
	}
	_ = c.Close()
	return nil, err
}
