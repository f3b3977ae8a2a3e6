package replay

import (
	"context"
	"math"
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

// CatchUp lets page time pass until the page has what it had in the capture
// when step n began.
func (p *Player) CatchUp(ctx context.Context, n int) error {
	if p.WithoutJourney || n > len(p.Card.Outcomes) {
		return nil
	}
	for {
		until := p.owedUntil(n)
		if until <= p.now.MS {
			return nil
		}
		if err := p.Pass(ctx, until); err != nil {
			return err
		}
	}
}

// owedUntil is how long step n must wait at most, as things stand.
func (p *Player) owedUntil(n int) float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.open {
		next, has := p.pendingOn(l)
		if has && !l.overdue && next.recorded != nil && next.recorded.Step != card.NoStep && next.recorded.Step < n {
			return math.Inf(1)
		}
	}
	// A request that a timer sent in the capture's pause has not been sent yet.
	until, previousStart := 0.0, 0.0
	if n > 1 {
		previousStart = p.Card.Outcomes[n-2].StartMS
	}
	for _, i := range p.unaskedOfStep(n - 1) {
		until = max(until, p.stepStarts[n-1]+p.Card.Exchanges[i].Start.MS-previousStart+2*tickMS)
	}
	return until
}

// unaskedOfStep lists the data exchanges that began and ended within a step of
// the capture, and that the page has not asked for yet.
func (p *Player) unaskedOfStep(step int) []int {
	if p.byStep == nil {
		p.byStep = map[int][]int{}
		for i, x := range p.Card.Exchanges {
			if (x.Kind == card.KindFetch || x.Kind == card.KindXHR) && x.Ending != card.EndOpen && x.Start.Step == x.End.Step {
				p.byStep[x.Start.Step] = append(p.byStep[x.Start.Step], i)
			}
		}
	}
	p.byStep[step] = slices.DeleteFunc(p.byStep[step], func(i int) bool { return p.usedExchanges[i] })
	return p.byStep[step]
}

// Quiet lets page time pass until the answers that are due within limitMS have come.
func (p *Player) Quiet(ctx context.Context, limitMS float64) error {
	for end := p.now.MS + limitMS; p.nextDue() <= end && p.now.MS < end; {
		if err := p.Pass(ctx, end); err != nil {
			return err
		}
	}
	return nil
}

// BeforePicture does nothing: CatchUp has delivered what the capture waited for.
func (p *Player) BeforePicture(context.Context) error { return nil }
