package schedule

import (
	"math"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	// shortestLoadMS is the time that Chromium makes every load take. Ending
	// one sooner would push its clock ahead of ours.
	shortestLoadMS = 10
	// releasesInOneTick keeps the barrier's microseconds far from the next tick.
	releasesInOneTick = 100
	// headTravel is how long the start of an answer is given to reach the browser, before the barrier looks for it.
	headTravel = 3 * time.Millisecond
)

// pending is the next thing to be released on a load.
type pending struct {
	load *load
	// sinceMS is when it was asked for, and earliestMS the soonest that Chromium can take it.
	sinceMS, earliestMS, dueMS float64
	recorded                   *card.Moment
	// betweenTicks is set when it is due at that very time, and not with the tick after it.
	betweenTicks bool
}

func (s *Scheduler) pendingOn(l *load) (pending, bool) {
	var timing answer.Timing
	since := l.at
	switch {
	case l.plan == nil:
		return pending{}, false
	case l.sent < len(l.plan.Parts):
		timing = l.plan.Parts[l.sent].Timing
	case len(l.socket.outbox) > 0:
		timing, since = l.socket.outbox[0].Timing, l.socket.outbox[0].since
	default:
		return pending{}, false
	}
	next := pending{load: l, sinceMS: since.MS, dueMS: since.MS + timing.DelayMS, recorded: timing.Recorded}
	if l.sent == 0 {
		next.earliestMS = markFrom(l.nativeMS + shortestLoadMS + 1)
		next.dueMS = max(next.dueMS, next.earliestMS)
	}
	sooner := s.afterLatestRelease(next)
	if l.sent == 0 {
		sooner = max(sooner, next.dueMS-timing.HeldMS, next.earliestMS)
	}
	if sooner < next.dueMS-longestPullMS {
		next.dueMS = sooner
	}
	if r := timing.Recorded; r != nil && r.Step > since.Step && !s.config.WithoutJourney {
		if untilMS, held := s.heldForItsStep(l, *r); held {
			// It has left the recorded order, so that it holds back nothing else.
			next.dueMS, next.recorded = max(next.dueMS, untilMS), nil
			return next, !math.IsInf(untilMS, 1)
		}
		next.dueMS = s.afterItsStep(next.dueMS, *r)
	}
	if r := timing.Recorded; r != nil && s.config.Timeline {
		next.dueMS = max(next.dueMS, r.MS)
	}
	return next, true
}

// next is what to release first. Of all that has a place in the capture, only
// the earliest is ever a candidate; the rest goes by time, then by request.
func (s *Scheduler) next() (pending, bool) {
	var ordered, free pending
	for _, l := range s.open {
		candidate, has := s.pendingOn(l)
		switch {
		case !has || (l.overdue && l.held == nil && s.mayBeKeptBack(l)):
		case candidate.recorded == nil:
			if free.load == nil || markFrom(candidate.dueMS) < markFrom(free.dueMS) {
				free = candidate
			}
		case ordered.load == nil || candidate.recorded.MS < ordered.recorded.MS:
			ordered = candidate
		}
	}
	if ordered.load != nil {
		ordered = s.inCadence(s.outOfTheWay(ordered))
	}
	if ordered.load == nil || (free.load != nil && free.dueMS <= max(s.now.MS, ordered.dueMS)) {
		return free, free.load != nil
	}
	return ordered, true
}

func (s *Scheduler) nextDue() float64 {
	if next, has := s.next(); has {
		return next.dueMS
	}
	return math.Inf(1)
}

// releaseDue gives the page up to left things that are due, with a barrier after each.
func (s *Scheduler) releaseDue(left int) task {
	return func() Action {
		s.barrier.releasing = true
		switch next, has := s.next(); {
		case !has || left == 0:
		case next.betweenTicks && next.dueMS > s.cadence.realmsMS:
			if next.dueMS < s.now.MS+TickMS {
				s.then(s.runTimersTo(next.dueMS), s.settle, s.releaseDue(left-1))
			}
		case next.betweenTicks || next.dueMS <= s.now.MS:
			s.clock.quietFrames = 0
			s.cadence.released(next.recorded, s.now.MS)
			s.then(s.releaseOnArrival(next.load, new(stopwatch)), s.settle, s.releaseDue(left-1))
		}
		return nil
	}
}

func (s *Scheduler) endReleases() Action {
	if s.barrier.releasing = false; s.barrier.owed {
		return s.callRoll()
	}
	return nil
}

// releaseOnArrival waits for a load that was planned ahead to reach the proxy.
func (s *Scheduler) releaseOnArrival(l *load, wait *stopwatch) task {
	return func() Action {
		switch waited := wait.read(s.real); {
		case l.ended:
		case l.held != nil || s.claim(l):
			s.log.released(s.now, l)
			s.release(l)
			s.then(s.awaitHead(l, s.real+headTravel))
		case waited > throttlePatience && s.mayBeKeptBack(l):
			s.noteSilence()
			s.passOver(l)
		case l.silentIn != nil && *l.silentIn == s.lull() && s.mayBeKeptBack(l):
			s.passOver(l)
		case waited > patience:
			s.giveUp("the browser took over %s of real time to send %s", patience, l.key())
		default:
			s.then(s.releaseOnArrival(l, wait))
			return Wait{Limit: longestPause}
		}
		return nil
	}
}

// lull is a stretch in which nothing can make the browser send a request that it keeps back.
type lull struct {
	turnover int
	pageMS   float64
}

func (s *Scheduler) lull() lull { return lull{s.turnover, s.now.MS} }

// noteSilence lets one wait count for every load that has not come in it.
func (s *Scheduler) noteSilence() {
	for _, l := range s.open {
		if l.held == nil {
			l.silentIn = new(s.lull())
		}
	}
}

func (s *Scheduler) passOver(l *load) {
	l.overdue, l.overdueAt = true, s.turnover
	s.log.note(s.now, "pass over %s, which the browser keeps back", l.key())
}

// awaitHead saves the round in which the page's tasks would run before an answer has reached them.
func (s *Scheduler) awaitHead(l *load, until time.Duration) task {
	return func() Action {
		if l.headPassed || l.answered || l.ended || l.plan.Status == 0 || l.plan.Socket != nil || s.real >= until {
			return nil
		}
		s.then(s.awaitHead(l, until))
		return Wait{Limit: until - s.real}
	}
}

// release sends a load's next part or message.
func (s *Scheduler) release(l *load) {
	s.turnover++
	s.barrier.noticedOn(l, true)
	if l.Kind == card.KindEventSource || l.sent == len(l.plan.Parts) {
		l.messageMS = s.now.MS
	}
	if l.sent == len(l.plan.Parts) {
		message := l.socket.outbox[0].Message
		l.socket.outbox = l.socket.outbox[1:]
		if l.socket.closing = message.Close != 0; !l.socket.closing {
			l.socket.delivered++
		}
		s.emit(SendMessage{To: l.held.Handle, Message: message})
		return
	}
	s.send(l, l.sent)
	part := l.plan.Parts[l.sent]
	l.sent++
	l.sentBytes += part.Size
	if part.Ending != card.EndOpen {
		l.endMS = new(s.now.MS)
	}
	if l.sent == 1 && l.plan.Delivered != nil {
		l.plan.Delivered()
	}
	if l.plan.Socket != nil {
		s.post(l, l.plan.Socket.Opened())
	}
}

func (s *Scheduler) send(l *load, part int) {
	s.emit(Send{To: l.held.Handle, Kind: l.Kind, Plan: l.plan, Part: part})
}
