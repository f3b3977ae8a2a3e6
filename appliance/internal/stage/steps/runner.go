package steps

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/replay"
	"github.com/reprobox/reprobox/appliance/internal/stage/journal"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// ErrManual means that the journey has come to a manual step and waits for Resume.
var ErrManual = errors.New("the journey waits at a manual step")

// Options set up a Runner.
type Options struct {
	Tabs    *tabs.Set
	Journal *journal.Journal
	// Card is the one being replayed, or the draft of the one being captured.
	Card *card.Card
	// Blobs takes frames and snapshots, and Files holds what upload steps send.
	Blobs card.BlobStore
	Files card.Blobs
	// Renderer is the fingerprint of what draws the frames.
	Renderer string
	// Trace keeps a picture and a snapshot of each step.
	Trace bool
}

// Runner runs steps and keeps what they find. It belongs to whoever has the stage's turn.
type Runner struct {
	Options
	Progress
	subject subject
	watch   watch
	// openedMS is the page time at which the journey could begin.
	openedMS float64
	// playingTo is the step at which Play will rest.
	playingTo int
	finished  bool
}

// New returns a runner at the start of the card's journey.
func New(options Options) *Runner {
	r := &Runner{Options: options, Progress: Progress{Journey: options.Card.Journey}}
	r.subject = webPage{r}
	r.watch = watch{reader: reader{r.Tabs, r.Journal}, card: r.Card, progress: &r.Progress, firstFormat: r.Card.Format == card.FirstFormat}
	r.Tabs.Passed = r.watch.look
	return r
}

// Play runs the journey's next steps through step until, or all for -1. It ends
// early at a step that stops, and with ErrManual at a manual one.
func (r *Runner) Play(ctx context.Context, until int, onStep func(n int, step evidence.Step)) error {
	if until < 0 || until > len(r.Journey) {
		until = len(r.Journey)
	}
	if len(r.Steps) == 0 {
		r.openedMS = r.Tabs.DrawnMS
	}
	r.playingTo = until
	defer func() { r.playingTo = 0 }()
	for len(r.Steps) < until && !r.Stopped {
		n := len(r.Steps) + 1
		if r.AtManual() {
			return cmp.Or(r.watch.catchUp(ctx, n), r.watch.beforeActing(ctx, n), ErrManual)
		}
		result, err := r.Run(ctx, n, r.Journey[n-1], true)
		if err != nil {
			return err
		}
		r.Steps, r.Stopped = append(r.Steps, result), result.Status == card.StepStopped
		if onStep != nil {
			onStep(n, result)
		}
	}
	return r.closingFrame(ctx)
}

// MayRest reports whether the step under way could be the last for a while.
func (r *Runner) MayRest() bool {
	n := len(r.Steps) + 1
	return n >= r.playingTo || r.Journey[n].Action == card.Manual
}

// closingFrame shows where a journey ended, unless one of its own frames does.
func (r *Runner) closingFrame(ctx context.Context) error {
	if r.finished || (!r.Stopped && len(r.Steps) < len(r.Journey)) {
		return nil
	}
	r.finished = true
	name := "stopped"
	if !r.Stopped {
		name = "final"
		// It shows what the checks were judged on.
		if p := everything; !r.watch.firstFormat {
			p.tallies = false
			if err := r.watch.await(ctx, p); err != nil {
				return err
			}
		}
		if slices.ContainsFunc(r.Journey[LastActing(r.Journey):], func(step card.Step) bool { return step.Action == card.Capture }) {
			return nil
		}
	}
	if len(r.Tabs.Browser.OpenTabs()) == 0 {
		return nil
	}
	return r.takeFrame(ctx, len(r.Steps), card.Step{Name: name}, r.Tabs.Shown())
}

// Resume passes the manual step at which the journey waits.
func (r *Runner) Resume() {
	n := len(r.Steps) + 1
	r.Tabs.World.BeginStep(n)
	now := r.Tabs.World.Now().MS
	r.Steps = append(r.Steps, evidence.Step{
		Action: card.Manual, Name: r.Journey[n-1].Name, Status: card.StepOK, StartMS: now, EndMS: now, URL: r.Tabs.Shown().Place().URL,
	})
}

// Run runs a step as number n. One that is not ofJourney also waits for the answers that it asks for.
func (r *Runner) Run(ctx context.Context, n int, step card.Step, ofJourney bool) (evidence.Step, error) {
	a := &attempt{
		Step: step, runner: r, tabs: r.Tabs, n: n, timeoutMS: r.timeoutMS(n, step), ofJourney: ofJourney,
		result: evidence.Step{Action: step.Action, Name: step.Name, Status: card.StepOK},
	}
	err := a.play(ctx)
	var stopped tabs.Stop
	var problem *page.ProblemError
	if errors.As(err, &stopped) || errors.As(err, &problem) || errors.Is(err, replay.ErrNoTab) {
		a.begin()
		a.result.Status, a.result.Error = card.StepStopped, step.String()+": "+err.Error()
		err = r.subject.stopped(ctx, a)
	}
	a.result.EndMS, a.result.URL = r.Tabs.World.Now().MS, r.Tabs.Shown().Place().URL
	if !step.Action.Watches() {
		r.watch.acted = span{a.result.StartMS, a.result.EndMS}
	} else if a.check != nil && a.result.Status == card.StepOK {
		a.result.Status = statusOf(r.Checks[*a.check])
	}
	return a.result, err
}

// Perform does what a step says, at once, and keeps no record of it.
func (r *Runner) Perform(ctx context.Context, step card.Step) error {
	a := attempt{Step: step, runner: r, tabs: r.Tabs, begun: true}
	if err := a.perform(ctx); err != nil {
		return err
	}
	return r.Tabs.World.Settle(ctx)
}

// AddFile makes a file known to the upload steps that follow.
func (r *Runner) AddFile(name string, blob card.Blob) {
	if r.Card.Files == nil {
		r.Card.Files = map[string]card.Blob{}
	}
	r.Card.Files[name] = blob
}

// timeoutMS is how long step n may wait. Every answer in a replay waits for a
// tick, so a step that only just made it in the capture is given that much more.
func (r *Runner) timeoutMS(n int, step card.Step) float64 {
	const roundingMS = 1000
	limit := float64(cmp.Or(step.TimeoutMS, card.DefaultTimeoutMS))
	if n <= len(r.Card.Outcomes) && step.Action.Watches() {
		if outcome := r.Card.Outcomes[n-1]; outcome.Status == card.StepOK {
			took := outcome.EndMS - outcome.StartMS
			return max(limit, took+min(took, roundingMS))
		}
	}
	return limit
}
