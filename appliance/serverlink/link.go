// Package serverlink joins an appliance to the app's own server, which runs on
// the caller's machine. It is not for use outside reprobox.
//
// A link is yamux over one WebSocket, which the appliance opens through the
// tunnel at [Host]. Each end serves HTTP on it. The appliance asks the caller to
// reserve the server's port, start the server and report on it. The caller sends
// each call that the server makes, as to a proxy. The server ends with the link.
// No message holds the command.
package serverlink

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"

	"github.com/coder/websocket"
	"github.com/hashicorp/yamux"
)

// Name is the name under which a tunnel offers the app's server, and Host is where the appliance reaches it.
const (
	Name = "server"
	Host = Name + ".tunnel.localhost"
)

// Link is either end. Its RoundTrip reaches the other end's handler.
type Link struct {
	*http.Transport
	session *yamux.Session
	server  *http.Server
}

// Dial opens the appliance's end.
func Dial(ctx context.Context, dial func(ctx context.Context, network, address string) (net.Conn, error), handler http.Handler) (*Link, error) {
	client := &http.Client{Transport: &http.Transport{DialContext: dial}}
	socket, _, err := websocket.Dial(ctx, "ws://"+Host, &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // websocket owns the body
	if err != nil {
		return nil, err
	}
	return join(socket, yamux.Client, handler)
}

// Accept opens the caller's end. After an error the request has been answered.
func Accept(w http.ResponseWriter, r *http.Request, handler http.Handler) (*Link, error) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil, err
	}
	return join(socket, yamux.Server, handler)
}

func join(socket *websocket.Conn, end func(io.ReadWriteCloser, *yamux.Config) (*yamux.Session, error), handler http.Handler) (*Link, error) {
	config := yamux.DefaultConfig()
	// The tunnel underneath notices a dead peer.
	config.LogOutput, config.EnableKeepAlive = io.Discard, false
	session, err := end(abrupt{websocket.NetConn(context.Background(), socket, websocket.MessageBinary), socket}, config)
	if err != nil {
		_ = socket.CloseNow()
		return nil, err
	}
	l := &Link{session: session, server: &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}}
	l.Transport = &http.Transport{
		DialContext:        func(context.Context, string, string) (net.Conn, error) { return session.Open() },
		DisableCompression: true, DisableKeepAlives: true,
	}
	go func() { _ = l.server.Serve(session) }() // It ends with the session.
	return l, nil
}

// abrupt closes without the handshake, which takes seconds when the other end has vanished.
type abrupt struct {
	net.Conn
	socket *websocket.Conn
}

func (a abrupt) Close() error { return a.socket.CloseNow() }

// Done is closed when the link is gone.
func (l *Link) Done() <-chan struct{} { return l.session.CloseChan() }

// Close ends the link and all that runs over it.
func (l *Link) Close() {
	_ = l.session.Close()
	_ = l.server.Close()
}
