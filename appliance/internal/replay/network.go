package replay

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/realm"
	"github.com/reprobox/reprobox/appliance/internal/wire"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	// strayAfter is how long a request may wait at the proxy for DevTools to
	// tell of it, before it is taken for one of the browser's own.
	strayAfter = time.Second
	// navigationPatience bounds the wait for a navigation that may never send a request.
	navigationPatience = time.Second
)

// network is what the player knows of the page's requests. Its methods need the player's lock.
type network struct {
	// loads holds every load in the order they began, open those that have not ended.
	loads    []*load
	open     []*load
	byID     map[string]*load
	arrivals []arrival
	// abandoned counts, by key, loads that ended before they reached the proxy.
	abandoned map[string]int
	// blocking holds the URLs of synchronous requests that are about to begin.
	blocking map[string]bool
	// navigating holds the frames whose next request has not begun yet.
	navigating map[string]time.Time
	// deciding counts urgent loads whose answers are being worked out.
	deciding int

	socketMisses  []evidence.Miss
	usedExchanges map[int]bool
	// byStep holds, for each step, the exchanges that CatchUp may have to wait for.
	byStep map[int][]int

	letters, lettersLost int
	installExcused       bool
}

func newNetwork() network {
	return network{
		byID: map[string]*load{}, abandoned: map[string]int{}, blocking: map[string]bool{},
		navigating: map[string]time.Time{}, usedExchanges: map[int]bool{},
	}
}

func (p *Player) observe(event browser.Event) {
	progress := func(id string, apply func(*load)) {
		if l := p.byID[id]; l != nil {
			apply(l)
			p.stirred = true
		}
	}
	switch e := event.(type) {
	case browser.LoadStarted:
		p.began(e)
	case browser.LoadAnswered:
		p.mendPairing(e.ID)
		progress(e.ID, func(l *load) { l.answered = true })
	case browser.LoadAdvanced:
		progress(e.ID, func(l *load) { l.received += e.Bytes })
	case browser.LoadEnded:
		progress(e.ID, p.finish)
	case browser.SocketMessage:
		progress(e.ID, func(l *load) {
			if e.Sent {
				l.socket.pageSent++
			} else {
				l.socket.taken++
			}
		})
	case browser.NavigationBegan:
		p.navigating[e.FrameID] = time.Now()
	case browser.TabOpened:
		p.navigating[e.Tab.FrameID()] = time.Now()
	case browser.NavigationOver:
		delete(p.navigating, e.FrameID)
	case browser.Navigated:
		delete(p.navigating, e.FrameID)
		p.finishAll(func(l *load) bool {
			// A navigation that has not been answered yet outlives the document before it.
			if l.Kind == card.KindDocument && l.FrameID == e.FrameID && !l.answered {
				return false
			}
			return (l.FrameID == e.FrameID || (e.TopLevel && l.Target == e.Tab.Target)) && l.Loader != e.Loader
		})
	case browser.FrameGone:
		delete(p.navigating, e.FrameID)
		p.finishAll(func(l *load) bool { return l.FrameID == e.FrameID })
	case browser.TargetGone:
		p.finishAll(func(l *load) bool { return l.Target == e.Target })
	case browser.RealmsChanged:
		p.stirred, p.born = true, p.born || e.NewDocument
	}
}

func (p *Player) noticed(notice realm.Notice) {
	if notice.Blocking != "" {
		p.blocking[notice.Blocking] = true
	}
	for _, l := range p.open {
		if l.Kind == card.KindFetch && (l.answered || l.sent > 0) && l.firstURL == notice.Bodiless {
			l.excused = true
		}
	}
}

func (p *Player) began(e browser.LoadStarted) {
	// The proxy tells a preflight by its headers.
	if e.Kind == card.KindPreflight {
		return
	}
	l := &load{LoadStarted: e, firstURL: e.URL, at: p.now}
	// A worker's own script is loaded for no document, and its end is never told.
	workerScript := e.Loader == "" && !e.Target.IsWorker() && e.Kind != card.KindWebSocket
	if workerScript {
		l.Kind, l.excused = card.KindScript, true
	}
	if hop := p.byID[e.ID]; hop != nil {
		l.firstURL, l.urgent = hop.firstURL, hop.urgent
		p.finish(hop)
	}
	if e.Kind == card.KindDocument {
		delete(p.navigating, e.FrameID)
	}
	if e.Target.IsWorker() && (e.Kind == card.KindScript || e.Kind == card.KindOther) {
		l.Kind, l.urgent, l.excused = card.KindScript, true, true
	}
	if p.blocking[e.URL] || e.TopLevel || workerScript || (e.Target.IsServiceWorker() && p.tabIsBlocked()) {
		l.urgent = true
		delete(p.blocking, e.URL)
	}
	if e.TopLevel {
		// The tab may be waiting for what a service worker has asked for.
		for _, other := range p.open {
			if other.ID != "" && other.Target.IsServiceWorker() && !other.decided {
				other.urgent = true
			}
		}
	}
	p.byID[e.ID], p.open = l, append(p.open, l)
	if !strings.HasSuffix(e.URL, wire.BlankPath) {
		p.loads = append(p.loads, l)
	} else {
		l.answered = true
	}
	p.answerUrgent()
}

// tabIsBlocked reports whether a tab waits for its next document. Chromium
// keeps all commands from it until then.
func (p *Player) tabIsBlocked() bool {
	return slices.ContainsFunc(p.open, func(l *load) bool { return l.TopLevel && !l.answered })
}

func (p *Player) finish(l *load) {
	l.ended = true
	if l.held == nil && !l.answered && l.usesNetwork() {
		p.abandoned[l.key()]++
	}
	delete(p.byID, l.ID)
	p.open = slices.DeleteFunc(p.open, func(other *load) bool { return other == l })
}

func (p *Player) finishAll(which func(*load) bool) {
	p.stirred = true
	for _, l := range slices.Clone(p.open) {
		if l.ID != "" && which(l) {
			p.finish(l)
		}
	}
}

var workerDestinations = []string{"worker", "sharedworker", "serviceworker", "audioworklet", "paintworklet"}

func (p *Player) arrive(held *wire.Held) {
	header := held.Request.Header
	switch {
	case held.IsPreflight():
		p.answerStray(held, card.KindPreflight)
	case header.Get("Service-Worker") != "":
		p.answerStray(held, card.KindScript)
	default:
		p.arrivals = append(p.arrivals, arrival{held, time.AfterFunc(strayAfter, func() { p.change(func() { p.overdueArrival(held) }) })})
		p.answerUrgent()
		if slices.Contains(workerDestinations, header.Get("Sec-Fetch-Dest")) && p.take(held) {
			p.answerStray(held, card.KindScript)
		}
	}
}

func (p *Player) take(held *wire.Held) bool {
	i := slices.IndexFunc(p.arrivals, func(a arrival) bool { return a.held == held })
	if i >= 0 {
		p.arrivals[i].timer.Stop()
		p.arrivals = slices.Delete(p.arrivals, i, i+1)
	}
	return i >= 0
}

// overdueArrival answers a stray while the barrier is not there to do it.
func (p *Player) overdueArrival(held *wire.Held) {
	if p.life.Err() == nil && p.isStray(held) && p.take(held) {
		p.answerStray(held, card.KindOther)
	}
}

func (p *Player) isStray(held *wire.Held) bool {
	key := heldKey(held)
	if held.Gone() || slices.ContainsFunc(p.open, func(l *load) bool { return !l.answered && l.key() == key }) {
		return false
	}
	// What outlives its page is worth an answer; a read that the page gave up is not.
	return p.abandoned[key] == 0 || held.Request.Method != http.MethodGet
}

// claim gives a load the request that is its own: of those with its method and
// URL, one with its body, and then the first that was sent.
func (p *Player) claim(l *load) bool {
	var best *wire.Held
	rank := func(h *wire.Held) int {
		if (l.Body == "" || l.Body == string(h.Body)) && l.Header.Get("Range") == h.Request.Header.Get("Range") {
			return 0
		}
		return 1
	}
	for _, a := range p.arrivals {
		h := a.held
		if h.Request.Method == l.Method && h.URL == l.URL && !h.Gone() &&
			(best == nil || cmp.Or(cmp.Compare(rank(h), rank(best)), cmp.Compare(h.Order, best.Order)) < 0) {
			best = h
		}
	}
	if best != nil {
		l.held = best
		p.take(best)
	}
	return best != nil
}

// pair joins loads and requests. Every realm has just answered, so DevTools has
// told of every request that is at the proxy.
func (p *Player) pair() {
	p.arrivals = slices.DeleteFunc(p.arrivals, func(a arrival) bool { return a.held.Gone() })
	if len(p.arrivals) == 0 {
		return
	}
	// A request that a page and its service worker both have open is the worker's.
	for _, ofServiceWorker := range []bool{true, false} {
		for _, l := range p.open {
			if l.ID != "" && l.Target.IsServiceWorker() == ofServiceWorker && !l.answered && !l.urgent {
				p.pairLoad(l)
			}
		}
	}
	for _, a := range slices.Clone(p.arrivals) {
		if p.isStray(a.held) && p.take(a.held) {
			p.answerStray(a.held, card.KindOther)
		}
	}
}

func (p *Player) pairLoad(l *load) {
	switch {
	case l.held == nil:
		if !p.equalsStillComing(l) {
			p.claim(l)
		}
	case l.held.Gone() && p.abandoned[l.key()] > 0 && p.claim(l):
		// It had taken the request of an equal load that the page gave up.
		p.abandoned[l.key()]--
		p.resend(l)
	}
}

// equalsStillComing reports whether a request that was sent before those at the
// proxy may still be on its way there.
func (p *Player) equalsStillComing(l *load) bool {
	if l.plannedAhead() {
		return false
	}
	expected := 0
	for _, other := range p.open {
		if other.held == nil && !other.answered && !other.excused && other.Target == l.Target && other.Method == l.Method && other.URL == l.URL {
			expected++
		}
	}
	for _, a := range p.arrivals {
		if a.held.Request.Method == l.Method && a.held.URL == l.URL {
			expected--
		}
	}
	return expected > 0
}

// mendPairing swaps two equal loads when the answer to one reaches the other.
func (p *Player) mendPairing(id string) {
	l := p.byID[id]
	if l == nil || l.sent > 0 || l.held == nil {
		return
	}
	for _, other := range p.open {
		if other.sent > 0 && !other.answered && other.ID != "" && other.key() == l.key() {
			l.LoadStarted, other.LoadStarted = other.LoadStarted, l.LoadStarted
			p.byID[l.ID], p.byID[other.ID] = l, other
			return
		}
	}
}

// waitingFor names what on the network holds the barrier.
func (p *Player) waitingFor(s *survey) string {
	if p.deciding > 0 {
		return "an answer"
	}
	for frame, since := range p.navigating {
		if time.Since(since) < navigationPatience {
			return "a navigation"
		}
		delete(p.navigating, frame)
	}
	for _, l := range p.open {
		if p.holdsBarrier(l, s) {
			return l.key()
		}
	}
	return ""
}

func (p *Player) holdsBarrier(l *load, s *survey) bool {
	switch {
	case l.excused:
		return false
	case l.plan != nil:
		return !l.consumed()
	case l.held != nil:
		return false
	case !l.usesNetwork():
		return l.Kind != card.KindMedia
	case l.answered:
		// A service worker answered, perhaps with a body that it is itself still waiting for.
		return !slices.ContainsFunc(p.open, func(other *load) bool {
			return other.ID != "" && other.Target.IsServiceWorker() && other.answered && other.unfinished()
		})
	case s.serviceWorker:
		return l.Target.IsServiceWorker() || !(s.answering[l.URL] || p.keptBack(l))
	default:
		return !l.plannedAhead()
	}
}

// keptBack reports whether Chromium may be keeping a load back behind others.
func (p *Player) keptBack(l *load) bool {
	const fewestThatThrottle = 2
	held := 0
	for _, other := range p.open {
		if other.held != nil && other.plannedAhead() && other.unfinished() {
			held++
		}
	}
	return l.plannedAhead() && held >= fewestThatThrottle
}

func (p *Player) excuseAll(s *survey) {
	for _, l := range p.open {
		l.excused = l.excused || p.holdsBarrier(l, s)
	}
	p.lettersLost, p.installExcused = p.letters, true
}
