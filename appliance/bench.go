package appliance

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/internal/symptom"
	"github.com/reprobox/reprobox/appliance/model"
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

// bench replays one card and its changed copies, none of which need be stored.
type bench struct {
	*Appliance
	experiment string
	opened     *cardstore.OpenedCard
	// bodies has the card's blobs, and takes those of its copies.
	bodies  card.BlobStore
	options evidence.Options
	reach   *reach
}

// openBench refuses at once all that can be known to be wrong without a browser.
func (a *Appliance) openBench(ctx context.Context, cardID string, options evidence.Options, tunnel string) (*bench, error) {
	if err := a.accepting(); err != nil {
		return nil, err
	}
	if options.Live || options.State {
		return nil, invalid(model.CodeBadOptions, "this replays the whole journey, sealed; leave out live and state")
	}
	// The card stays open after the request that named it has been answered.
	opened, err := a.openCard(context.WithoutCancel(ctx), cardID)
	if err != nil {
		return nil, err
	}
	b := &bench{Appliance: a, experiment: newID(), opened: opened, options: options, bodies: card.Layered{Top: &card.MemoryBlobs{}, Base: opened}}
	if err = a.checkReplay(ctx, opened, model.RunRequest{Options: options, Tunnel: tunnel}); err == nil {
		b.reach, err = a.reachFor(tunnel, options, nil)
	}
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	a.lab.makeSlots.Do(func() { a.lab.slots = make(chan struct{}, a.config.Workers) })
	return b, nil
}

func (b *bench) close() {
	b.reach.close()
	_ = b.opened.Close()
}

// setup is one replay on a bench.
type setup struct {
	card    *card.Card
	options evidence.Options
	// watch looks at the page after each step, and again once it has come to rest.
	watch bool
	// frames takes the pictures; without it they are thrown away.
	frames card.BlobStore
}

// with is the bench's card under further overlays, watched, with its pictures kept.
func (b *bench) with(ctx context.Context, overlays []evidence.Overlay) setup {
	options := b.options
	options.Overlays = slices.Concat(options.Overlays, overlays)
	return setup{card: b.opened.Card, options: options, watch: true, frames: b.store.Blobs(ctx)}
}

// try replays once a worker is free. A page that hangs is a result, not an error.
func (b *bench) try(ctx context.Context, s setup) (t symptom.Trial, err error) {
	select {
	case b.lab.slots <- struct{}{}:
		defer func() { <-b.lab.slots }()
	case <-ctx.Done():
		return t, context.Cause(ctx)
	}
	start := time.Now()
	err = b.guarded(func() error { return b.play(ctx, s, &t) })
	if err != nil && Explain(err).Code == stage.CodePageHung {
		t.Run, t.Hung, err = broken(t.Run, err), true, nil
	}
	t.Run = whole(t.Run)
	t.Run.ID, t.Run.Experiment, t.Run.Options = newID(), b.experiment, s.options
	t.Run.Card, t.Run.Lineage, t.Run.Name = b.opened.Summary.ID, s.card.Lineage, b.opened.Summary.Name
	t.Run.CreatedAt, t.Run.WallMS = start.UTC(), time.Since(start).Milliseconds()
	return t, b.reach.blame(err)
}

// tryAll replays side by side.
func (b *bench) tryAll(ctx context.Context, setups ...setup) ([]symptom.Trial, error) {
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

func (b *bench) play(ctx context.Context, s setup, t *symptom.Trial) error {
	ctx, stop := b.bounded(ctx, b.reach, 0)
	defer stop()
	options := stage.ReplayOptions{Card: s.card, Bodies: b.bodies, Blobs: s.frames, Run: s.options, Dial: b.reach.dial}
	if s.frames == nil {
		options.Blobs = &card.MemoryBlobs{}
	}
	if s.options.App != "" {
		options.App = b.reach.app
	}
	st, err := b.engine.Replay(ctx, options)
	if err != nil {
		return withCause(ctx, err)
	}
	defer st.Close()
	if s.watch {
		err = watchJourney(ctx, st, s, t)
	}
	var playErr error
	t.Run, playErr = playThrough(ctx, st)
	withoutExtraSteps(&t.Run, len(s.card.Journey))
	if err != nil {
		return withCause(ctx, err)
	}
	return playErr
}

func watchJourney(ctx context.Context, st *stage.Stage, s setup, t *symptom.Trial) error {
	done := 0
	for until := 0; until <= len(s.card.Journey); until++ {
		if err := st.Play(ctx, until, nil); err != nil && !errors.Is(err, stage.ErrManual) {
			return err
		}
		if done, _ = st.Position(); done < until {
			break
		}
		if err := look(ctx, st, done, t); err != nil {
			return err
		}
	}
	// An answer that was held may come after the last check has passed.
	rest := []card.Step{{Action: card.Wait, MS: restMS(s.options.Overlays)}}
	if rest[0].MS > lingerMS {
		rest = append(rest, card.Step{Action: card.Capture, Name: "at rest"})
	}
	for _, step := range rest {
		if _, err := st.Act(ctx, step); err != nil {
			return err
		}
	}
	return look(ctx, st, done, t)
}

// restMS is how long a page may take to come to rest after its last step.
func restMS(overlays []evidence.Overlay) int {
	heldMS := 0
	for _, overlay := range overlays {
		heldMS = max(heldMS, overlay.DelayMS)
	}
	return heldMS + lingerMS
}

// look measures the page only when its outline has changed, which spares most steps.
func look(ctx context.Context, st *stage.Stage, step int, t *symptom.Trial) error {
	seen, err := st.Observe(ctx, page.OutlineOptions{MaxNodes: sightNodes, MaxText: 2000})
	if err != nil {
		return err
	}
	sight, last := symptom.Sight{Step: step, URL: seen.URL, Nodes: seen.Nodes}, t.Last()
	if len(t.Sights) > 0 && last.URL == sight.URL && last.Step != step && slices.Equal(last.Lines(), sight.Lines()) {
		sight.Measurements = last.Measurements
	} else if sight.Measurements, err = st.Measure(ctx); err != nil && is[*stage.Error](err) {
		return err // Any other error is a page that left meanwhile.
	}
	t.Sights = append(t.Sights, sight)
	return nil
}

// withoutExtraSteps counts the wait after a journey to its last step.
func withoutExtraSteps(run *evidence.Run, steps int) {
	run.Steps = run.Steps[:min(len(run.Steps), steps)]
	for i := range run.Frames {
		run.Frames[i].Step = min(run.Frames[i].Step, steps)
	}
	for i := range run.Console {
		run.Console[i].Step = min(run.Console[i].Step, steps)
	}
	for i := range run.Requests {
		run.Requests[i].Step = min(run.Requests[i].Step, steps)
	}
	for i := range run.Misses {
		run.Misses[i].Step = min(run.Misses[i].Step, steps)
	}
}

// hungUnchanged is the error of a card that hangs before anything was changed.
func hungUnchanged(trials []symptom.Trial) error {
	if i := slices.IndexFunc(trials, func(t symptom.Trial) bool { return t.Hung }); i >= 0 {
		return failure(Broken, stage.CodePageHung, "the card cannot be replayed as it is: %s", trials[i].Run.Reason)
	}
	return nil
}

func unstable(what string) error {
	return invalid(model.CodeUnstableCard,
		"the card is unstable, so nothing can be judged against it: two plain replays differ in %s; find the cause with `reprobox run CARD --repeat 10`", what)
}

// writeWithRun stores a copy of the card, with the picture and the console of a replay of it, and that replay.
func (b *bench) writeWithRun(ctx context.Context, c *card.Card, options evidence.Options) (model.CardSummary, evidence.Run, error) {
	t, err := b.try(ctx, setup{card: c, options: options, frames: b.store.Blobs(ctx)})
	if err != nil {
		return model.CardSummary{}, t.Run, err
	}
	run := t.Run
	c.Console, c.Picture = run.Console, nil
	if len(run.Frames) > 0 {
		picture, err := b.Blob(ctx, run.Frames[len(run.Frames)-1].SHA256)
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
	return summaryOf(summary), run, b.store.FinishRun(ctx, run)
}
