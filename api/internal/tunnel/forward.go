package tunnel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/coder/websocket"
	"github.com/hashicorp/yamux"
)

// forwardProtocol runs the other way than a tunnel: the caller opens a stream
// for each connection to a port of its own, and the appliance serves it.
const forwardProtocol = "reprobox-forward.v1"

// AcceptForward upgrades a request from [Forward], and returns the connections
// that the caller passes on. After an error the request has been answered.
func AcceptForward(w http.ResponseWriter, r *http.Request) (net.Listener, error) {
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{forwardProtocol}})
	if err != nil {
		return nil, fmt.Errorf("accept a forwarded port: %w", err)
	}
	if socket.Subprotocol() != forwardProtocol {
		return nil, errors.Join(errors.New("accept a forwarded port: the caller does not speak "+forwardProtocol), socket.CloseNow())
	}
	session, err := yamux.Server(newCarrier(socket), sessionConfig())
	if err != nil {
		return nil, errors.Join(err, socket.CloseNow())
	}
	return session, nil
}

// Forwarder is a port on the caller's loopback whose connections the appliance serves.
type Forwarder struct {
	listener net.Listener
	session  *yamux.Session
}

// Forward opens such a port. ctx bounds the opening.
func Forward(ctx context.Context, address string, options DialOptions) (*Forwarder, error) {
	socket, err := options.dial(ctx, address, forwardProtocol)
	if err != nil {
		return nil, fmt.Errorf("forward a port: %w", err)
	}
	f := &Forwarder{}
	if f.session, err = yamux.Client(newCarrier(socket), sessionConfig()); err != nil {
		return nil, errors.Join(err, socket.CloseNow())
	}
	if f.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, errors.Join(err, f.session.Close())
	}
	go func() {
		for {
			local, err := f.listener.Accept()
			if err != nil {
				return
			}
			go f.pass(local)
		}
	}()
	return f, nil
}

// pass ends both directions with either, as a browser and a proxy expect.
func (f *Forwarder) pass(local net.Conn) {
	defer local.Close()
	stream, err := f.session.Open()
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(stream, local)
		_ = stream.Close()
	}()
	if _, err := io.Copy(local, stream); err != nil {
		_ = local.Close()
		_, _ = io.Copy(io.Discard, stream) // or the appliance's writes would block
	}
}

// Address is the port's host and number.
func (f *Forwarder) Address() string { return f.listener.Addr().String() }

// Done is closed when the appliance is gone.
func (f *Forwarder) Done() <-chan struct{} { return f.session.CloseChan() }

// Close ends the port and all its connections.
func (f *Forwarder) Close() error { return errors.Join(f.listener.Close(), f.session.Close()) }
