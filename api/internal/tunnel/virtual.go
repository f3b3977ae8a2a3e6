package tunnel

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"

	"github.com/reprobox/reprobox/internal/pipe"
)

// virtualServer serves a handler on connections that never touch the network.
type virtualServer struct {
	http     *http.Server
	listener *pipe.Listener
}

func serveVirtual(handler http.Handler) *virtualServer {
	s := &virtualServer{&http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}, pipe.NewListener()}
	go func() { _ = s.http.Serve(s.listener) }() // it ends only by being closed
	return s
}

func (s *virtualServer) connect(ctx context.Context) (net.Conn, error) {
	ours, theirs := net.Pipe()
	return s.listener.Connect(ctx, ours, theirs)
}
