// Package questions answers questions about a replay: the values on a line, an element, the lines that ran, and where a text came from.
package questions

import (
	"context"
	"slices"

	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/internal/play"
	"github.com/reprobox/reprobox/appliance/internal/probe"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/reach"
)

// Desk takes questions. Like experiments they bypass the queue, and nothing of them is stored.
type Desk struct {
	life    *life.Life
	player  *play.Player
	cards   *cards.Library
	network *reach.Network
	planner *plan.Planner
	// slots bounds the questions that are being answered. Each has one browser at a time.
	slots chan struct{}
}

func New(workers int, life *life.Life, player *play.Player, cards *cards.Library, network *reach.Network, planner *plan.Planner) *Desk {
	return &Desk{life: life, player: player, cards: cards, network: network, planner: planner, slots: make(chan struct{}, max(1, workers))}
}

// Ask plays a card again with a probe, and returns what that saw.
func (d *Desk) Ask(ctx context.Context, q model.Question) (reply model.Reply, err error) {
	if err := check(q); err != nil {
		return reply, err
	}
	if err := d.life.Accepting(); err != nil {
		return reply, err
	}
	subject, err := d.open(ctx, model.OtherReplay{Card: q.Card, Options: q.Options, Tunnel: q.Tunnel})
	if err != nil {
		return reply, err
	}
	defer subject.close()
	var other opened
	if q.Against != nil {
		if other, err = d.open(ctx, *q.Against); err != nil {
			return reply, err
		}
		defer other.close()
	}
	select {
	case d.slots <- struct{}{}:
		defer func() { <-d.slots }()
	case <-ctx.Done():
		return reply, context.Cause(ctx)
	}
	reply, err = subject.Ask(ctx, q, other.Subject)
	return reply, subject.reach.Blame(err)
}

func check(q model.Question) error {
	const longest, fewestReplays = 4000, 3
	asked := slices.DeleteFunc([]string{q.Log, q.Element, q.Lines, q.Origin}, func(text string) bool { return text == "" })
	switch {
	case len(asked) != 1:
		return fault.Invalidf(model.CodeBadQuestion, "%d questions were asked; give exactly one of log, element, lines and origin", len(asked))
	case len(asked[0]) > longest:
		return fault.Invalidf(model.CodeBadQuestion, "the question has %d bytes; give at most %d", len(asked[0]), longest)
	case q.Against != nil && q.Lines == "":
		return fault.Invalidf(model.CodeBadQuestion, "against compares the lines of two replays; give it with lines, or leave it out")
	case q.Replays != 0 && (q.Origin == "" || q.Replays < fewestReplays || q.Replays > model.MaxOriginReplays):
		return fault.Invalidf(model.CodeBadQuestion, "replays goes with origin, and is from %d to %d", fewestReplays, model.MaxOriginReplays)
	}
	return nil
}

// opened is a subject, with what it holds.
type opened struct {
	*probe.Subject
	reach *reach.Reach
	close func()
}

func (d *Desk) open(ctx context.Context, replay model.OtherReplay) (opened, error) {
	if !probe.Sealed(replay.Options) {
		return opened{}, fault.Invalidf(model.CodeBadOptions, "a question is asked only of a sealed replay; leave out live, and routes to servers")
	}
	c, err := d.cards.Open(ctx, replay.Card)
	if err != nil {
		return opened{}, err
	}
	var r *reach.Reach
	if err = d.planner.CheckReplay(ctx, c, model.RunRequest{Options: replay.Options, Tunnel: replay.Tunnel}); err == nil {
		r, err = d.network.For(replay.Tunnel, replay.Options, nil)
	}
	if err != nil {
		_ = c.Close()
		return opened{}, err
	}
	return opened{d.player.Subject(c, model.RunRequest{Options: replay.Options}, r), r, func() { r.Close(); _ = c.Close() }}, nil
}
