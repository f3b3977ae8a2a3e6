package mcp

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

// leaveTime bounds the closing of a session's stages. The appliance's idle limit does the rest.
const leaveTime = 20 * time.Second

// session is one connection: its stages and its task.
type session struct {
	*server
	header http.Header
	// life ends the calls under way, for which the SDK's own Close would wait.
	life   context.Context
	hangUp context.CancelFunc

	connecting sync.Mutex
	connected  *client.Client

	mu     sync.Mutex
	stages map[string]*stage
	// task is nil outside a task.
	task *task
}

// stage is a stage that this session opened. It can use no other.
type stage struct {
	id      string
	capture bool
	tunnel  *client.Tunnel
	// task is the one that it was opened in.
	task *task

	mu sync.Mutex
	// worthKeeping is set once a capture holds a step.
	worthKeeping bool
	// url, lines and options are those of the last observation.
	url     string
	lines   []string
	options client.OutlineOptions
}

func (s *session) appliance() (*client.Client, error) {
	s.connecting.Lock()
	defer s.connecting.Unlock()
	if s.connected == nil {
		api, err := s.connect(s.header)
		if err != nil {
			return nil, fault.New(fault.ApplianceDown, "the appliance does not start: %v", err)
		}
		s.connected = api
	}
	return s.connected, nil
}

func (s *session) adopt(st *stage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stages[st.id] = st
}

func (s *session) ownStage(id string) *stage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stages[id]
}

func (s *session) ownStages() []*stage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.stages), func(a, b *stage) int { return cmp.Compare(a.id, b.id) })
}

// forget is for a stage that the appliance has closed.
func (s *session) forget(st *stage) {
	s.mu.Lock()
	_, known := s.stages[st.id]
	delete(s.stages, st.id)
	s.mu.Unlock()
	if known {
		st.tunnel.Close()
	}
}

// leaveStages closes stages that the agent did not ask to close, and returns
// the ids of the captures among them that were kept as drafts.
func (s *session) leaveStages(ctx context.Context, chosen func(*stage) bool) (drafts []string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTime)
	defer cancel()
	var leaving sync.WaitGroup
	var mu sync.Mutex
	for _, st := range s.ownStages() {
		if !chosen(st) {
			continue
		}
		leaving.Go(func() {
			defer s.forget(st)
			if kept, err := s.leave(ctx, st); kept {
				mu.Lock()
				defer mu.Unlock()
				drafts = append(drafts, st.id)
			} else if err != nil && client.Code(err) != fault.StageNotFound {
				s.Log.Warn().Err(err).Str("stage", st.id).Msg("closing an agent's stage")
			}
		})
	}
	leaving.Wait()
	return drafts
}

func (s *session) leave(ctx context.Context, st *stage) (kept bool, err error) {
	api, err := s.appliance()
	if err != nil {
		return false, err
	}
	st.mu.Lock()
	keep := st.capture && st.worthKeeping
	st.mu.Unlock()
	if !keep {
		return false, api.CloseStage(ctx, st.id)
	}
	_, err = api.StopCapture(ctx, st.id)
	return err == nil, err
}
