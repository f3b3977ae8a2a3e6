package stages

import (
	"sync"
	"time"
)

// abandonedAfter lets a viewer reload its page, or come back from a dropped connection.
const abandonedAfter = 30 * time.Second

// audience is who looks at a stage.
type audience struct {
	mu      sync.Mutex
	viewers int
	// abandon, when not nil, closes the stage once nobody has looked for a while.
	abandon *time.Timer
}

// add counts viewers in or out, and returns how many there are.
func (au *audience) add(viewers int) int {
	au.mu.Lock()
	defer au.mu.Unlock()
	if au.viewers += viewers; au.abandon != nil {
		if au.abandon.Stop(); au.viewers == 0 {
			au.abandon.Reset(abandonedAfter)
		}
	}
	return au.viewers
}

// CloseWhenAbandoned closes a stage that was opened for a page soon after the last viewer has left.
func (m *Manager) CloseWhenAbandoned(id string) {
	s, found := m.open.Get(id)
	if !found {
		return
	}
	s.audience.mu.Lock()
	defer s.audience.mu.Unlock()
	s.audience.abandon = time.AfterFunc(abandonedAfter, func() { m.retire(s, m.config.RunTimeout) })
}
