package share

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/model"
)

const (
	// stagesPerLink and stagesOfAllLinks leave browsers for the appliance's owner.
	stagesPerLink    = 3
	stagesOfAllLinks = 8
	stageLife        = 30 * time.Minute
	// recheck is how soon a revocation through another process closes a stage here.
	recheck = time.Second
)

// place is one of a link's stages. It has no stage while that opens.
type place struct {
	link, stage string
	endsAt      time.Time
}

type stages struct {
	mu     sync.Mutex
	places []*place
}

// OpenStage replays the link's card, sealed, through a step or to its end. The
// stage is closed when the link ends, and after half an hour at the latest.
func (h *Holder) OpenStage(ctx context.Context, step *int) (model.Stage, error) {
	l := h.links
	p, err := l.takePlace(h.Share)
	if err != nil {
		return model.Stage{}, err
	}
	stage, err := l.appliance.Stages.Open(ctx, model.StageRequest{Card: h.Card, Step: step})
	l.stages.mu.Lock()
	p.stage = stage.ID
	l.stages.mu.Unlock()
	if err == nil {
		err = h.Check(ctx) // The link may have ended while the journey played.
	}
	ctx = context.WithoutCancel(ctx)
	if err != nil {
		l.vacate(ctx, p)
		return model.Stage{}, err
	}
	go h.closeInTime(ctx, p)
	return p.limit(stage), nil
}

// Stage returns a stage that was opened through this link. Any other is not found.
func (h *Holder) Stage(id string) (model.Stage, error) {
	for _, p := range h.links.openPlaces(h.ID) {
		if p.stage == id {
			stage, err := h.links.appliance.Stages.Get(id)
			return p.limit(stage), err
		}
	}
	return model.Stage{}, &fault.Error{Class: fault.NotFound, Code: model.CodeStageNotFound,
		Message: "this link has no such stage; it was closed or its time is up, so open another"}
}

// CloseStage closes a stage that was opened through this link.
func (h *Holder) CloseStage(ctx context.Context, id string) error {
	if _, err := h.Stage(id); err != nil {
		return err
	}
	return h.links.appliance.Stages.Close(ctx, id)
}

func (p *place) limit(stage model.Stage) model.Stage {
	if p.endsAt.Before(stage.ExpiresAt) {
		stage.ExpiresAt = p.endsAt
	}
	return stage
}

func (l *Links) takePlace(link model.Share) (*place, error) {
	l.stages.mu.Lock()
	defer l.stages.mu.Unlock()
	l.stages.places = slices.DeleteFunc(l.stages.places, func(p *place) bool { return p.stage != "" && !l.isOpen(p.stage) })
	own := 0
	for _, p := range l.stages.places {
		if p.link == link.ID {
			own++
		}
	}
	if own >= stagesPerLink || len(l.stages.places) >= stagesOfAllLinks {
		return nil, &fault.Error{Class: fault.Busy, Code: model.CodeTooManyStages, Message: fmt.Sprintf(
			"a link may have %d live stages open, and all links together %d; close one, or try again in a few minutes", stagesPerLink, stagesOfAllLinks)}
	}
	p := &place{link: link.ID, endsAt: time.Now().UTC().Add(stageLife)}
	if link.ExpiresAt.Before(p.endsAt) {
		p.endsAt = link.ExpiresAt
	}
	l.stages.places = append(l.stages.places, p)
	return p, nil
}

func (l *Links) isOpen(stage string) bool {
	_, err := l.appliance.Stages.Get(stage)
	return err == nil
}

// openPlaces returns a link's places whose stages have opened.
func (l *Links) openPlaces(link string) []*place {
	l.stages.mu.Lock()
	defer l.stages.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.stages.places), func(p *place) bool { return p.link != link || p.stage == "" })
}

func (h *Holder) closeInTime(ctx context.Context, p *place) {
	defer h.links.vacate(ctx, p)
	for time.Now().Before(p.endsAt) {
		time.Sleep(min(recheck, time.Until(p.endsAt)))
		if !h.links.isOpen(p.stage) || h.endedBefore(ctx, p.endsAt) {
			return
		}
	}
}

func (h *Holder) endedBefore(ctx context.Context, deadline time.Time) bool {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return errors.Is(h.Check(ctx), ErrDead)
}

func (l *Links) closeStagesOf(ctx context.Context, link string) {
	for _, p := range l.openPlaces(link) {
		l.vacate(ctx, p)
	}
}

func (l *Links) vacate(ctx context.Context, p *place) {
	if p.stage != "" {
		_ = l.appliance.Stages.Close(ctx, p.stage) // It may be closed already.
	}
	l.stages.mu.Lock()
	defer l.stages.mu.Unlock()
	l.stages.places = slices.DeleteFunc(l.stages.places, func(other *place) bool { return other == p })
}
