package replay

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/schedule"
)

func (p *Player) realmsChanged(newDocument bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	changed := schedule.RealmsChanged{NewDocument: newDocument}
	for _, r := range p.Browser.Realms() {
		changed.Realms = append(changed.Realms, schedule.Realm{Handle: r, Target: targetOf(r.Target)})
	}
	p.applyLocked(changed)
}

func (p *Player) callRoll(ctx context.Context, roll schedule.RollCall) error {
	var documents []*browser.Realm
	var asked []browser.Evaluation
	clockAsked := false
	for _, handle := range roll.Realms {
		switch r := handle.(*browser.Realm); {
		case r.Target.IsWorker():
			go p.awaitWorker(r, r.Start(injected.AskStatus))
		case keepsTime(r) && !clockAsked:
			documents, asked, clockAsked = append(documents, r), append(asked, r.Start(injected.AskStatusAndClock(roll.NativeMS))), true
		default:
			documents, asked = append(documents, r), append(asked, r.Start(injected.AskStatus))
		}
	}
	for i, r := range documents {
		if err := p.hear(ctx, r, asked[i]); err != nil {
			return err
		}
	}
	return nil
}

// awaitWorker has no limit of its own: how long a worker may take is for the scheduler to say.
func (p *Player) awaitWorker(r *browser.Realm, asked browser.Evaluation) {
	select {
	case <-p.life.Done():
	case <-asked.Done():
		if err := p.hear(p.life, r, asked); err != nil {
			p.apply(schedule.Failed{Err: err})
		}
	}
}

// awaitParking passes on that a worker is parked once it really is. It says so just
// before it waits, and a notify in between would wake nobody.
func (p *Player) awaitParking(r *browser.Realm, report schedule.Report) {
	if r != nil && r.Target.Interrupt(p.life) == nil {
		p.apply(schedule.Reported{Realm: r, Report: report})
	}
}

func (p *Player) hear(ctx context.Context, r *browser.Realm, asked browser.Evaluation) error {
	var status injected.Status
	if err := asked.Result(ctx, &status); err != nil && !errors.Is(err, browser.ErrGone) {
		return err
	}
	if status.Drifted {
		p.takeProbe(r)
	}
	p.apply(schedule.Reported{Realm: r, Report: status.Report, Answer: true})
	return nil
}

// keepsTime reports whether a realm can read Chromium's clock for us.
func keepsTime(r *browser.Realm) bool {
	return !r.Target.IsWorker() && r.Target.Tab().Place().Visit > 0
}

func (p *Player) readClock(ctx context.Context) error {
	realms := p.Browser.Realms()
	if i := slices.IndexFunc(realms, keepsTime); i >= 0 {
		var probed bool
		if err := realms[i].Start(injected.ProbeClock).Result(ctx, &probed); probed {
			p.takeProbe(realms[i])
		} else if !errors.Is(err, browser.ErrGone) {
			return err
		}
	}
	return nil
}

func (p *Player) takeProbe(r *browser.Realm) {
	p.apply(schedule.ClockRead{NativeMS: r.Target.Tab().LastClockProbe() - float64(p.Card.StartTime.UnixMilli())})
}

func (p *Player) advance(to schedule.Advance) {
	expression := injected.Advance(to.PageMS)
	if to.WithinTick {
		expression = injected.AdvanceWithinTick(to.PageMS)
	}
	for _, r := range p.Browser.Realms() {
		r.Start(expression)
	}
}

// askDocuments gives what an expression is in each document in which it is not null.
func askDocuments[T any](ctx context.Context, in *browser.Context, expression string) (map[*browser.Realm]T, error) {
	asked := map[*browser.Realm]browser.Evaluation{}
	for _, r := range in.Realms() {
		if !r.Target.IsWorker() {
			asked[r] = r.Start(expression)
		}
	}
	values := map[*browser.Realm]T{}
	for r, evaluation := range asked {
		var value *T
		if err := evaluation.Result(ctx, &value); err != nil && !errors.Is(err, browser.ErrGone) {
			return nil, err
		}
		if value != nil {
			values[r] = *value
		}
	}
	return values, nil
}

func (p *Player) animationEnds(ctx context.Context) ([]float64, error) {
	ends, err := askDocuments[float64](ctx, p.Browser, injected.AskAnimationEnd)
	return slices.Collect(maps.Values(ends)), err
}

func (p *Player) askAnimations(ctx context.Context) error {
	ends, err := p.animationEnds(ctx)
	if len(ends) > 0 {
		p.apply(schedule.AnimationEnds{PageMS: slices.Min(ends)})
	}
	return err
}
