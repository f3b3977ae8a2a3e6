package experiments

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/internal/play"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/internal/symptom"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/reach"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	// lingerMS is how long a watched page gets after its last step, besides any delay.
	lingerMS = 500
	// sightNodes is enough for a list of many items and what follows it.
	sightNodes = 3000
)

// rig replays one card and its changed copies, none of which need be stored.
type rig struct {
	*Lab
	experiment string
	opened     *cardstore.OpenedCard
	// bodies has the card's blobs, and takes those of its copies.
	bodies  card.BlobStore
	options evidence.Options
	reach   *reach.Reach
}

// openRig refuses at once all that can be known to be wrong without a browser.
func (l *Lab) openRig(ctx context.Context, cardID string, options evidence.Options, tunnel string) (*rig, error) {
	if err := l.life.Accepting(); err != nil {
		return nil, err
	}
	if options.Live || options.State {
		return nil, fault.Invalidf(model.CodeBadOptions, "this replays the whole journey, sealed; leave out live and state")
	}
	// The card stays open after the request that named it has been answered.
	opened, err := l.cards.Open(context.WithoutCancel(ctx), cardID)
	if err != nil {
		return nil, err
	}
	b := &rig{Lab: l, experiment: ids.New(), opened: opened, options: options, bodies: card.Layered{Top: &card.MemoryBlobs{}, Base: opened}}
	if err = l.planner.CheckReplay(ctx, opened, model.RunRequest{Options: options, Tunnel: tunnel}); err == nil {
		b.reach, err = l.network.For(tunnel, options, nil)
	}
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return b, nil
}

func (b *rig) close() {
	b.reach.Close()
	_ = b.opened.Close()
}

// setup is one replay on a rig.
type setup struct {
	card    *card.Card
	options evidence.Options
	// watch looks at the page after each step, and again once it has come to rest.
	watch bool
	// frames takes the pictures; without it they are thrown away.
	frames card.BlobStore
}

// with is the rig's card under further overlays, watched, with its pictures kept.
func (b *rig) with(ctx context.Context, overlays []evidence.Overlay) setup {
	options := b.options
	options.Overlays = slices.Concat(options.Overlays, overlays)
	return setup{card: b.opened.Card, options: options, watch: true, frames: b.store.Blobs(ctx)}
}

// try replays once a worker is free. A page that hangs is a result, not an error.
func (b *rig) try(ctx context.Context, s setup) (t symptom.Trial, err error) {
	select {
	case b.slots <- struct{}{}:
		defer func() { <-b.slots }()
	case <-ctx.Done():
		return t, context.Cause(ctx)
	}
	start := time.Now()
	err = b.life.Guarded(func() error { return b.play(ctx, s, &t) })
	if err != nil && fault.Explain(err).Code == stage.CodePageHung {
		t.Run, t.Hung, err = runs.Broken(t.Run, err), true, nil
	}
	t.Run = runs.Whole(t.Run)
	t.Run.ID, t.Run.Experiment, t.Run.Options = ids.New(), b.experiment, s.options
	t.Run.Card, t.Run.Lineage, t.Run.Name = b.opened.Summary.ID, s.card.Lineage, b.opened.Summary.Name
	t.Run.CreatedAt, t.Run.WallMS = start.UTC(), time.Since(start).Milliseconds()
	return t, b.reach.Blame(err)
}

// tryAll replays side by side.
func (b *rig) tryAll(ctx context.Context, setups ...setup) ([]symptom.Trial, error) {
	trials := make([]symptom.Trial, len(setups))
	group, ctx := errgroup.WithContext(ctx)
	for i, s := range setups {
		group.Go(func() (err error) {
			trials[i], err = b.try(ctx, s)
			return err
		})
	}
	return trials, group.Wait()
}

func (b *rig) play(ctx context.Context, s setup, t *symptom.Trial) error {
	options := stage.ReplayOptions{Card: s.card, Bodies: b.bodies, Blobs: s.frames, Run: s.options, Dial: b.reach.Dial}
	if s.frames == nil {
		options.Blobs = &card.MemoryBlobs{}
	}
	if s.options.App != "" {
		options.App = b.reach.App
	}
	if err := b.planner.WithServer(ctx, &options, b.reach, model.Backend{}, false); err != nil {
		return err
	}
	ctx, stop := b.reach.Bounded(ctx, 0)
	defer stop()
	st, err := b.engine.Replay(ctx, options)
	if err != nil {
		return fault.WithCause(ctx, err)
	}
	defer st.Close()
	if s.watch {
		err = watchJourney(ctx, st, s, t)
	}
	var playErr error
	t.Run, playErr = play.Through(ctx, st)
	withoutExtraSteps(&t.Run, len(s.card.Journey))
	if err != nil {
		return fault.WithCause(ctx, err)
	}
	return playErr
}

// hungUnchanged is the error of a card that hangs before anything was changed.
func hungUnchanged(trials []symptom.Trial) error {
	if i := slices.IndexFunc(trials, func(t symptom.Trial) bool { return t.Hung }); i >= 0 {
		return fault.New(fault.Broken, stage.CodePageHung, "the card cannot be replayed as it is: %s", trials[i].Run.Reason)
	}
	return nil
}

func unstable(what string) error {
	return fault.Invalidf(model.CodeUnstableCard,
		"the card is unstable, so the effect of a change cannot be told: two replays with nothing changed differ in %s; find the cause with `reprobox run CARD --repeat 10`", what)
}

// writeWithRun stores a copy of the card, with the picture and the console of a replay of it, and that replay.
func (b *rig) writeWithRun(ctx context.Context, c *card.Card, options evidence.Options) (model.CardSummary, evidence.Run, error) {
	t, err := b.try(ctx, setup{card: c, options: options, frames: b.store.Blobs(ctx)})
	if err != nil {
		return model.CardSummary{}, t.Run, err
	}
	run := t.Run
	c.Console, c.Picture = run.Console, nil
	if len(run.Frames) > 0 {
		picture, err := b.runs.Blob(ctx, run.Frames[len(run.Frames)-1].SHA256)
		if err != nil {
			return model.CardSummary{}, run, err
		}
		defer picture.Close()
		blob, err := b.bodies.Put(picture)
		if err != nil {
			return model.CardSummary{}, run, err
		}
		c.Picture = &blob
	}
	// The times stay those of the capture, because the exchanges go by them.
	for i, captured := range c.Outcomes[:min(len(run.Steps), len(c.Outcomes))] {
		c.Outcomes[i] = run.Outcome(i)
		c.Outcomes[i].StartMS, c.Outcomes[i].EndMS = captured.StartMS, captured.EndMS
	}
	summary, _, err := b.store.WriteCard(ctx, c, b.bodies)
	if err != nil {
		return model.CardSummary{}, run, err
	}
	run.Card, run.Name, run.Experiment = summary.ID, summary.Name, ""
	return cards.SummaryOf(summary), run, b.store.FinishRun(ctx, run)
}

// ReplayUnlisted replays a card once, and stores no run.
func (l *Lab) ReplayUnlisted(ctx context.Context, cardID string, req model.ValidateRequest) (*evidence.Run, error) {
	b, err := l.openRig(ctx, cardID, req.Options, req.Tunnel)
	if err != nil {
		return nil, err
	}
	defer b.close()
	trials, err := b.tryAll(ctx, setup{card: b.opened.Card, options: req.Options})
	return &trials[0].Run, cmp.Or(err, hungUnchanged(trials))
}
