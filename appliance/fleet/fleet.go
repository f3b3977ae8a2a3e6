// Package fleet connects the nodes that share one queue.
package fleet

import (
	"context"
	"errors"
	"net"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/internal/mesh"
	"github.com/reprobox/reprobox/appliance/internal/queue"
	"github.com/reprobox/reprobox/appliance/model"
)

// offerRequests is followed by an API node's id.
const offerRequests = "requests of "

// Config is this node's place in a fleet.
type Config struct {
	// Shared is set when other nodes may share this one's queue.
	Shared bool
	// API is set when this node answers requests.
	API bool
	// Address is the host and port that it listens on.
	Address string
}

// Fleet is this node among others. One that has not joined is alone.
type Fleet struct {
	config Config
	log    zerolog.Logger
	id     string

	// mesh is set before any run starts, and lists before that.
	mesh  *mesh.Mesh
	lists map[string]mesh.Opener
}

func New(config Config, log zerolog.Logger) *Fleet {
	return &Fleet{config: config, log: log, id: ids.New(), lists: map[string]mesh.Opener{}}
}

// Shared reports whether other nodes may share this one's queue.
func (f *Fleet) Shared() bool { return f.config.Shared }

// Join meets the other nodes through the queue's connection, until ctx ends.
func (f *Fleet) Join(ctx context.Context, q *queue.Queue) error {
	joined, err := mesh.Join(ctx, q.Conn(), mesh.Member{ID: f.id, API: f.config.API, Addresses: addressesOf(f.config.Address)})
	if err != nil {
		return err
	}
	f.mesh = joined
	for name, open := range f.lists {
		if _, err := joined.Offer(name+" of "+f.id, open); err != nil {
			return err
		}
	}
	return nil
}

// Offer joins each [Fleet.Dial] of a name, on any node, to what open returns.
func (f *Fleet) Offer(name string, open mesh.Opener) (withdraw func(), err error) {
	if f.mesh == nil {
		return func() {}, nil
	}
	return f.mesh.Offer(name, open)
}

// Dial connects to what a node offers, or returns [ErrNotOffered].
func (f *Fleet) Dial(ctx context.Context, name, argument string) (net.Conn, error) {
	if f.mesh == nil {
		return nil, ErrNotOffered
	}
	return f.mesh.Dial(ctx, name, argument)
}

// ErrNotOffered is an offer that was withdrawn, or whose node has left the fleet.
var ErrNotOffered = mesh.ErrNotOffered

// addressesOf spells out an address that stands for every interface of this machine.
func addressesOf(listening string) (addresses []string) {
	host, port, err := net.SplitHostPort(listening)
	if err != nil {
		return nil
	}
	if !net.ParseIP(host).IsUnspecified() {
		return []string{listening}
	}
	interfaces, _ := net.InterfaceAddrs() // Without them, private addresses are still closed unless listed.
	for _, address := range interfaces {
		if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
			addresses = append(addresses, net.JoinHostPort(network.IP.String(), port))
		}
	}
	return addresses
}

// Others returns the other nodes.
func (f *Fleet) Others() []mesh.Member {
	if f.mesh == nil {
		return nil
	}
	return f.mesh.Others()
}

// Peers returns the ids of the fleet's other API nodes.
func (f *Fleet) Peers() (ids []string) {
	for _, node := range f.Others() {
		if node.API {
			ids = append(ids, node.ID)
		}
	}
	return ids
}

// AcceptPeers joins each [Fleet.DialPeer] of this node to what open returns.
func (f *Fleet) AcceptPeers(open func(ctx context.Context, client string) (net.Conn, error)) (stop func(), err error) {
	return f.Offer(offerRequests+f.id, open)
}

// DialPeer connects to another API node on behalf of the client at an address.
func (f *Fleet) DialPeer(ctx context.Context, peer, client string) (net.Conn, error) {
	conn, err := f.Dial(ctx, offerRequests+peer, client)
	if err != nil && !errors.Is(err, ErrNotOffered) {
		return nil, ErrDown(err)
	}
	return conn, err
}

// ErrDown words the failure of a call to another node.
func ErrDown(cause error) error {
	return fault.New(fault.Unavailable, model.CodeQueueDown, "another node of the fleet does not answer (%v); try again, and check the NATS server if it lasts", cause)
}
