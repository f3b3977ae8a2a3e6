package schedule_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	. "github.com/reprobox/reprobox/appliance/internal/schedule"
	"github.com/reprobox/reprobox/cardstore/card"
)

const never = 1000 * time.Hour

func TestEveryWaitThatRunsOutEndsTheReplay(t *testing.T) {
	slowImages := func(p *page) {
		p.load(card.KindImage, b, nil)
		p.load(card.KindImage, b, nil)
	}
	for name, c := range map[string]struct {
		script func(*page)
		// want is empty when the replay may go on.
		want string
	}{
		"work that never ends": {func(p *page) { p.offThread(never, nil) }, "the page waited over 10s of real time for work"},
		"work that keeps ending": {func(p *page) {
			for i := range 5 {
				p.offThread(time.Duration(i)*9*time.Second, func() {})
			}
		}, ""},
		"a worker that never returns": {func(p *page) { p.inWorker(never, nil) }, "a worker was busy for over 30s of real time"},
		"a fetch that is never sent": {
			func(p *page) { p.begin(card.KindFetch, http.MethodGet, a) }, "the page waited over 10s of real time for GET http://a",
		},
		"an image that is never sent": {
			func(p *page) { p.begin(card.KindImage, http.MethodGet, a) }, "the browser took over 10s of real time to send GET http://a",
		},
		"an image that is kept back behind others": {func(p *page) {
			kept := p.begin(card.KindImage, http.MethodGet, a)
			p.load(card.KindImage, b, func() { kept.arrive(3*time.Second, http.MethodGet, a) })
			p.load(card.KindImage, b, nil)
		}, ""},
		"one that is not sent once there is room": {
			func(p *page) { slowImages(p); p.begin(card.KindImage, http.MethodGet, a) }, "the browser took over 10s of real time to send GET http://a",
		},
		"one that only seemed to be": {func(p *page) {
			slowImages(p)
			p.begin(card.KindImage, http.MethodGet, a).arrive(1100*time.Millisecond, http.MethodGet, a)
			p.after(20, func() { p.offThread(time.Second, func() {}) })
		}, "GET http://a came after the replay had stopped waiting for it"},
		"a navigation that needs no request": {func(p *page) { p.b.devtools(NavigationBegan{Frame: "top", URL: "mailto:a"}) }, ""},
		"one that is slow to send its request": {func(p *page) {
			p.b.devtools(NavigationBegan{Frame: "top", URL: a})
			p.b.in(5*time.Second, func() { p.load(card.KindDocument, a, nil) })
		}, ""},
		"one that sends it too late": {func(p *page) {
			p.b.devtools(NavigationBegan{Frame: "top"})
			p.after(20, func() { p.load(card.KindDocument, a, nil) })
		}, "the navigation to http://a came after the replay had stopped waiting for it"},
		"a last write that comes after the next document": {func(p *page) {
			p.begin(card.KindFetch, http.MethodPost, a).arrive(4*time.Second, http.MethodPost, a)
			p.load(card.KindDocument, a, func() {
				p.b.devtools(Navigated{Frame: "top", Loader: "second", Tab: tab.Handle})
				p.offThread(2*time.Second, func() {})
			})
		}, "POST http://a, which a page sent as it left, came after the replay had stopped waiting for it"},
		"a request of the browser's own": {func(p *page) {
			(&request{p: p, onPart: func(string) {}, onEnd: func() {}}).arrive(0, http.MethodGet, a)
		}, ""},
		"one that was taken for that": {func(p *page) {
			p.b.devtoolsAt += 3 * time.Second
			p.fetch(a, nil)
		}, "word of GET http://a came after the replay had stopped waiting for it"},
	} {
		t.Run(name, func(t *testing.T) {
			browser := newBrowser(t, &card.Card{}, answers{a: parts(answer.Timing{}), b: parts(answer.Timing{DelayMS: 500})})
			browser.apply(StepBegan{N: 3})
			browser.post(func() { c.script(&browser.page) })
			err := browser.run(1000)
			var stall *Stall
			if c.want == "" && err != nil || c.want != "" && (!errors.As(err, &stall) || *stall != Stall{Step: 3, What: c.want}) {
				t.Fatalf("the replay ended with %v, want %q", err, c.want)
			}
			if again := browser.pursue(Tick{}); !errors.Is(again, err) {
				t.Errorf("and then with %v", again)
			}
		})
	}
}

func TestLoadsThatAreKeptBackTogetherShareOneWait(t *testing.T) {
	browser := newBrowser(t, &card.Card{}, answers{a: parts(answer.Timing{}), b: parts(answer.Timing{DelayMS: 500})})
	browser.post(func() {
		for range 5 {
			browser.begin(card.KindImage, http.MethodGet, a)
		}
		browser.load(card.KindImage, b, nil)
		browser.load(card.KindImage, b, nil)
	})
	browser.must(browser.run(100))
	if got := browser.real.Truncate(time.Second); got != time.Second {
		t.Errorf("the simulated browser was waited for %s, want 1s", got)
	}
}

func TestAnAnswerMayTakeItsTime(t *testing.T) {
	s := New(Config{Card: &card.Card{}})
	s.Apply(0, LoadBegan{ID: "1", Target: tab, Method: http.MethodGet, URL: a, Kind: card.KindDocument, TopLevel: true, Loader: "first"})
	s.Apply(0, Arrived{Handle: 1, Method: http.MethodGet, URL: a, Connection: Connection{Capacity: 256}})
	s.Pursue(Settle{})
	for real := time.Duration(0); real < time.Minute; real += 10 * time.Millisecond {
		if _, action, err := s.Next(real); action == nil {
			t.Fatalf("after %s the barrier ended with %v", real, err)
		}
	}
}

// TestWhenRealmsAreAtRest gives the scheduler reports, and no other word from the realms.
func TestWhenRealmsAreAtRest(t *testing.T) {
	parked := Report{Parked: true, Wakes: -1}
	for name, c := range map[string]struct {
		document, worker Report
		// leaves is set when the worker goes away before the barrier.
		leaves bool
		want   string
	}{
		"both idle":                       {},
		"a parked worker":                 {document: Report{Wakes: 1}, worker: parked},
		"a parked worker that is woken":   {document: Report{Wakes: 2}, worker: parked, want: "the page waited over 10s of real time for a worker that was woken"},
		"one that went on by itself":      {worker: Report{Overslept: true}, want: "a worker that had seemed idle in Atomics.wait went on by itself, at a real time"},
		"a letter on its way":             {document: Report{Letters: 1}, want: "the page waited over 10s of real time for a service worker's message"},
		"a letter whose reader has left":  {document: Report{Letters: 1}, worker: Report{Letters: -1}, leaves: true},
		"an installation":                 {document: Report{Installing: true}, want: "the page waited over 10s of real time for a service worker's installation"},
		"one that waits for the network":  {document: Report{Installing: true}, worker: Report{Extending: true}},
		"work that is always handed over": {document: Report{Ready: true}},
	} {
		t.Run(name, func(t *testing.T) {
			s := New(Config{Card: &card.Card{}})
			realms := []Realm{{Handle: "document", Target: tab}, {Handle: "worker", Target: thread}}
			c.document.Serial, c.worker.Serial = 2, 2
			reports := map[Handle]Report{"document": c.document, "worker": c.worker}
			s.Apply(0, RealmsChanged{Realms: realms})
			for realm, report := range reports {
				s.Apply(0, Reported{Realm: realm, Report: report})
				s.Apply(0, Reported{Realm: realm, Report: Report{Serial: 1, Busy: "what an overtaken report says"}})
			}
			if c.leaves {
				s.Apply(0, RealmsChanged{Realms: realms[:1]})
			}
			s.Pursue(Settle{})
			for real := time.Duration(0); ; real += 10 * time.Millisecond {
				_, action, err := s.Next(real)
				switch a := action.(type) {
				case RunFor:
					s.Apply(real, TasksRan{})
				case RollCall:
					for _, realm := range a.Realms {
						if !reports[realm].Parked {
							s.Apply(real, Reported{Realm: realm, Report: reports[realm], Answer: true})
						}
					}
				case nil:
					if stall := new(Stall); (err != nil && !errors.As(err, &stall)) || stall.What != c.want {
						t.Errorf("the barrier ended with %v, want %q", err, c.want)
					}
					return
				}
			}
		})
	}
}
