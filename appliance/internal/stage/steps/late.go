package steps

import (
	"context"
	"errors"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Changed code may show a placeholder until data comes that was not under way when its check held: a message,
// or the answer to a request that a timer sends. Such data fails the check only if it puts something else in
// the placeholder's place at once. What just leaves, or changes at another moment, may be a timer's doing.

const (
	// messageEffectMS is a frame and a margin. Messages may be frequent, and a longer time would catch timers.
	messageEffectMS = 20
	// firstMessages leaves room for a greeting before the data. A stream that says more is a feed.
	firstMessages = 4
)

// lateWatch holds the checks that late data may still undo.
type lateWatch struct {
	// owedUntil is nil in a run that does not watch for late data.
	owedUntil func(n int) float64
	checks    []*lateCheck
}

type lateCheck struct {
	step  card.Step
	index int
	// Data counts if it is asked for or pushed after heldMS, and by untilMS.
	heldMS, untilMS float64
	// messages counts those since heldMS, of which the last came at messageMS.
	messages  int
	messageMS float64
	last      page.Reading
}

// WatchLateData is for a run whose closing stretch passes anyway. owedUntil tells how long the world would catch up for a step.
func (r *Runner) WatchLateData(owedUntil func(n int) float64) { r.watch.late.owedUntil = owedUntil }

func (w *watch) addLate(s *standing, startMS float64, requests []evidence.Request) {
	if w.late.owedUntil == nil || w.firstFormat || isTally(s.step) || s.step.URL != "" || s.step.State == "disabled" {
		return
	}
	c := &lateCheck{step: s.step, index: s.index, heldMS: s.heldMS, untilMS: s.heldMS + ClosingMS, messageMS: s.heldMS, last: s.last}
	// Where the check passed in the capture, only the data counts that it waited for then.
	if n := w.progress.Checks[s.index].Step; n <= len(w.card.Outcomes) && w.card.Outcomes[n-1].Status == card.StepOK {
		passedMS := startMS + w.card.Outcomes[n-1].EndMS - w.card.Outcomes[n-1].StartMS
		if passedMS <= s.heldMS+effectMS {
			return
		}
		c.untilMS = passedMS + effectMS
	}
	// What a message brought is no placeholder, and the next message may rightly move it on.
	if s.heldMS > startMS && lastMessageMS(requests) >= max(startMS, s.heldMS-atOnceMS) {
		c.messages = firstMessages + 1
	}
	w.late.checks = append(w.late.checks, c)
}

func lastMessageMS(requests []evidence.Request) (ms float64) {
	for _, r := range requests {
		ms = max(ms, r.LastMessageMS)
	}
	return ms
}

// lateRequests picks those that the page sent after a check held, polls aside.
func (w *watch) lateRequests(c *lateCheck, requests []evidence.Request) (late []evidence.Request) {
	for i, r := range requests {
		if (r.Kind == card.KindFetch || r.Kind == card.KindXHR) && r.StartMS > c.heldMS && r.StartMS <= c.untilMS && !isPoll(r, requests[:i], w.acted) {
			late = append(late, r)
		}
	}
	return late
}

// lookLate reads a check only while data may come, so that it knows whether the check still held just before.
func (w *watch) lookLate(ctx context.Context) (err error) {
	if len(w.late.checks) == 0 {
		return nil
	}
	now, requests := w.tabs.World.Now().MS, w.traffic().Requests
	w.late.checks = slices.DeleteFunc(w.late.checks, func(c *lateCheck) bool {
		if err != nil {
			return false
		}
		if slices.ContainsFunc(requests, func(r evidence.Request) bool {
			return r.Kind == card.KindDocument && r.StartMS > c.heldMS && c.last.Holds
		}) {
			return true
		}
		expected, came := w.lateData(c, requests, now)
		if !expected && !came && c.last.Holds {
			return false
		}
		var over bool
		over, err = w.judgeLate(ctx, c, came)
		return over
	})
	return err
}

// lateData tells whether data that counts may yet come, and whether some has just come.
func (w *watch) lateData(c *lateCheck, requests []evidence.Request, now float64) (expected, came bool) {
	if ms := lastMessageMS(requests); ms > c.messageMS {
		c.messages, c.messageMS = c.messages+1, ms
	}
	if c.messages <= firstMessages {
		came = c.messages > 0 && c.messageMS <= c.untilMS && now-c.messageMS <= messageEffectMS
		expected = now < c.untilMS && slices.ContainsFunc(requests, func(r evidence.Request) bool {
			return (r.Kind == card.KindWebSocket || r.Kind == card.KindEventSource) && r.From != evidence.FromMiss
		})
	}
	for _, r := range w.lateRequests(c, requests) {
		expected = expected || r.EndMS == nil
		came = came || r.EndMS != nil && now-*r.EndMS <= atOnceMS
	}
	return expected, came
}

// judgeLate reports whether the check needs no more looks.
func (w *watch) judgeLate(ctx context.Context, c *lateCheck, dataCame bool) (over bool, err error) {
	reading, err := w.read(ctx, c.step)
	if errors.Is(err, browser.ErrGone) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	reading = reading.AsSeen(c.step)
	if c.last.Holds && !reading.Holds && (reading.Gone || !dataCame) {
		return true, nil
	}
	if !c.last.Holds || !reading.Holds {
		w.progress.Judge(c.index, reading)
	}
	c.last = reading
	return false, nil
}

// catchUpLate takes the same time as the world's catching up, with a look at each frame.
func (w *watch) catchUpLate(ctx context.Context, n int) error {
	for len(w.late.checks) > 0 {
		untilMS := w.late.owedUntil(n)
		if untilMS <= w.tabs.World.Now().MS {
			break
		}
		if err := w.tabs.Pass(ctx, untilMS); err != nil {
			return err
		}
	}
	return nil
}

// awaitLate lets page time pass while data counts, and until the answers that the card has for late requests have come.
func (w *watch) awaitLate(ctx context.Context, limitMS float64) error {
	for len(w.late.checks) > 0 {
		requests, untilMS := w.traffic().Requests, 0.0
		for _, c := range w.late.checks {
			untilMS = max(untilMS, c.untilMS)
			for _, r := range w.lateRequests(c, requests) {
				switch {
				case r.EndMS != nil:
					untilMS = max(untilMS, *r.EndMS+atOnceMS)
				case r.Exchange != nil && w.card.Exchanges[*r.Exchange].Ending != card.EndOpen:
					untilMS = max(untilMS, r.StartMS+card.DefaultTimeoutMS)
				}
			}
		}
		if untilMS = min(untilMS, limitMS); w.tabs.World.Now().MS >= untilMS {
			break
		}
		if err := w.tabs.Pass(ctx, untilMS); err != nil {
			return err
		}
	}
	return nil
}
