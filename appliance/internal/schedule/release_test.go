package schedule_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	. "github.com/reprobox/reprobox/appliance/internal/schedule"
	"github.com/reprobox/reprobox/cardstore/card"
)

type answers = map[string]*answer.Answer

const a, b, c = "http://a", "http://b", "http://c"

func (b *browser) saw(want string) {
	b.t.Helper()
	if got := strings.Join(b.seen, " "); got != want {
		b.t.Errorf("the page saw %q, want %q\n%s", got, want, strings.Join(b.Decisions(), "\n"))
	}
}

func held(ms float64, t answer.Timing) answer.Timing {
	t.HeldMS = ms
	return t
}

// The first tick's timers run to 16 ms, and its frame, which must be stamped after the document's birth, is at 33.
func TestWhatThePageSeesAndWhen(t *testing.T) {
	both := func(p *page) { p.fetch(a, p.see("a")); p.fetch(b, p.see("b")) }
	timerAfterA := func(ms float64) func(*page) {
		return func(p *page) {
			p.fetch(a, func() { p.see("a")(); p.after(ms, p.see("timer")) })
			p.fetch(b, p.see("b"))
		}
	}
	for name, c := range map[string]struct {
		format  int
		answers answers
		script  func(*page)
		want    string
	}{
		"an answer keeps its delay, up to the next tick": {
			answers: answers{a: parts(at(90, 90, 0)), b: parts(at(120, 120, 0))}, script: both, want: "a@99 b@133",
		},
		"no answer comes in the tick of its request": {answers: answers{a: parts(at(0, 0, 0))}, script: both, want: "b@16 a@16"},
		"the recorded order beats the delays": {
			answers: answers{a: parts(at(20, 203, 0)), b: parts(at(200, 200, 0))}, script: both, want: "b@216 a@216",
		},
		"what has no place in the capture goes by its delay": {
			answers: answers{a: parts(at(200, 200, 0)), b: parts(answer.Timing{DelayMS: 40})}, script: both, want: "b@49 a@216",
		},
		"timers run before the frame, and answers after it": {
			answers: answers{a: parts(at(5, 5, 0))},
			script:  func(p *page) { p.fetch(a, p.see("a")); p.nextFrame(p.see("frame")); p.after(7, p.see("timer")) },
			want:    "timer@7 frame@16 a@16",
		},
		"work off the thread takes no page time and keeps its order": {
			script: func(p *page) {
				p.offThread(9*time.Second, p.see("slow"))
				p.offThread(0, p.see("quick"))
				p.after(1, p.see("timer"))
			},
			want: "slow@0 quick@0 timer@1",
		},
		"a busy worker is waited for": {
			script: func(p *page) { p.inWorker(25*time.Second, p.see("worker")); p.after(1, p.see("timer")) }, want: "worker@0 timer@1",
		},
		"two writes to storage delay the frame": {
			script: func(p *page) { p.store(); p.store(); p.nextFrame(p.see("frame")) }, want: "frame@33",
		},
		"a socket's reply follows its message": {
			answers: answers{"ws://a": socket(answer.Message{Timing: at(50, 70, 0), Data: []byte("hello")})},
			script: func(p *page) {
				s := p.load(card.KindWebSocket, "ws://a", nil)
				s.onPart = func(data string) {
					if p.see(data)(); data == "hello" {
						s.say("echo")
					}
				}
			},
			want: "hello@99 echo@133",
		},
		"a push does not wait out the time that the captured page spent computing": {
			answers: answers{"ws://a": socket(answer.Message{Timing: at(4900, 5060, 0), Data: []byte("pushed")}), b: parts(at(200, 5000, 0))},
			script: func(p *page) {
				p.load(card.KindWebSocket, "ws://a", nil).onPart = func(data string) { p.see(data)() }
				p.fetch(b, p.see("b"))
			},
			want: "b@216 pushed@283",
		},
		"nor does a script that waited for its turn": {
			answers: answers{a: parts(held(2900, at(3000, 5060, 0))), b: parts(at(200, 5000, 0))}, script: both, want: "b@216 a@283",
		},
		"but it waits as long as its server took": {
			answers: answers{a: parts(held(2000, at(3000, 5060, 0))), b: parts(at(200, 5000, 0))}, script: both, want: "b@216 a@1016",
		},
		"a timer that ran between two answers 3 ms apart still does": {
			answers: answers{a: parts(at(40, 40, 0)), b: parts(at(43, 43, 0))}, script: timerAfterA(2), want: "a@49 timer@51 b@52",
		},
		"one that ran after both still does, though a tick lies between them": {
			answers: answers{a: parts(at(48, 48, 0)), b: parts(at(51, 51, 0))}, script: timerAfterA(10), want: "a@49 b@52 timer@59",
		},
		"an answer that a late one held back leaves room for its timer": {
			answers: answers{a: parts(at(200, 200, 0)), b: parts(at(10, 300, 0))}, script: timerAfterA(60), want: "a@216 timer@276 b@283",
		},
		"with no timer near, close answers share a tick": {
			answers: answers{a: parts(at(40, 40, 0)), b: parts(at(43, 43, 0))}, script: timerAfterA(500), want: "a@49 b@49 timer@549",
		},
		"the first format keeps its ticks": {
			format:  card.FirstFormat,
			answers: answers{a: parts(at(40, 40, 0)), b: parts(at(43, 43, 0))}, script: timerAfterA(2), want: "a@49 b@49 timer@51",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBrowser(t, &card.Card{Format: c.format}, c.answers)
			b.post(func() { c.script(&b.page) })
			b.must(b.run(1000))
			b.saw(c.want)
		})
	}
}

func TestAStreamOfCloseChunksIsNeverTakenForAPause(t *testing.T) {
	for _, gapMS := range []float64{1, 3, 4.5, 7} {
		var timings []answer.Timing
		for i := range 300 {
			timings = append(timings, at(50+float64(i)*gapMS, 50+float64(i)*gapMS, 0))
		}
		b := newBrowser(t, &card.Card{}, answers{a: parts(timings...)})
		chunks, pausedAfter, clear := 0, 0, func() {}
		b.post(func() {
			b.fetch(a, nil).onPart = func(string) {
				clear()
				chunks++
				clear = b.after(10, func() { pausedAfter += chunks })
			}
		})
		if b.must(b.run(5000)); chunks != 300 || pausedAfter != 300 {
			t.Errorf("%v ms apart: %d chunks, and the pauses came after a sum of %d", gapMS, chunks, pausedAfter)
		}
	}
}

// clickCard waits, clicks at 300 ms, and then checks.
func clickCard(format int) *card.Card {
	return &card.Card{
		Format:   format,
		Journey:  []card.Step{{Action: card.Wait}, {Action: card.Click, TimeoutMS: 60_000}, {Action: card.Expect}},
		Outcomes: []card.Outcome{{StartMS: 10}, {StartMS: 300}, {StartMS: 320}},
	}
}

func TestWhatFollowedAStepWaitsForIt(t *testing.T) {
	pushIn := func(step int) *answer.Answer {
		return socket(answer.Message{Timing: at(310, 330, step), Data: []byte("push")})
	}
	events := parts(at(20, 20, 0), at(330, 330, 2))
	events.Header.Set("Content-Type", "text/event-stream")
	for name, c := range map[string]struct {
		format int
		kind   card.Kind
		answer *answer.Answer
		// waitMS is how long step 1 takes in the replay, and seekMS how long step 2 looks for its element.
		waitMS, seekMS float64
		want           string
	}{
		"a push, however slow the steps before":    {0, card.KindWebSocket, pushIn(2), 90_000, 0, "click@90013 push@90029"},
		"a push that came in the check after":      {0, card.KindWebSocket, pushIn(3), 90_000, 0, "click@90013 push@90029"},
		"a push, while the element is long coming": {0, card.KindWebSocket, pushIn(2), 100, 50_000, "click@50131 push@50147"},
		"but not until the step would stop":        {0, card.KindWebSocket, pushIn(2), 100, 59_900, "push@59130 click@60030"},
		"an event of a stream":                     {0, card.KindEventSource, events, 90_000, 0, "part@16 click@90013 part@90029"},
		"a slow answer waits only a second":        {0, card.KindFetch, parts(at(330, 330, 2)), 5000, 0, "part@1333 click@5016"},
		"as does a push in the first format":       {card.FirstFormat, card.KindWebSocket, pushIn(2), 5000, 0, "push@1349 click@5016"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBrowser(t, clickCard(c.format), answers{a: c.answer})
			b.post(func() { b.load(c.kind, a, nil).onPart = func(data string) { b.see(data)() } })
			b.must(b.run(0))
			b.apply(StepBegan{N: 1})
			b.must(b.run(c.waitMS))
			b.must(b.pursue(CatchUp{N: 2}))
			b.must(b.run(b.Now().MS + c.seekMS))
			b.apply(StepBegan{N: 2})
			b.see("click")()
			b.apply(StepBegan{N: 3})
			b.must(b.run(b.Now().MS + 2000))
			b.saw(c.want)
		})
	}
}

func TestAStepCatchesUpWithItsCapture(t *testing.T) {
	late := parts(at(30, 280, 1))
	late.Exchange = new(0)
	for name, c := range map[string]struct {
		script func(*page)
		want   string
	}{
		"an answer that had come":         {func(p *page) { p.fetch(a, p.see("a")) }, "a@16 step@16"},
		"a request that a timer had sent": {func(p *page) { p.after(240, func() { p.fetch(a, p.see("a")) }) }, "a@283 step@283"},
		"one that is never sent":          {func(*page) {}, "step@283"},
	} {
		t.Run(name, func(t *testing.T) {
			recorded := clickCard(0)
			recorded.Exchanges = []card.Exchange{{Kind: card.KindFetch, Ending: card.EndComplete, Start: card.Moment{MS: 250, Step: 1}, End: card.Moment{MS: 280, Step: 1}}}
			b := newBrowser(t, recorded, answers{a: late})
			b.apply(StepBegan{N: 1})
			b.post(func() { c.script(&b.page) })
			b.must(b.run(0))
			b.must(b.pursue(CatchUp{N: 2}))
			b.see("step")()
			b.saw(c.want)
		})
	}
}

func TestEqualRequestsAreAnsweredInTheOrderTheyWereSent(t *testing.T) {
	b := newBrowser(t, &card.Card{}, answers{a: parts(answer.Timing{})})
	b.post(func() {
		for i, name := range []string{"first", "second"} {
			r := b.begin(card.KindFetch, http.MethodGet, a)
			r.onEnd = b.see(name)
			r.arrive(time.Duration(100-90*i)*time.Millisecond, http.MethodGet, a)
		}
	})
	b.must(b.run(100))
	b.saw("first@16 second@16")
}

func TestALoadThatIsGivenUpPushesTheClockWheneverItsTaskRuns(t *testing.T) {
	for _, afterStop := range []bool{false, true} {
		browser := newBrowser(t, &card.Card{}, answers{a: parts(at(0, 0, 0)), b: parts(at(0, 1, 0))})
		giveUpAndAskAgain := func() {
			browser.devtools(LoadEnded{ID: browser.begin(card.KindFetch, http.MethodGet, c).id})
			browser.pushedMS = browser.nativeMS + 10
			browser.fetch(b, browser.see("b"))
		}
		browser.post(func() {
			browser.fetch(a, func() {
				if afterStop {
					browser.afterStop = giveUpAndAskAgain
				} else {
					giveUpAndAskAgain()
				}
			})
		})
		browser.must(browser.run(100))
		browser.saw("b@66")
	}
}

func TestAPagesLastWriteCountsForTheNextDocument(t *testing.T) {
	browser := newBrowser(t, &card.Card{}, answers{a: parts(answer.Timing{}), b: parts(answer.Timing{})})
	browser.post(func() {
		browser.begin(card.KindFetch, http.MethodPost, a).arrive(2*time.Second, http.MethodPost, a)
		browser.load(card.KindDocument, b, browser.see("document"))
	})
	browser.must(browser.run(0))
	if browser.saw("document@0"); strings.Join(browser.asked, ", ") != "POST http://a, GET http://b" {
		t.Errorf("the answers were worked out in the order %q", browser.asked)
	}
}

func TestTimeJumpsOnlyOverNothing(t *testing.T) {
	for name, c := range map[string]struct {
		script func(*page)
		frames int
	}{
		"an idle page":         {func(*page) {}, 4},
		"a timer":              {func(p *page) { p.after(5000, func() {}) }, 7},
		"an animation":         {func(p *page) { p.animationEndMS = 5000 }, 5},
		"a loop of animations": {func(p *page) { var loop func(); loop = func() { p.nextFrame(loop) }; loop() }, 600},
	} {
		b := newBrowser(t, &card.Card{}, nil)
		b.post(func() { c.script(&b.page) })
		b.must(b.run(10_000))
		// The page says how it stands, so after the first time nobody asks.
		if frames, calls := b.counts["schedule.Frame"], b.counts["schedule.RollCall"]; frames != c.frames || calls != 1 {
			t.Errorf("%s took %d frames and %d roll calls, want %d and 1", name, frames, calls, c.frames)
		}
	}
}

func TestTheAnswersOfOneTickShareARollCall(t *testing.T) {
	b := newBrowser(t, &card.Card{}, answers{a: parts(answer.Timing{})})
	b.post(func() {
		for range 20 {
			b.fetch(a, b.see("a"))
		}
	})
	b.must(b.run(0))
	clear(b.counts)
	if b.must(b.pursue(Pass{UntilMS: 100})); len(b.seen) != 20 || b.counts["schedule.RollCall"] > 3 {
		t.Errorf("%d answers took %v", len(b.seen), b.counts)
	}
}

func TestTheLog(t *testing.T) {
	stream := parts(at(10, 10, 0), at(20, 20, 0))
	stream.Exchange = new(7)
	browser := newBrowser(t, &card.Card{}, answers{a: stream})
	browser.post(func() { browser.fetch(a, nil); browser.after(5, func() { browser.fetch(c, nil) }) })
	browser.must(browser.run(30))
	browser.apply(StepBegan{N: 1})
	want := `step 0 at 0 ms: request GET http://a
step 0 at 0 ms: GET http://a will be answered by exchange 7
step 0 at 17 ms: timers
step 0 at 17 ms: request GET http://c
step 0 at 17 ms: GET http://c will be answered with a miss
step 0 at 33 ms: frame
step 0 at 33 ms: release GET http://c
step 0 at 33 ms: release part 1 of 2 of GET http://a
step 0 at 33 ms: release part 2 of 2 of GET http://a
step 1 at 33 ms: step begins`
	if got := strings.Join(browser.Decisions(), "\n"); got != want {
		t.Errorf("the log is\n%s", got)
	}
}

func TestTheLogHasAWorkersScriptButNotTheBrowsersOwnRequests(t *testing.T) {
	for header, want := range map[string]int{"Sec-Fetch-Dest": 1, "Service-Worker": 0, "Accept": 0} {
		b := newBrowser(t, &card.Card{}, answers{a: parts(answer.Timing{})})
		r := &request{p: &b.page, onPart: func(string) {}, onEnd: func() {}}
		b.apply(Arrived{Handle: r, Method: http.MethodGet, URL: a, Header: http.Header{header: {"worker"}}})
		if b.must(b.run(0)); len(b.asked) != 1 || len(b.Decisions()) != want {
			t.Errorf("with %s, %q were answered and the log is %q", header, b.asked, b.Decisions())
		}
	}
}

// The captured page computed for a second between its two requests, and for longer before the push.
func TestWhatHoldsUpALaterAnswerIsBroughtForward(t *testing.T) {
	const push = "ws://a"
	for name, c := range map[string]struct {
		first    string
		kind     card.Kind
		format   int
		sameCode bool
		want     string
	}{
		"an answer":            {first: a, kind: card.KindFetch, sameCode: true, want: "first@49 b@49 timer@500"},
		"a push":               {first: push, kind: card.KindFetch, sameCode: true, want: "first@49 b@49 timer@500"},
		"not for a file":       {first: a, kind: card.KindImage, sameCode: true, want: "timer@500 first@1016 b@1016"},
		"not for changed code": {first: a, kind: card.KindFetch, want: "timer@500 first@1016 b@1016"},
		"not in format 1":      {first: a, kind: card.KindFetch, format: card.FirstFormat, sameCode: true, want: "timer@500 first@1016 b@1016"},
	} {
		t.Run(name, func(t *testing.T) {
			late := at(1010, 5010, 0)
			opened := socket(answer.Message{Timing: late, Data: []byte("first")})
			tab := newBrowserWith(t, Config{Card: &card.Card{Format: c.format}, SameCode: c.sameCode}, answers{a: parts(late), push: opened, b: parts(at(40, 5011, 0))})
			tab.post(func() {
				p := &tab.page
				if c.first == push {
					p.load(card.KindWebSocket, push, nil).onPart = func(data string) { p.see(data)() }
				} else {
					p.fetch(a, p.see("first"))
				}
				p.load(c.kind, b, p.see("b"))
				p.after(500, p.see("timer"))
			})
			tab.must(tab.run(2000))
			tab.saw(c.want)
		})
	}
}

func TestOnATimelineNothingComesSoonerThanInTheCapture(t *testing.T) {
	captured := &card.Card{Journey: []card.Step{{Action: card.Click}}, Outcomes: []card.Outcome{{StartMS: 3000}}}
	for timeline, want := range map[bool]string{false: "a@16 step@16", true: "a@2016 step@2999"} {
		tab := newBrowserWith(t, Config{Card: captured, SameCode: true, Timeline: timeline}, answers{a: parts(at(20, 2000, 0))})
		tab.post(func() { tab.fetch(a, tab.see("a")) })
		tab.must(tab.pursue(Settle{}))
		tab.must(tab.pursue(CatchUp{N: 1}))
		tab.see("step")()
		tab.saw(want)
	}
}
