package replay

import (
	"context"
	"io"
	"math"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	// shortestLoadMS is the time that Chromium makes every load take. Ending
	// one sooner would push its clock ahead of ours.
	shortestLoadMS = 10
	// stepSlackMS is how much later than its delay something waits for the step
	// that it followed in the capture, and how much sooner it may come with it.
	stepSlackMS = 1000
	// throttlePatience is how long an answer waits for its request while others could go first.
	throttlePatience = time.Second
	// releasesInOneTick keeps the barrier's microseconds far from the next tick.
	releasesInOneTick = 100
)

// pending is the next thing to be released on a load.
type pending struct {
	load     *load
	dueMS    float64
	recorded *card.Moment
}

func (p *Player) pendingOn(l *load) (pending, bool) {
	var timing answer.Timing
	since, streamed := l.at, l.sent > 0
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
	next := pending{load: l, dueMS: since.MS + timing.DelayMS, recorded: timing.Recorded}
	if !streamed {
		next.dueMS = max(next.dueMS, markFrom(l.nativeMS+shortestLoadMS+1))
	}
	if r := timing.Recorded; r != nil && r.Step > since.Step && !p.WithoutJourney {
		// It came after a later step, and may be that step's effect.
		if began, hasBegun := p.stepStarts[r.Step]; hasBegun && r.Step <= len(p.Card.Outcomes) {
			next.dueMS = min(next.dueMS, began+r.MS-p.Card.Outcomes[r.Step-1].StartMS+stepSlackMS)
		} else if r.Step > p.now.Step {
			next.dueMS = max(next.dueMS, p.stepStarts[p.now.Step]) + stepSlackMS
		}
	}
	return next, true
}

// next is what to release first. Of all that has a place in the capture, only
// the earliest is ever a candidate; the rest goes by time, then by request.
func (p *Player) next() (pending, bool) {
	var ordered, free pending
	for _, l := range p.open {
		candidate, has := p.pendingOn(l)
		switch {
		case !has || (l.overdue && l.held == nil):
		case candidate.recorded == nil:
			if free.load == nil || markFrom(candidate.dueMS) < markFrom(free.dueMS) {
				free = candidate
			}
		case ordered.load == nil || candidate.recorded.MS < ordered.recorded.MS:
			ordered = candidate
		}
	}
	if ordered.load == nil || (free.load != nil && free.dueMS <= max(p.now.MS, ordered.dueMS)) {
		return free, free.load != nil
	}
	return ordered, true
}

func (p *Player) nextDue() float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if next, has := p.next(); has {
		return next.dueMS
	}
	return math.Inf(1)
}

// releaseDue gives the page what is due, one thing at a time.
func (p *Player) releaseDue(ctx context.Context) error {
	for range releasesInOneTick {
		p.mu.Lock()
		next, has := p.next()
		p.mu.Unlock()
		if !has || next.dueMS > p.now.MS {
			return nil
		}
		p.awaitRequest(ctx, next.load)
		p.change(func() {
			if l := next.load; l.held == nil {
				l.overdue = true
			} else if !l.ended {
				p.release(l)
			}
		})
		p.clock.quietFrames = 0
		if err := p.Settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

// awaitRequest waits for a load that was planned ahead to reach the proxy.
func (p *Player) awaitRequest(ctx context.Context, l *load) {
	for begun := time.Now(); ctx.Err() == nil; p.awaitChange(ctx, longestPause) {
		p.mu.Lock()
		limit := patience
		if p.keptBack(l) {
			limit = throttlePatience
		}
		done := l.ended || l.held != nil || p.claim(l)
		p.mu.Unlock()
		if done || time.Since(begun) > limit {
			return
		}
	}
}

// release sends a load's next part or message. It needs the lock.
func (p *Player) release(l *load) {
	if l.sent == len(l.plan.Parts) {
		message := l.socket.outbox[0].Message
		l.socket.outbox = l.socket.outbox[1:]
		if l.socket.closing = message.Close != 0; !l.socket.closing {
			l.socket.delivered++
		}
		l.held.SendMessage(message)
		return
	}
	p.send(l, l.sent)
	part := l.plan.Parts[l.sent]
	l.sent++
	l.sentBytes += part.Size
	if part.Ending != card.EndOpen {
		l.endMS = new(p.now.MS)
	}
	if l.sent == 1 && l.plan.Delivered != nil {
		l.plan.Delivered()
	}
	if l.plan.Socket != nil {
		p.post(l, l.plan.Socket.Opened())
	}
}

func (p *Player) resend(l *load) {
	for i := range l.sent {
		p.send(l, i)
	}
}

func (p *Player) send(l *load, i int) {
	if l.plan.Socket != nil {
		l.held.AcceptSocket(l.plan.Header, func(data []byte, binary bool) {
			p.change(func() {
				l.socket.arrived++
				l.socket.heard = append(l.socket.heard, heardMessage{data, binary})
			})
		})
		return
	}
	var head *intercept.Head
	if i == 0 && l.plan.Status != 0 {
		head = &intercept.Head{Status: l.plan.Status, Header: l.plan.Header}
	}
	if i == 0 {
		l.tap = p.tapFor(l)
	}
	l.held.Send(head, l.plan.Parts[i], l.tap, p.fail)
}

// tapFor returns what must see a load's body, anew each time that the body is sent.
func (p *Player) tapFor(l *load) io.Writer {
	var taps []io.Writer
	if l.Kind.IsCode() || l.Kind == card.KindImage || l.Kind == card.KindFont {
		l.digest = newDigest()
		taps = append(taps, l.digest)
	}
	if l.Kind.IsCode() {
		taps = append(taps, &layerSniffer{found: &p.keptLayers})
	}
	if l.Kind == card.KindImage || l.Kind == card.KindDocument {
		taps = append(taps, &imageSniffer{moves: &p.animatedImages})
	}
	return io.MultiWriter(taps...)
}
