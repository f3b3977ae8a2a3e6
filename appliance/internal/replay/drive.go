package replay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/schedule"
)

// pursue performs the scheduler's actions until a goal is reached. A frame on the way fills in shot, which may be nil.
func (p *Player) pursue(ctx context.Context, goal schedule.Goal, shot *shot) error {
	p.mu.Lock()
	p.scheduler.Pursue(goal)
	p.mu.Unlock()
	for {
		action, err := p.next()
		if action == nil {
			return err
		}
		if err := p.perform(ctx, action, shot); err != nil {
			return err
		}
	}
}

func (p *Player) next() (schedule.Action, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-p.changed:
	default:
	}
	effects, action, err := p.scheduler.Next(time.Since(p.begun))
	p.carryOut(effects)
	return action, err
}

func (p *Player) perform(ctx context.Context, action schedule.Action, shot *shot) error {
	switch a := action.(type) {
	case schedule.RunFor:
		return p.run(ctx, a.Duration)
	case schedule.Wait:
		return p.wait(ctx, a.Limit)
	case schedule.RollCall:
		return p.callRoll(ctx, a)
	case schedule.HandOver:
		a.Realm.(*browser.Realm).Start(injected.HandOver)
	case schedule.Advance:
		p.advance(a)
	case schedule.Frame:
		return p.draw(ctx, a, shot)
	case schedule.ReadClock:
		return p.readClock(ctx)
	case schedule.AskAnimations:
		return p.askAnimations(ctx)
	case schedule.Decide:
		p.decide(ctx, a.Questions)
	default:
		return fmt.Errorf("the replay cannot perform %T", action)
	}
	return nil
}

// apply tells the scheduler what has happened.
func (p *Player) apply(event schedule.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.applyLocked(event)
}

func (p *Player) applyLocked(event schedule.Event) {
	p.carryOut(p.scheduler.Apply(time.Since(p.begun), event))
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// carryOut needs the lock, which keeps effects in their order, so none of them may wait.
func (p *Player) carryOut(effects []schedule.Effect) {
	for _, effect := range effects {
		switch e := effect.(type) {
		case schedule.Send:
			p.send(e)
		case schedule.SendMessage:
			e.To.(*call).SendMessage(e.Message)
		case schedule.Bypassed:
			if addressMayMove(e.URL) {
				p.animatedImages.Store(true)
			}
		case schedule.Decide:
			go p.decide(p.life, e.Questions)
		case schedule.Flush:
			go p.Browser.FlushEvents()
		case schedule.Alarm:
			if p.life.Err() == nil {
				p.alarm.Reset(e.After)
			}
		}
	}
}

// fail ends the replay with an answer that could not be given.
func (p *Player) fail(err error) {
	if p.life.Err() == nil {
		p.apply(schedule.Failed{Err: &AnswerError{err}})
	}
}

func (p *Player) run(ctx context.Context, d time.Duration) error {
	// All tabs share one renderer, so any of them moves the clock of all.
	for _, tab := range p.Browser.OpenTabs() {
		if err := tab.RunFor(ctx, d); !errors.Is(err, browser.ErrGone) {
			return err
		}
	}
	return ErrNoTab
}

func (p *Player) wait(ctx context.Context, limit time.Duration) error {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-p.changed:
	case <-timer.C:
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}
