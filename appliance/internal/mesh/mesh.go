// Package mesh connects the nodes of a fleet through NATS, so that no node needs
// a route to another. A node offers connections under a name, and any node dials
// that name.
package mesh

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/nats-io/nats.go"
)

// patience is how long another node may be silent before it counts as gone.
const patience = 15 * time.Second

// ErrNotOffered is a name that no node offers.
var ErrNotOffered = errors.New("no node offers it")

// RefusedError is the error of the offering node's [Opener].
type RefusedError struct{ Message string }

func (e *RefusedError) Error() string { return e.Message }

// Opener returns the connection that a dial is joined to.
type Opener func(ctx context.Context, argument string) (net.Conn, error)

// Mesh is one node's part in a fleet. It is safe for concurrent use.
type Mesh struct {
	conn    *nats.Conn
	life    context.Context
	members *members
}

// Join announces a node until ctx ends, which also breaks its connections.
func Join(ctx context.Context, conn *nats.Conn, self Member) (*Mesh, error) {
	members, err := announce(ctx, conn, self)
	return &Mesh{conn: conn, life: ctx, members: members}, err
}

// Others returns the other nodes that have lately been heard from.
func (m *Mesh) Others() []Member { return m.members.list() }

type greeting struct {
	Argument string `json:"argument,omitempty"`
	Inbox    string `json:"inbox,omitempty"`
	Error    string `json:"error,omitempty"`
}

// subjectOf hashes a name, which may be any text and may be a secret.
func subjectOf(name string) string {
	return fmt.Sprintf("reprobox.mesh.%x", sha256.Sum256([]byte(name)))
}

// Offer answers dials of name until withdraw is called.
func (m *Mesh) Offer(name string, open Opener) (withdraw func(), err error) {
	subscription, err := m.conn.Subscribe(subjectOf(name), func(dial *nats.Msg) { go m.answer(dial, open) })
	if err != nil {
		return nil, err
	}
	_ = m.conn.FlushTimeout(patience) // If the connection has dropped, the offer is renewed with it.
	return func() { _ = subscription.Unsubscribe() }, nil
}

func (m *Mesh) answer(dial *nats.Msg, open Opener) {
	ctx, cancel := context.WithTimeout(m.life, patience)
	defer cancel()
	var theirs, ours greeting
	var local net.Conn
	var s *stream
	err := json.Unmarshal(dial.Data, &theirs)
	if err == nil {
		local, err = open(ctx, theirs.Argument)
	}
	if err == nil {
		s, err = m.newStream(local)
	}
	if err == nil {
		ours.Inbox = s.inbox
		defer s.start(theirs.Inbox)
	} else {
		ours.Error = err.Error()
	}
	reply, _ := json.Marshal(ours)
	_ = dial.Respond(reply) // Without it the other end gives up, and the stream ends with that.
}

// Dial connects to what is offered under name. A read fails, and does not pass
// for the end, when the connection breaks. Closing either end closes both ways.
func (m *Mesh) Dial(ctx context.Context, name, argument string) (net.Conn, error) {
	near, far := net.Pipe()
	s, err := m.newStream(far)
	if err != nil {
		return nil, err
	}
	theirs, err := m.greet(ctx, name, greeting{Argument: argument, Inbox: s.inbox})
	if err != nil {
		s.end(err)
		return nil, err
	}
	s.start(theirs.Inbox)
	return dialled{near, s}, nil
}

func (m *Mesh) greet(ctx context.Context, name string, ours greeting) (theirs greeting, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, _ := json.Marshal(ours)
	reply, err := m.conn.RequestWithContext(ctx, subjectOf(name), request)
	if errors.Is(err, nats.ErrNoResponders) {
		return theirs, ErrNotOffered
	} else if err != nil {
		return theirs, err
	}
	if err = json.Unmarshal(reply.Data, &theirs); err == nil && theirs.Error != "" {
		err = &RefusedError{theirs.Error}
	}
	return theirs, err
}
