package replay

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
)

const (
	// patience is how long the barrier waits without any progress. Then it goes
	// on without the work, and the run carries a warning.
	patience = 10 * time.Second
	// maxHandOvers lets time pass under a page and a worker that never stop talking.
	maxHandOvers = 2000
	firstPause   = 250 * time.Microsecond
	longestPause = 8 * time.Millisecond
)

// survey is how all realms stand.
type survey struct {
	busy        string
	ready       *browser.Realm
	nextTimerMS float64
	wantsFrame  bool
	activity    int
	drifted     bool
	// threads is set when some realm runs on a thread of its own.
	threads bool
	// serviceWorker is set when one exists; answering holds the URLs that it is working on.
	serviceWorker bool
	answering     map[string]bool
}

// Settle returns when the page has finished all that it can without more time
// or another answer.
func (p *Player) Settle(ctx context.Context) error {
	pause, handOvers := firstPause, 0
	previous, changes, stalledSince := -1, p.changes.Load(), time.Now()
	for {
		s, err := p.survey(ctx)
		if err != nil {
			return err
		}
		moved := s.activity != previous
		if previous = s.activity; moved {
			pause, stalledSince = firstPause, time.Now()
		}
		if now := p.changes.Load(); now != changes {
			changes, stalledSince = now, time.Now()
		}
		// A message may be between two threads unless two rounds agree.
		if s.drifted || (s.threads && moved) {
			continue
		}

		waitingFor, stirred, err := p.standing(&s)
		if waitingFor != "" {
			p.awaitChange(ctx, pause)
			pause = longer(pause)
			// A request that reaches the proxy gives the page nothing to do.
			waitingFor, stirred, err = p.standing(&s)
		}
		switch {
		case err != nil:
			return err
		case waitingFor != "":
			if time.Since(stalledSince) > patience {
				p.giveUp(&s, waitingFor)
			}
		case stirred:
		case s.ready != nil && handOvers < maxHandOvers:
			handOvers++
			s.ready.Start(injected.HandOver)
		default:
			s.wantsFrame = s.wantsFrame || s.ready != nil
			p.clock.last = s
			p.noteBirths()
			return p.decide(ctx)
		}
	}
}

func (p *Player) noteBirths() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.born {
		p.born, p.clock.bornMS = false, p.furthest()
	}
}

// standing tells what the barrier waits for, and whether the page's tasks must run again.
func (p *Player) standing(s *survey) (waitingFor string, stirred bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pair()
	if waitingFor = s.busy; waitingFor == "" {
		waitingFor = p.waitingFor(s)
	}
	return waitingFor, p.stirred, p.err
}

func (p *Player) awaitChange(ctx context.Context, limit time.Duration) {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-p.changed:
	case <-timer.C:
	case <-ctx.Done():
	}
}

func (p *Player) giveUp(s *survey, waitingFor string) {
	p.tellAll(injected.Forgive)
	p.change(func() {
		p.warn(fmt.Sprintf("step %d: the page waited over %s of real time for %s, so the replay went on without it", p.now.Step, patience, waitingFor))
		p.excuseAll(s)
	})
}

// runTasks lets the page's tasks run until none is left. While an answer is on
// its way in, it goes on for a while: asking the realms would be wasted.
func (p *Player) runTasks(ctx context.Context) error {
	const unaskedLimit = 50 * time.Millisecond
	for begun, pause := time.Now(), firstPause; ; pause = longer(pause) {
		// Tasks run only while virtual time does, and a budget of nothing never ends.
		if err := p.run(ctx, time.Microsecond); err != nil {
			return err
		}
		select {
		case <-p.changed:
		default:
		}
		if !p.takingIn() || time.Since(begun) > unaskedLimit {
			return nil
		}
		p.awaitChange(ctx, pause)
	}
}

func longer(pause time.Duration) time.Duration { return min(pause+pause/2, longestPause) }

// survey lets the page's tasks run until none is left, and then asks each realm.
func (p *Player) survey(ctx context.Context) (survey, error) {
	s := survey{nextTimerMS: math.Inf(1), answering: map[string]bool{}}
	if err := p.runTasks(ctx); err != nil {
		return s, err
	}
	realms := p.Browser.Realms()
	asked := make([]browser.Evaluation, len(realms))
	var timekeeper *browser.Realm
	for i, r := range realms {
		if evaluation, stuck := p.clock.stuck[r]; stuck {
			asked[i] = evaluation
		} else if timekeeper == nil && keepsTime(r) {
			timekeeper, asked[i] = r, r.Start(injected.AskStatusAndClock(p.nativeMS))
		} else {
			asked[i] = r.Start(injected.AskStatus)
		}
	}

	var installing, extending bool
	letters := 0
	for i, r := range realms {
		if r.Target.IsWorker() && !p.workerAnswers(r, asked[i]) {
			continue
		}
		var status injected.Status
		if err := asked[i].Result(ctx, &status); errors.Is(err, browser.ErrGone) {
			continue
		} else if err != nil {
			return s, err
		}
		s.add(r, status)
		installing, extending, letters = installing || status.Installing, extending || status.Extending, letters+status.Letters
	}
	if s.drifted {
		p.takeProbe(timekeeper)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case s.busy != "":
	case installing && !extending && !p.installExcused:
		s.busy = "a service worker's installation"
	case letters > p.lettersLost:
		s.busy = "a service worker's message"
	}
	p.letters = letters
	return s, nil
}

func (s *survey) add(r *browser.Realm, status injected.Status) {
	if s.busy == "" {
		s.busy = status.Busy
	}
	if s.ready == nil && status.Ready {
		s.ready = r
	}
	if status.NextMS != nil {
		s.nextTimerMS = min(s.nextTimerMS, *status.NextMS)
	}
	s.wantsFrame = s.wantsFrame || status.WantsFrame
	s.drifted = s.drifted || status.Drifted
	// The 1 makes a new realm count as activity.
	s.activity += 1 + status.Activity
	s.threads = s.threads || r.Target.IsWorker()
	s.serviceWorker = s.serviceWorker || r.Target.IsServiceWorker()
	for _, url := range status.Answering {
		s.answering[url] = true
	}
}

// workerAnswers waits for a worker, but only once for one that never returns to its event loop.
func (p *Player) workerAnswers(r *browser.Realm, asked browser.Evaluation) bool {
	wait := patience
	if _, stuck := p.clock.stuck[r]; stuck {
		wait = time.Millisecond
	}
	if asked.DoneWithin(wait) {
		delete(p.clock.stuck, r)
		return true
	}
	if p.clock.stuck == nil {
		p.clock.stuck = map[*browser.Realm]browser.Evaluation{}
	}
	p.clock.stuck[r] = asked
	p.change(func() {
		p.warn(fmt.Sprintf("a worker was busy for over %s of real time, so the replay went on without it", patience))
	})
	return false
}
