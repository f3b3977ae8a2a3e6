package stages

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	// picturesInFlight keeps a slow connection from falling behind: it skips pictures instead.
	picturesInFlight = 2
	statusEvery      = 100 * time.Millisecond
	eventQueue       = 256
	mostViewers      = 16
)

var errStalledViewer = errors.New("the viewer does not read its messages")

// ViewerConn is the connection to one viewer. Tell and Show may be called at the same time.
type ViewerConn interface {
	Receive(ctx context.Context) (model.LiveInput, error)
	Tell(ctx context.Context, event model.LiveEvent) error
	// Show sends a JPEG or a PNG, which the viewer acknowledges with model.InputSeen.
	Show(ctx context.Context, picture []byte) error
}

// viewer is a person who watches a stage, and may drive it.
type viewer struct {
	stages *Manager
	stage  *session
	id     string
	conn   ViewerConn
	end    context.CancelCauseFunc
	work   sync.WaitGroup
	events chan model.LiveEvent
	unseen chan struct{}
	driver atomic.Pointer[stage.Driver]
	// playing is set while the journey plays, and cleared to stop it after its step.
	playing atomic.Bool
	// player is held by the goroutine that plays.
	player sync.Mutex
}

// Viewport is the size of an open stage's pictures.
func (m *Manager) Viewport(id string) (card.Viewport, error) {
	s, found := m.open.Get(id)
	if !found {
		return card.Viewport{}, stageNotFound(id)
	}
	return s.Viewport(), nil
}

// ServeViewer shows a stage to a viewer until either ends, and returns why. The
// viewer only watches until it asks for control.
func (m *Manager) ServeViewer(ctx context.Context, id string, conn ViewerConn) error {
	s, found := m.open.Get(id)
	if !found {
		return stageNotFound(id)
	}
	defer s.audience.add(-1)
	if s.audience.add(1) > mostViewers {
		return fault.New(fault.Busy, model.CodeTooManyStages, "a stage has at most %d viewers; close another window that shows it", mostViewers)
	}
	v := &viewer{stages: m, stage: s, id: id, conn: conn, events: make(chan model.LiveEvent, eventQueue), unseen: make(chan struct{}, picturesInFlight-1)}
	ctx, v.end = context.WithCancelCause(ctx)
	for _, job := range []func(context.Context) error{v.sendPictures, v.sendStatus, v.sendEvents} {
		v.work.Go(func() { v.end(job(ctx)) })
	}
	for ctx.Err() == nil {
		if input, err := conn.Receive(ctx); err != nil {
			v.end(err)
		} else {
			v.take(ctx, input)
		}
	}
	drove := v.driver.Load() != nil
	v.letGo()
	v.work.Wait()
	if _, open := m.open.Get(id); !open {
		return stageNotFound(id)
	}
	// A command may be waiting for the stage that has broken under its person.
	if drove && fault.Is[*stage.Error](context.Cause(ctx)) {
		m.retire(s, life.SalvageTime)
	}
	return context.Cause(ctx)
}

func (v *viewer) tell(event model.LiveEvent) {
	select {
	case v.events <- event:
	default:
		v.end(errStalledViewer)
	}
}

func (v *viewer) sendEvents(ctx context.Context) error {
	for {
		select {
		case event := <-v.events:
			if err := v.conn.Tell(ctx, event); err != nil {
				return err
			}
		case <-v.stage.Done():
			return stageNotFound(v.id)
		case <-ctx.Done():
			return nil
		}
	}
}

func (v *viewer) sendPictures(ctx context.Context) error {
	return v.stage.Watch(ctx, func(picture []byte) error {
		if err := v.conn.Show(ctx, picture); err != nil {
			return err
		}
		select {
		case v.unseen <- struct{}{}:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

func (v *viewer) sendStatus(ctx context.Context) error {
	beat := time.NewTicker(statusEvery)
	defer beat.Stop()
	var last model.LiveStatus
	for lastMS := -1.0; ; {
		status, err := v.status(ctx)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(status, last) {
			clean, err := scrubbed(v.stage, status)
			if err != nil {
				return err
			}
			last = status
			v.tell(model.LiveEvent{Status: &clean})
		}
		if now := v.stage.PageMS(); now != lastMS {
			lastMS = now
			v.tell(model.LiveEvent{PageMS: &now})
		}
		select {
		case <-beat.C:
		case <-ctx.Done():
			return nil
		}
	}
}

func (v *viewer) status(ctx context.Context) (model.LiveStatus, error) {
	status, err := v.stage.Status(ctx)
	view := v.stage.update(func(view *model.Stage) {
		if added := len(status.Steps) - view.Total; err == nil && v.stage.recording != nil {
			view.Done, view.Total = view.Done+added, view.Total+added
		}
	})
	status.State, status.Reason, status.Playing = view.State, view.Reason, v.playing.Load()
	if d := v.driver.Load(); d != nil && d.Active() {
		status.Driving, status.Paused = true, d.Paused() && !status.Playing
	}
	return status, err
}
