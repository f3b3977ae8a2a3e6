// Package tunnel lends a caller's loopback to an appliance, so that
// localhost:5173 means the caller's wherever the appliance runs.
//
// A tunnel is yamux over one WebSocket, which the caller opens with [Lend] and
// the appliance takes with [Accept]. The caller opens one control stream, on
// which the appliance sends the tunnel's id and then the number of each stream
// that it has closed. Every other stream is a connection that the appliance
// opens: it sends a line with the address, reads a line with the outcome, and
// then both pass bytes. Closing a yamux stream ends one direction.
package tunnel

import (
	"context"
	"errors"
	"io"
	"net"
	"time"

	"github.com/coder/websocket"
	"github.com/hashicorp/yamux"
)

const (
	subprotocol = "reprobox-tunnel.v1"
	// patience bounds the wait for the other end where no context does.
	patience = 30 * time.Second
)

// The first word of the caller's answer to an address.
const (
	outcomeOK      = "ok"
	outcomeRefused = "refused"
	outcomeClosed  = "closed"
)

// Errors that [Tunnel.DialContext] and its connections wrap.
var (
	ErrRefused        = errors.New("refused by the caller, who did not lend that address; name it on the command line")
	ErrNothingListens = errors.New("nothing listens there on the caller's machine; start the server, or check the port")
	ErrGone           = errors.New("the tunnel to the caller is gone; run the command again, and let it run to its end")
)

func sessionConfig() *yamux.Config {
	config := yamux.DefaultConfig()
	config.LogOutput = io.Discard
	config.KeepAliveInterval = 10 * time.Second
	config.ConnectionWriteTimeout = patience
	config.MaxStreamWindowSize = 2 << 20
	// A half-closed connection may be read for as long as its server writes.
	config.StreamCloseTimeout = 0
	return config
}

// carrier is a WebSocket as a byte stream. It closes without the closing
// handshake, which would take seconds when the other end has vanished.
type carrier struct {
	net.Conn
	socket *websocket.Conn
}

func newCarrier(socket *websocket.Conn) carrier {
	return carrier{websocket.NetConn(context.Background(), socket, websocket.MessageBinary), socket}
}

func (c carrier) Close() error { return c.socket.CloseNow() }

// readLine reads byte by byte, so as to take nothing of what follows the line.
func readLine(r io.Reader) (string, error) {
	const longest = 512
	line := make([]byte, longest)
	for n := range longest {
		if _, err := io.ReadFull(r, line[n:n+1]); err != nil {
			return "", err
		}
		if line[n] == '\n' {
			return string(line[:n]), nil
		}
	}
	return "", errors.New("the other end of the tunnel sent a line that is too long")
}

// past is a deadline that ends a wait at once.
var past = time.Unix(1, 0)
