package steps

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	// ClosingMS is the stretch of page time in which a late request or error still counts.
	ClosingMS = 1500
	// fadeInMS is how long a transparent element must stay so, to count as absent.
	fadeInMS = 500
)

// watch keeps an eye on the checks that have held, until the page is at rest or the next step acts.
// It takes no page time of its own accord, and changes a check's verdict as the page changes.
type watch struct {
	reader
	card     *card.Card
	progress *Progress
	// firstFormat cards were made when a check ended at the first moment at which it held.
	firstFormat bool
	acted       span
	standing    []*standing
	late        lateWatch
}

// standing is a check that has held.
type standing struct {
	step card.Step
	// index is its place among the run's checks.
	index int
	// heldMS is when it first held, and lookedMS when it was last read, with the result last.
	heldMS, lookedMS float64
	last             page.Reading
	// passing is set for a state, such as a spinner's, that the journey expects to end.
	passing bool
	// unseen is set while it holds only for what nobody can see, and overtaken once a step has acted since.
	unseen, overtaken bool
	// misses counts the run's misses when it held.
	misses int
}

// patience says what a wait for the checks is for.
type patience struct {
	// answerMS is how long after its request an answer is still waited for; at least a check's own timeout if long is set.
	answerMS float64
	long     bool
	tallies  bool
	untilMS  float64
}

var everything = patience{answerMS: card.DefaultTimeoutMS, long: true, tallies: true, untilMS: math.Inf(1)}

// takes reports whether step n is judged at rest. A check that passed in the capture of
// a first-format card may be about a passing state, and nothing in that card would say so.
func (w *watch) takes(n int, step card.Step) bool {
	return !step.Transient && (!w.firstFormat || n > len(w.card.Outcomes) || w.card.Outcomes[n-1].Status != card.StepOK)
}

func (w *watch) add(ctx context.Context, index int, step card.Step, startMS float64, reading page.Reading, following []card.Step) error {
	now, traffic := w.tabs.World.Now().MS, w.traffic()
	s := &standing{step: step, index: index, heldMS: now, lookedMS: now, last: reading, passing: w.firstFormat, misses: len(traffic.Misses)}
	s.unseen = w.firstFormat && !reading.AsSeen(step).Holds
	if !s.unseen && slices.ContainsFunc(following, func(later card.Step) bool { return supersedes(later, step) }) {
		return nil
	}
	w.standing = append(w.standing, s)
	w.addLate(s, startMS, traffic.Requests)
	if s.passing || isTally(step) || len(awaitedAnswers(traffic.Requests, w.acted, now)) == 0 {
		return nil
	}
	for _, later := range following {
		if later.Named() || later.URL != "" {
			reading, err := w.read(ctx, later)
			if err != nil && !tabs.IsPassing(err) {
				return err
			}
			s.passing = s.passing || !reading.Holds
		}
	}
	return nil
}

// restsAt is the page time from which nothing that is under way can change a check's verdict.
func (s *standing) restsAt(awaited []evidence.Request, p patience) float64 {
	timeoutMS := float64(cmp.Or(s.step.TimeoutMS, card.DefaultTimeoutMS))
	if s.unseen {
		return s.heldMS + timeoutMS
	}
	if p.long {
		p.answerMS = max(p.answerMS, timeoutMS)
	}
	at := s.heldMS + effectMS
	switch {
	case isTally(s.step):
		at = s.heldMS + ClosingMS
	case s.step.State == "absent" && s.last.Unseen != "":
		at = s.heldMS + fadeInMS
	}
	for _, request := range awaited {
		if request.EndMS == nil {
			at = max(at, request.StartMS+p.answerMS)
		} else {
			at = max(at, *request.EndMS+effectMS)
		}
	}
	// A chain of requests may never end.
	return min(at, s.heldMS+2*max(timeoutMS, card.DefaultTimeoutMS))
}

// look reads the checks again, after page time has passed.
func (w *watch) look(ctx context.Context) error {
	if err := w.lookLate(ctx); err != nil {
		return err
	}
	if len(w.standing) == 0 {
		return nil
	}
	now, traffic := w.tabs.World.Now().MS, w.traffic()
	var kept []*standing
	for _, s := range w.standing {
		awaited := awaitedAnswers(traffic.Requests, w.acted, s.heldMS)
		restMS := s.restsAt(awaited, everything)
		var err error
		switch {
		case s.unseen:
			restMS, err = w.lookForSight(ctx, s, now, restMS)
		case isTally(s.step):
			w.progress.Judge(s.index, w.tally(s, traffic, restMS))
		case len(awaited) > 0 || s.last.Unseen != "":
			err = w.lookAtPage(ctx, s, now, awaited)
		}
		if err != nil {
			return err
		}
		if s.lookedMS = now; now < restMS {
			kept = append(kept, s)
		}
	}
	w.standing = kept
	return nil
}

func (w *watch) tally(s *standing, traffic evidence.Run, untilMS float64) page.Reading {
	if s.step.NoPageErrors {
		// A first-format capture ended early, so an error may come of a request that it had no time for.
		if w.firstFormat && len(traffic.Misses) > s.misses {
			return s.last
		}
		s.last = w.pageErrors(untilMS)
		return s.last
	}
	var counted []evidence.Request
	for i, request := range traffic.Requests {
		// A count of polls is a count so far.
		goesOn := request.StartMS > s.heldMS && request.Method == http.MethodGet &&
			(w.firstFormat || *s.step.Count > 1 && isPoll(request, traffic.Requests[:i], w.acted))
		if request.StartMS <= untilMS && !goesOn {
			counted = append(counted, request)
		}
	}
	return requestCount(s.step, counted)
}

// lookAtPage fails a check that an answer has undone. What a timer takes away, such as a toast, was there to be seen.
func (w *watch) lookAtPage(ctx context.Context, s *standing, now float64, awaited []evidence.Request) error {
	reading, err := w.read(ctx, s.step)
	if errors.Is(err, browser.ErrGone) {
		return nil
	} else if err != nil {
		return err
	}
	if !w.firstFormat {
		reading = reading.AsSeen(s.step)
	}
	withinMS, sinceMS := float64(effectMS), now
	if reading.Gone {
		withinMS = atOnceMS
	}
	if w.tabs.RealTime {
		// The change came at some time since the last look.
		sinceMS = s.lookedMS
	}
	answered := slices.ContainsFunc(awaited, func(r evidence.Request) bool { return r.EndMS != nil && *r.EndMS >= sinceMS-withinMS })
	fadedIn := s.step.State == "absent" && s.last.Unseen != ""
	ended := s.passing && (reading.Gone || s.step.State == "disabled")
	failing := w.progress.Checks[s.index].Status == evidence.Fail
	if reading.Holds || failing || fadedIn || answered && !ended && reading.Actual != s.last.Actual {
		w.progress.Judge(s.index, reading)
	}
	s.last = reading
	return nil
}

// lookForSight fails a check whose element never comes to be seen. It returns until when to go on looking.
func (w *watch) lookForSight(ctx context.Context, s *standing, now, untilMS float64) (float64, error) {
	reading, err := w.read(ctx, s.step)
	switch {
	case err != nil && !errors.Is(err, browser.ErrGone):
		return 0, err
	case reading.AsSeen(s.step).Holds, !reading.Holds && s.overtaken:
		return 0, nil
	case !reading.Holds || now >= untilMS:
		w.progress.Judge(s.index, s.last.AsSeen(s.step))
		return 0, nil
	}
	return untilMS, nil
}

// await lets page time pass until the checks are at rest.
func (w *watch) await(ctx context.Context, p patience) error {
	for len(w.standing) > 0 {
		if err := w.look(ctx); err != nil {
			return err
		}
		requests, untilMS := w.traffic().Requests, 0.0
		for _, s := range w.standing {
			if p.tallies || !isTally(s.step) {
				untilMS = max(untilMS, s.restsAt(awaitedAnswers(requests, w.acted, s.heldMS), p))
			}
		}
		if untilMS = min(untilMS, p.untilMS); w.tabs.World.Now().MS >= untilMS {
			break
		}
		if err := w.tabs.World.Pass(ctx, untilMS); err != nil {
			return err
		}
	}
	return nil
}

// catchUp is the world's, but with a look at each frame for as long as it waits for an answer that a check awaits.
func (w *watch) catchUp(ctx context.Context, n int) error {
	owed := func(s *standing) bool {
		return slices.ContainsFunc(awaitedAnswers(w.traffic().Requests, w.acted, s.heldMS), func(r evidence.Request) bool {
			if r.EndMS != nil || r.Exchange == nil || *r.Exchange >= len(w.card.Exchanges) {
				return false
			}
			x := w.card.Exchanges[*r.Exchange]
			return x.Ending != card.EndOpen && x.End.Step != card.NoStep && x.End.Step < n
		})
	}
	for !w.firstFormat && n <= len(w.card.Outcomes) && slices.ContainsFunc(w.standing, owed) {
		if err := w.tabs.Pass(ctx, w.tabs.World.Now().MS+effectMS); err != nil {
			return err
		}
	}
	if err := w.catchUpLate(ctx, n); err != nil {
		return err
	}
	return cmp.Or(w.tabs.World.CatchUp(ctx, n), w.look(ctx))
}

// beforeActing settles the checks before step n changes the page.
func (w *watch) beforeActing(ctx context.Context, n int) error {
	if !w.firstFormat {
		p := patience{tallies: true, untilMS: math.Inf(1)}
		// Where the capture knows the step, the page already has the answers that it had then.
		if n > len(w.card.Outcomes) || w.card.Outcomes[n-1].Status == card.StepSkipped {
			p.answerMS = tabs.QuietMS
		}
		if err := w.await(ctx, p); err != nil {
			return err
		}
	}
	w.late.checks = nil
	w.standing = slices.DeleteFunc(w.standing, func(s *standing) bool {
		s.overtaken = true
		return !s.unseen
	})
	return nil
}
