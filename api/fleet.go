package api

import (
	"context"
	"net"
	"net/http"
	"net/netip"

	"github.com/labstack/echo/v4"

	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/internal/pipe"
)

// relayedKey marks the context of a request that another node has passed on.
type relayedKey struct{}

// ServePeers answers what the other API nodes of a fleet pass on, until stop is called.
func (s *Server) ServePeers() (stop func(), err error) {
	listener := pipe.NewListener()
	server := HTTPServer(s)
	server.ConnContext = func(ctx context.Context, _ net.Conn) context.Context {
		return context.WithValue(ctx, relayedKey{}, true)
	}
	withdraw, err := s.relay.appliance.Fleet.AcceptPeers(func(ctx context.Context, client string) (net.Conn, error) {
		near, far := pipe.Buffered()
		if address, err := netip.ParseAddrPort(client); err == nil {
			far = clientsConn{far, net.TCPAddrFromAddrPort(address)}
		}
		return listener.Connect(ctx, near, far)
	})
	if err != nil {
		return nil, err
	}
	go func() { _ = server.Serve(listener) }()
	return func() {
		withdraw()
		_ = server.Close()
	}, nil
}

// clientsConn looks like the TCP connection that the client made to the first node.
type clientsConn struct {
	net.Conn
	client *net.TCPAddr
}

func (c clientsConn) RemoteAddr() net.Addr { return c.client }
func (clientsConn) LocalAddr() net.Addr    { return &net.TCPAddr{} }

// ForWorker returns all that a fleet's worker answers: its probes and its metrics.
func ForWorker(a *appliance.Appliance, config Config) http.Handler {
	h := handlers{appliance: a, traffic: newTraffic()}
	e := echo.New()
	e.HTTPErrorHandler, e.IPExtractor = writeProblem, echo.ExtractIPDirect()
	e.Use(h.traffic.count, logRequests(config.Log), recoverPanics)
	e.GET("/healthz", h.GetHealth)
	e.GET("/readyz", h.GetReadiness)
	e.GET("/metrics", h.GetMetrics, newGate(a, config.Token, newRates(config.RequestRate)).guard)
	e.RouteNotFound("/*", func(echo.Context) error {
		return refusal(http.StatusNotFound, model.CodeNotFound, "this is a worker, which answers only /healthz, /readyz and /metrics; send requests to an API node")
	})
	return e
}
