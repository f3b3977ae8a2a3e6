// Package proof replays a card before it is saved, and tells whether that went as the capture did.
//
// A replay is exact when the same steps run, the same checks pass, and there is no miss, no warning and no
// new uncaught error. An import or an update has no capture to compare with, so its steps need only run and
// find their answers. A proof ends at a manual step, and compares no frames.
//
// A card that is not exact is tried on its timeline, and keeps that only if it is then exact. Others go without,
// because a timeline takes more page time and a stack for each timer, and changed code cannot follow it.
package proof

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/internal/play"
	"github.com/reprobox/reprobox/appliance/internal/readings"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// lateTimers is the limitation of a capture on a slow machine. Unlike the others it
// cannot part two replays, so it is not met where the proof is exact.
const lateTimers = "late_timers"

// Prover replays new cards, a few at a time.
type Prover struct {
	engine *stage.Engine
	life   *life.Life
	places chan struct{}
}

// New returns a prover that keeps at most browsers open.
func New(engine *stage.Engine, life *life.Life, browsers int) *Prover {
	return &Prover{engine: engine, life: life, places: make(chan struct{}, max(browsers, 1))}
}

// Claim is a redacted card, and what it should do.
type Claim struct {
	Card  *card.Card
	Blobs card.Blobs
	// Captured is the redacted run that made the card. Without it, as for an import,
	// the steps need only run and find their answers.
	Captured *evidence.Run
	// App, when not nil, is the code that the card was made for, and Options names it.
	App     http.RoundTripper
	Options evidence.Options
}

// Prove replays a card, and notes the proof in it if that speaks of the card alone.
// It takes out of the card a limitation that the replay shows was not met.
// A replay that cannot be had is a difference, not an error: it must not cost the capture.
func (p *Prover) Prove(ctx context.Context, claim Claim) card.Proof {
	c := claim.Card
	timed := *c
	if timed.Timeline = true; !c.Timeline {
		c.Realms = readings.WithoutTimers(c.Realms)
	}
	reasons := c.Support().Reasons
	if at := slices.IndexFunc(reasons, func(l card.Limitation) bool { return l.Blocks }); at >= 0 {
		return card.Proof{Difference: reasons[at].Detail}
	}
	replayed, err := p.replay(ctx, claim)
	if err != nil {
		return card.Proof{Difference: "the replay could not be made: " + err.Error()}
	}
	difference := FirstDifference(c, claim.Captured, replayed)
	if difference != "" && !c.Timeline && p.holdsOnTimeline(ctx, claim, &timed) {
		c.Realms, c.Timeline, difference = timed.Realms, true, ""
	}
	proof := card.Proof{Exact: difference == "", Difference: difference}
	if proof.Exact {
		c.Limitations = slices.DeleteFunc(c.Limitations, func(l card.Limitation) bool { return l.Code == lateTimers })
	}
	if claim.App == nil && c.Format > card.FirstFormat {
		c.Proof = &proof
	}
	return proof
}

// holdsOnTimeline reports whether the claim's card replays exactly as timed, which keeps to the times of its capture.
func (p *Prover) holdsOnTimeline(ctx context.Context, claim Claim, timed *card.Card) bool {
	if len(timed.Realms) == 0 || !injected.OnTimeline(timed, claim.Options) || claim.App != nil {
		return false
	}
	claim.Card = timed
	replayed, err := p.replay(ctx, claim)
	return err == nil && FirstDifference(timed, claim.Captured, replayed) == ""
}

func (p *Prover) replay(caller context.Context, claim Claim) (evidence.Run, error) {
	// The capture may have used up the caller's time, so only hanging up ends the replay.
	ctx, cancel := context.WithCancel(context.WithoutCancel(caller))
	defer cancel()
	defer context.AfterFunc(caller, func() {
		if errors.Is(context.Cause(caller), context.Canceled) {
			cancel()
		}
	})()
	select {
	case p.places <- struct{}{}:
		defer func() { <-p.places }()
	case <-ctx.Done():
		return evidence.Run{}, ctx.Err()
	}
	ctx, stop := p.life.WithDeadline(ctx, 0)
	defer stop()

	frames, err := card.NewTempBlobs()
	if err != nil {
		return evidence.Run{}, err
	}
	defer frames.Close()
	st, err := p.engine.Replay(ctx, stage.ReplayOptions{Card: claim.Card, Bodies: claim.Blobs, Blobs: frames, Run: claim.Options, App: claim.App})
	if err != nil {
		return evidence.Run{}, fault.WithCause(ctx, err)
	}
	defer st.Close()
	return play.Through(ctx, st)
}
