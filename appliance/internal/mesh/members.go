package mesh

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	memberSubject = "reprobox.members"
	announceEvery = 5 * time.Second
	// forgetAfter is long, because a member that has left costs only a dial that nobody answers.
	forgetAfter = time.Minute
)

// Member is what a node tells the others about itself.
type Member struct {
	ID string `json:"id"`
	// API is set for a node that answers requests.
	API bool `json:"api"`
	// Addresses are the hosts and ports that it listens on.
	Addresses []string `json:"addresses"`

	heard time.Time
}

type members struct {
	mu     sync.Mutex
	others map[string]Member
}

func announce(ctx context.Context, conn *nats.Conn, self Member) (*members, error) {
	m := &members{others: map[string]Member{}}
	text, _ := json.Marshal(self)
	tell := func() { _ = conn.Publish(memberSubject, text) } // It is told again soon.
	subscription, err := conn.Subscribe(memberSubject, func(heard *nats.Msg) {
		var other Member
		if json.Unmarshal(heard.Data, &other) == nil && other.ID != self.ID && m.note(other) {
			tell() // A newcomer need not wait for the next round.
		}
	})
	if err != nil {
		return nil, err
	}
	tell()
	go func() {
		defer func() { _ = subscription.Unsubscribe() }()
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(announceEvery):
				tell()
			}
		}
	}()
	return m, nil
}

func (m *members) note(other Member) (isNew bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, known := m.others[other.ID]
	other.heard = time.Now()
	m.others[other.ID] = other
	maps.DeleteFunc(m.others, func(_ string, old Member) bool { return time.Since(old.heard) > forgetAfter })
	return !known
}

// list puts those that were heard last first, so a node that hangs is asked last.
func (m *members) list() []Member {
	m.mu.Lock()
	defer m.mu.Unlock()
	list := slices.DeleteFunc(slices.Collect(maps.Values(m.others)), func(old Member) bool { return time.Since(old.heard) > forgetAfter })
	slices.SortFunc(list, func(a, b Member) int { return b.heard.Compare(a.heard) })
	return list
}
