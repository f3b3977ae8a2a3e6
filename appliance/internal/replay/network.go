package replay

import (
	"slices"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// navigationPatience bounds the wait for a navigation that may never send a request.
const navigationPatience = time.Second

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
		progress(e.ID, func(l *load) {
			if l.answered = true; l.Kind == card.KindImage && l.sent == 0 && addressMayMove(l.URL) {
				p.animatedImages.Store(true)
			}
		})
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
		p.pushes.loads++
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

func (p *Player) noticed(notice injected.Notice) {
	if notice.Blocking != "" {
		p.blocking[notice.Blocking] = true
		p.pushes.loads++
	}
	if notice.Stored {
		p.pushes.writes++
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
	p.pushes.note(l)
	p.byID[e.ID], p.open = l, append(p.open, l)
	if !strings.HasSuffix(e.URL, intercept.BlankPath) {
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
