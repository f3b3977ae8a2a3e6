package appliance

import (
	"context"
	"errors"
	"io"
	"net"

	"github.com/reprobox/reprobox/appliance/internal/mesh"
)

// A tunnel ends on one API node, which offers it to the others. Its argument is
// an address on the caller's machine, or none for a connection that only lasts as
// long as the tunnel.
const offerTunnel = "tunnel "

func (a *Appliance) offerToFleet(t Tunnel) (withdraw func()) {
	if a.fleet == nil {
		return func() {}
	}
	withdraw, err := a.fleet.Offer(offerTunnel+t.ID(), func(ctx context.Context, address string) (net.Conn, error) {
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
		a.log.Warn().Err(err).Msg("a tunnel can be used on this node alone")
		return func() {}
	}
	return withdraw
}

// findTunnel looks here, and then on the fleet's other nodes.
func (a *Appliance) findTunnel(id string) (Tunnel, error) {
	if t, found := a.tunnels.get(id); found {
		return t, nil
	}
	if a.fleet == nil {
		return nil, errTunnelGone
	}
	if t, found := a.fleet.tunnels.get(id); found {
		return t, nil
	}
	lifeline, err := a.fleet.Dial(a.life, offerTunnel+id, "")
	if errors.Is(err, mesh.ErrNotOffered) {
		return nil, errTunnelGone
	} else if err != nil {
		return nil, errFleetDown(err)
	}
	t := &farTunnel{id: id, mesh: a.fleet.Mesh, lifeline: lifeline, done: make(chan struct{})}
	a.fleet.tunnels.add(id, t)
	go func() {
		_, _ = io.Copy(io.Discard, lifeline) // However it ends, the tunnel is gone.
		a.fleet.tunnels.remove(id)
		close(t.done)
	}()
	return t, nil
}

// farTunnel is a tunnel that ends on another node.
type farTunnel struct {
	id       string
	mesh     *mesh.Mesh
	lifeline net.Conn
	done     chan struct{}
}

func (t *farTunnel) ID() string            { return t.id }
func (t *farTunnel) Done() <-chan struct{} { return t.done }
func (t *farTunnel) Close() error          { return t.lifeline.Close() }

func (t *farTunnel) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	conn, err := t.mesh.Dial(ctx, offerTunnel+t.id, address)
	if errors.Is(err, mesh.ErrNotOffered) {
		return nil, errTunnelGone
	}
	return conn, err
}
