package api

import (
	"context"
	"net"
	"net/http"

	"github.com/reprobox/reprobox/internal/pipe"
)

// InProcess serves handler inside this process, with no listening socket, and
// returns a client that reaches it at any http URL. It speaks real HTTP, so
// streamed bodies and WebSockets work as they do over a network.
func InProcess(handler http.Handler) (client *http.Client, stop func()) {
	listener := pipe.NewListener()
	server := HTTPServer(handler)
	go func() { _ = server.Serve(listener) }()
	transport := &http.Transport{DisableCompression: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		near, far := pipe.Buffered()
		return listener.Connect(ctx, near, far)
	}}
	return &http.Client{Transport: transport}, func() {
		transport.CloseIdleConnections()
		_ = server.Close()
	}
}
