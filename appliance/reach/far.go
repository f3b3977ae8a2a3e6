package reach

import (
	"context"
	"errors"
	"io"
	"net"

	"github.com/reprobox/reprobox/appliance/fleet"
)

// A tunnel ends on one API node, which offers it to the others. Its argument is
// an address on the caller's machine, or none for a connection that only lasts as
// long as the tunnel.
const offerTunnel = "tunnel "

func (n *Network) offerToFleet(t Tunnel) (withdraw func()) {
	withdraw, err := n.fleet.Offer(offerTunnel+t.ID(), func(ctx context.Context, address string) (net.Conn, error) {
		if address != "" {
			return t.DialContext(ctx, "tcp", address)
		}
		near, far := net.Pipe()
		go func() {
			<-t.Done()
			_ = near.Close()
		}()
		return far, nil
	})
	if err != nil {
		n.log.Warn().Err(err).Msg("a tunnel can be used on this node alone")
		return func() {}
	}
	return withdraw
}

// findTunnel looks here, and then on the fleet's other nodes.
func (n *Network) findTunnel(id string) (Tunnel, error) {
	if t, found := n.tunnels.Get(id); found {
		return t, nil
	}
	if t, found := n.farTunnels.Get(id); found {
		return t, nil
	}
	lifeline, err := n.fleet.Dial(n.life.Context(), offerTunnel+id, "")
	if errors.Is(err, fleet.ErrNotOffered) {
		return nil, errTunnelGone
	} else if err != nil {
		return nil, fleet.ErrDown(err)
	}
	t := &farTunnel{id: id, fleet: n.fleet, lifeline: lifeline, done: make(chan struct{})}
	n.farTunnels.Add(id, t)
	go func() {
		_, _ = io.Copy(io.Discard, lifeline) // However it ends, the tunnel is gone.
		n.farTunnels.Remove(id)
		close(t.done)
	}()
	return t, nil
}

// farTunnel is a tunnel that ends on another node.
type farTunnel struct {
	id       string
	fleet    *fleet.Fleet
	lifeline net.Conn
	done     chan struct{}
}

func (t *farTunnel) ID() string            { return t.id }
func (t *farTunnel) Done() <-chan struct{} { return t.done }
func (t *farTunnel) Close() error          { return t.lifeline.Close() }

func (t *farTunnel) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	conn, err := t.fleet.Dial(ctx, offerTunnel+t.id, address)
	if errors.Is(err, fleet.ErrNotOffered) {
		return nil, errTunnelGone
	}
	return conn, err
}
