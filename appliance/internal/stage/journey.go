package stage

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/replay"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// actQuietMS is how long Act waits for the answers that its step asked for.
const actQuietMS = 2000

// Play runs the journey's next steps through step until, or all for -1. It ends
// early at a step that stops, and with ErrManual at a manual one.
func (s *Stage) Play(ctx context.Context, until int, onStep func(n int, step evidence.Step)) error {
	return s.do(ctx, func(ctx context.Context) error {
		p := &s.progress
		if until < 0 || until > len(p.journey) {
			until = len(p.journey)
		}
		s.screen.playingTo = until
		defer func() { s.screen.playingTo = 0 }()
		for len(p.steps) < until && !p.stopped {
			n := len(p.steps) + 1
			if p.journey[n-1].Action == card.Manual {
				if err := s.world.CatchUp(ctx, n); err != nil {
					return err
				}
				return ErrManual
			}
			result, err := s.runStep(ctx, n, p.journey[n-1], true)
			if err != nil {
				return err
			}
			p.steps, p.stopped = append(p.steps, result), result.Status == card.StepStopped
			if onStep != nil {
				onStep(n, result)
			}
		}
		return s.closingFrame(ctx)
	})
}

// closingFrame shows where a journey ended, unless one of its own frames does.
func (s *Stage) closingFrame(ctx context.Context) error {
	p := &s.progress
	if p.finished || (!p.stopped && len(p.steps) < len(p.journey)) {
		return nil
	}
	p.finished = true
	name := "stopped"
	if !p.stopped {
		name = "final"
		if slices.ContainsFunc(p.journey[LastActing(p.journey):], func(step card.Step) bool { return step.Action == card.Capture }) {
			return nil
		}
	}
	if len(s.browser.OpenTabs()) == 0 {
		return nil
	}
	return s.takeFrame(ctx, len(p.steps), card.Step{Name: name}, s.shownTab())
}

// LastActing is the number of the last step that acts, or 0.
func LastActing(journey []card.Step) int {
	for i, step := range slices.Backward(journey) {
		if !step.Action.Watches() {
			return i + 1
		}
	}
	return 0
}

// Resume passes the manual step at which the journey waits.
func (s *Stage) Resume(ctx context.Context) error {
	return s.do(ctx, func(context.Context) error {
		p := &s.progress
		if !p.atManual() {
			return &Error{CodeBadOptions, "the stage is not waiting at a manual step, so there is nothing to resume"}
		}
		n := len(p.steps) + 1
		s.world.BeginStep(n)
		now := s.world.Now().MS
		p.steps = append(p.steps, evidence.Step{
			Action: card.Manual, Name: p.journey[n-1].Name, Status: card.StepOK, StartMS: now, EndMS: now, URL: s.shownTab().Place().URL,
		})
		return nil
	})
}

func (p *progress) atManual() bool {
	return !p.stopped && len(p.steps) < len(p.journey) && p.journey[len(p.steps)].Action == card.Manual
}

// Position tells how many of the journey's steps are behind the stage.
func (s *Stage) Position() (done, total int) {
	_ = s.inTurn(context.Background(), func(context.Context) error {
		done, total = len(s.progress.steps), len(s.progress.journey)
		return nil
	})
	return done, total
}

// Acted is how one step went, and what was new after it.
type Acted struct {
	Step    evidence.Step
	Check   *evidence.Check
	Console []card.ConsoleEntry
	Misses  []evidence.Miss
}

// Act runs one more step. In a capture it joins the journey unless it stopped.
func (s *Stage) Act(ctx context.Context, step card.Step) (Acted, error) {
	var acted Acted
	err := s.do(ctx, func(ctx context.Context) error {
		p := &s.progress
		var before, after evidence.Run
		s.world.Traffic(&before)
		checks, logged := len(p.checks), len(s.journal.consoleEntries())
		n := len(p.journey) + len(p.extra) + 1
		if s.capture != nil {
			n = len(p.steps) + 1
			// Until the step is known to have run, it stands where redaction will look for it.
			p.journey = slices.Insert(p.journey, n-1, step)
		}
		result, err := s.runStep(ctx, n, step, false)
		if err != nil {
			return err
		}
		switch {
		case s.capture == nil:
			p.extra = append(p.extra, result)
		case result.Status == card.StepStopped:
			p.journey = slices.Delete(p.journey, n-1, n)
			s.world.BeginStep(n - 1)
		default:
			p.steps = append(p.steps, result)
		}
		s.world.Traffic(&after)
		console := s.console(ctx)
		acted = Acted{Step: result, Console: console[min(logged, len(console)):], Misses: newMisses(before.Misses, after.Misses)}
		if len(p.checks) > checks {
			acted.Check = new(p.checks[checks])
		}
		return nil
	})
	return acted, err
}

func newMisses(before, after []evidence.Miss) []evidence.Miss {
	return slices.DeleteFunc(after, func(miss evidence.Miss) bool {
		return slices.ContainsFunc(before, func(old evidence.Miss) bool {
			return old.Step == miss.Step && old.Method == miss.Method && old.URL == miss.URL
		})
	})
}

// AddFile makes a file known to the upload steps that follow.
func (s *Stage) AddFile(name string, blob card.Blob) {
	_ = s.inTurn(context.Background(), func(context.Context) error {
		if s.card.Files == nil {
			s.card.Files = map[string]card.Blob{}
		}
		s.card.Files[name] = blob
		return nil
	})
}

// attempt is one step being run.
type attempt struct {
	card.Step
	n         int
	timeoutMS float64
	result    evidence.Step
	begun     bool
}

// stop is why a step cannot run. It is a fact about the page, and ends the journey.
type stop string

func (s stop) Error() string { return string(s) }

// begin marks the moment from which what happens belongs to the step.
func (s *Stage) begin(a *attempt) {
	if a.begun {
		return
	}
	a.begun = true
	s.world.BeginStep(a.n)
	a.result.StartMS = s.world.Now().MS
	if !a.Action.Watches() {
		s.journal.expectDialog(a.Dialog)
	}
}

// timeoutMS is how long step n may wait. Every answer in a replay waits for a
// tick, so a step that only just made it in the capture is given that much more.
func (s *Stage) timeoutMS(n int, step card.Step) float64 {
	const roundingMS = 1000
	limit := float64(cmp.Or(step.TimeoutMS, card.DefaultTimeoutMS))
	if n <= len(s.card.Outcomes) && step.Action.Watches() {
		if outcome := s.card.Outcomes[n-1]; outcome.Status == card.StepOK {
			took := outcome.EndMS - outcome.StartMS
			return max(limit, took+min(took, roundingMS))
		}
	}
	return limit
}

func (s *Stage) runStep(ctx context.Context, n int, step card.Step, ofJourney bool) (evidence.Step, error) {
	a := &attempt{Step: step, n: n, timeoutMS: s.timeoutMS(n, step), result: evidence.Step{Action: step.Action, Name: step.Name, Status: card.StepOK}}
	err := s.playStep(ctx, a, ofJourney)
	var stopped stop
	var problem *page.ProblemError
	if errors.As(err, &stopped) || errors.As(err, &problem) || errors.Is(err, replay.ErrNoTab) {
		s.begin(a)
		a.result.Status, a.result.Error, err = card.StepStopped, step.String()+": "+err.Error(), nil
		if s.card.MCP != nil && a.result.Picture == "" {
			err = s.keepWidget(ctx, a)
		}
	}
	a.result.EndMS, a.result.URL = s.world.Now().MS, s.shownTab().Place().URL
	return a.result, err
}

func (s *Stage) playStep(ctx context.Context, a *attempt, ofJourney bool) error {
	if a.PauseMS > 0 {
		if err := s.wait(ctx, float64(a.PauseMS)); err != nil {
			return err
		}
	}
	if ofJourney {
		if err := s.world.CatchUp(ctx, a.n); err != nil {
			return err
		}
	}
	framesBefore := len(s.progress.frames)
	// Input that makes the page leave or close is input that worked.
	if err := s.perform(ctx, a); err != nil && !errors.Is(err, browser.ErrGone) {
		return err
	}
	if s.card.MCP != nil {
		return s.settleWidgetStep(ctx, a)
	}
	if frames := s.progress.frames; a.Action == card.Capture && !a.FullPage && len(frames) > framesBefore {
		// Its frame was the tick that ends a step.
		return s.trace(ctx, &a.result, frames[framesBefore].SHA256)
	}
	if !ofJourney && !a.Action.Watches() {
		if err := s.world.Settle(ctx); err != nil {
			return err
		}
		if err := s.world.Quiet(ctx, actQuietMS); err != nil {
			return err
		}
	}
	return s.settleStep(ctx, &a.result)
}

// settleStep ends a step one tick after the page has come to rest. A trace takes
// its picture from that tick, so it takes no page time.
func (s *Stage) settleStep(ctx context.Context, result *evidence.Step) error {
	if err := s.world.Settle(ctx); err != nil {
		return err
	}
	if err := s.awaitLoads(ctx); err != nil {
		return err
	}
	if !s.traces() || result == nil {
		_, err := s.world.Tick(ctx, nil, nil)
		return err
	}
	picture, err := s.world.Tick(ctx, s.shownTab(), &browser.Encoding{})
	if err != nil {
		return err
	}
	hash, err := s.keep(picture)
	if err != nil {
		return err
	}
	return s.trace(ctx, result, hash)
}

func (s *Stage) traces() bool { return s.options.Trace || s.card.MCP != nil }

// trace gives a step its picture and a snapshot of the DOM, if the stage keeps those.
func (s *Stage) trace(ctx context.Context, result *evidence.Step, picture string) error {
	if !s.traces() {
		return nil
	}
	result.Picture = picture
	doc, err := s.shownDocument(ctx)
	var snapshot string
	if err == nil {
		snapshot, err = page.Snapshot(ctx, doc)
	}
	if err != nil && !errors.Is(err, browser.ErrGone) {
		return err
	}
	result.Snapshot, err = s.keep([]byte(snapshot))
	return err
}

// keep stores evidence and returns its hash, which is empty for no bytes.
func (s *Stage) keep(data []byte) (string, error) {
	blob, err := card.PutBytes(s.blobs, data)
	if blob == nil {
		return "", err
	}
	return blob.SHA256, nil
}

// shownTab is the tab that a person would be looking at.
func (s *Stage) shownTab() *browser.Tab {
	if open := s.browser.OpenTabs(); s.active.Closed() && len(open) > 0 {
		s.active = open[len(open)-1]
	}
	return s.active
}
