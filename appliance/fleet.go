package appliance

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/mesh"
	"github.com/reprobox/reprobox/appliance/internal/queue"
	"github.com/reprobox/reprobox/appliance/model"
)

// Role is a node's part of a fleet's work.
type Role string

// The roles of a node. One with neither does both.
const (
	// RoleAPI answers requests, and holds the stages that they open.
	RoleAPI Role = "api"
	// RoleWorker takes runs from the queue.
	RoleWorker Role = "worker"
)

// errPeerGone is a node that has left the fleet.
var errPeerGone = mesh.ErrNotOffered

// What an API node offers, each followed by its id.
const (
	offerRequests = "requests of "
	offerStages   = "stages of "
	offerDrafts   = "drafts of "
)

// fleet is this node among others. An appliance on its own has none.
type fleet struct {
	*mesh.Mesh
	id string
	// tunnels are those of other nodes that have been used here.
	tunnels registry[Tunnel]
}

func (c Config) inFleet() bool { return c.Serving && c.NATSURL != "" }

// InFleet reports whether other nodes may share this one's queue.
func (a *Appliance) InFleet() bool { return a.config.inFleet() }

func (a *Appliance) joinFleet(q *queue.Queue) (err error) {
	f := &fleet{id: newID()}
	self := mesh.Member{ID: f.id, API: a.config.Role != RoleWorker, Addresses: addressesOf(a.config.Address)}
	if f.Mesh, err = mesh.Join(a.life, q.Conn(), self); err != nil {
		return err
	}
	a.fleet = f
	_, stages := f.Offer(offerStages+f.id, telling(func(context.Context) ([]model.Stage, error) { return a.ownStages(), nil }))
	_, drafts := f.Offer(offerDrafts+f.id, telling(a.ownDrafts))
	return errors.Join(stages, drafts)
}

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

func (a *Appliance) otherNodes() []mesh.Member {
	if a.fleet == nil {
		return nil
	}
	return a.fleet.Others()
}

// Peers returns the ids of the fleet's other API nodes.
func (a *Appliance) Peers() (ids []string) {
	for _, node := range a.otherNodes() {
		if node.API {
			ids = append(ids, node.ID)
		}
	}
	return ids
}

// AcceptPeers joins each [Appliance.DialPeer] of this node to what open returns.
func (a *Appliance) AcceptPeers(open func(ctx context.Context, client string) (net.Conn, error)) (stop func(), err error) {
	if a.fleet == nil {
		return func() {}, nil
	}
	return a.fleet.Offer(offerRequests+a.fleet.id, open)
}

// DialPeer connects to another API node on behalf of the client at an address.
func (a *Appliance) DialPeer(ctx context.Context, peer, client string) (net.Conn, error) {
	conn, err := a.fleet.Dial(ctx, offerRequests+peer, client)
	if err != nil && !errors.Is(err, errPeerGone) {
		return nil, errFleetDown(err)
	}
	return conn, err
}

func errFleetDown(cause error) error {
	return failure(Unavailable, model.CodeQueueDown, "another node of the fleet does not answer (%v); try again, and check the NATS server if it lasts", cause)
}

// telling offers a list as JSON, which may be longer than a NATS message.
func telling[T any](list func(context.Context) ([]T, error)) mesh.Opener {
	return func(ctx context.Context, _ string) (net.Conn, error) {
		items, err := list(ctx)
		if err != nil {
			return nil, err
		}
		near, far := net.Pipe()
		go func() {
			_ = json.NewEncoder(near).Encode(items) // The asker may be gone.
			_ = near.Close()
		}()
		return far, nil
	}
}

// gather joins the lists that the other API nodes tell. One that does not answer is left out.
func gather[T any](ctx context.Context, a *Appliance, offer string) (all []T) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var mu sync.Mutex
	var asking sync.WaitGroup
	for _, peer := range a.Peers() {
		asking.Go(func() {
			var items []T
			conn, err := a.fleet.Dial(ctx, offer+peer, "")
			if err == nil {
				context.AfterFunc(ctx, func() { _ = conn.Close() })
				err = json.NewDecoder(conn).Decode(&items)
			}
			if err != nil && !errors.Is(err, errPeerGone) {
				a.log.Warn().Err(err).Msg("a list lacks the " + offer + "another node")
			}
			mu.Lock()
			defer mu.Unlock()
			all = append(all, items...)
		})
	}
	asking.Wait()
	return all
}
