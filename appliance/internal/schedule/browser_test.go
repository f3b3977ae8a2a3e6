package schedule_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	. "github.com/reprobox/reprobox/appliance/internal/schedule"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// browser stands for Chromium and its driver, on a real clock that is only a number.
type browser struct {
	*Scheduler
	page
	t       *testing.T
	answers map[string]*answer.Answer

	real   time.Duration
	future []happening
	// dice makes things late, and so reorders them. Without it all takes a millisecond.
	dice *rand.Rand
	// loses picks the events that never arrive.
	loses func(Event) bool
	// devtoolsAt is when the tab's latest event arrives: its events keep their order.
	devtoolsAt time.Duration
	alarms     int
	// counts holds how often each kind of action was performed.
	counts map[string]int
}

type happening struct {
	at time.Duration
	do func()
}

var tab, thread = Target{Handle: "tab"}, Target{Handle: "thread", Worker: true}

func newBrowser(t *testing.T, c *card.Card, answers map[string]*answer.Answer) *browser {
	return newBrowserWith(t, Config{Card: c}, answers)
}

func newBrowserWith(t *testing.T, config Config, answers map[string]*answer.Answer) *browser {
	config.Log = true
	b := &browser{
		Scheduler: New(config), t: t, answers: answers, counts: map[string]int{},
		loses: func(Event) bool { return false },
	}
	b.b = b
	b.apply(RealmsChanged{Realms: []Realm{{Handle: "document", Target: tab}}})
	return b
}

func (b *browser) lag() time.Duration {
	if b.dice == nil {
		return time.Millisecond
	}
	limits := []time.Duration{100 * time.Microsecond, time.Millisecond, time.Millisecond, 20 * time.Millisecond, 300 * time.Millisecond}
	return time.Duration(b.dice.Int64N(int64(limits[b.dice.IntN(len(limits))])))
}

func (b *browser) in(d time.Duration, do func()) {
	h := happening{b.real + d, do}
	at, _ := slices.BinarySearchFunc(b.future, h.at+1, func(h happening, at time.Duration) int { return int(h.at - at) })
	b.future = slices.Insert(b.future, at, h)
}

// devtools sends an event of the tab's.
func (b *browser) devtools(e Event) {
	b.devtoolsAt = max(b.devtoolsAt, b.real+b.lag())
	b.in(b.devtoolsAt-b.real, func() { b.apply(e) })
}

func (b *browser) apply(e Event) {
	if !b.loses(e) {
		b.carryOut(b.Apply(b.real, e))
	}
}

// idle lets real time pass, up to the first thing that happens if early is set.
func (b *browser) idle(d time.Duration, early bool) {
	for end := b.real + d; ; {
		if len(b.future) == 0 || b.future[0].at > end {
			b.real = end
			return
		}
		h := b.future[0]
		b.real, b.future = h.at, b.future[1:]
		if h.do(); early {
			return
		}
	}
}

// reply ends a command: all that the tab has told so far comes first.
func (b *browser) reply() { b.idle(max(b.devtoolsAt-b.real, b.lag()), false) }

func (b *browser) pursue(goal Goal) error {
	for b.Pursue(goal); b.real < 24*time.Hour; {
		effects, action, err := b.Next(b.real)
		if b.carryOut(effects); action == nil {
			return err
		}
		b.counts[fmt.Sprintf("%T", action)]++
		b.perform(action)
	}
	b.t.Fatal("the scheduler waits for ever")
	return nil
}

func (b *browser) perform(action Action) {
	switch a := action.(type) {
	case RunFor:
		b.runTasks()
		b.nativeMS = max(b.nativeMS+a.Duration.Seconds()*1000, b.pushedMS)
		b.devtools(TasksRan{})
		if task := b.afterStop; task != nil {
			b.afterStop = nil
			task()
		}
		b.reply()
	case Wait:
		b.idle(a.Limit, true)
	case RollCall:
		if slices.Contains(a.Realms, "worker") {
			b.askWorker()
		}
		if math.Abs(b.nativeMS-a.NativeMS) > 3 {
			b.devtools(ClockRead{NativeMS: b.nativeMS})
		}
		b.devtools(Reported{Realm: "document", Report: b.report(), Answer: true})
		b.reply()
	case HandOver:
		b.handOver()
	case Advance:
		b.advance(a.PageMS)
	case Frame:
		if math.Abs(b.nativeMS-a.PageMS) > 0.06 {
			b.t.Errorf("the frame at %v ms finds Chromium's clock at %v", a.PageMS, b.nativeMS)
		}
		b.advance(a.AdvanceMS)
		b.frame()
		b.reply()
	case ReadClock:
		b.devtools(ClockRead{NativeMS: b.nativeMS})
		b.reply()
	case AskAnimations:
		if b.animationEndMS > b.clockMS {
			b.apply(AnimationEnds{PageMS: b.animationEndMS})
		}
	case Decide:
		b.decide(a)
		b.idle(b.lag(), false)
	}
}

func (b *browser) decide(d Decide) {
	for _, q := range d.Questions {
		plan := answer.Answer{From: evidence.FromMiss, Miss: &evidence.Miss{}, Parts: []answer.Part{{Ending: card.EndFailed}}}
		if known := b.answers[q.Request.URL]; known != nil {
			plan = *known
		}
		b.asked = append(b.asked, q.Request.Method+" "+q.Request.URL)
		b.apply(Decided{Question: q, Plan: &plan})
	}
}

func (b *browser) carryOut(effects []Effect) {
	for _, effect := range effects {
		switch e := effect.(type) {
		case Send:
			e.To.(*request).receive(e.Plan.Parts[e.Part], e.Part == 0)
		case SendMessage:
			e.To.(*request).hear(string(e.Message.Data))
		case Decide:
			b.in(b.lag(), func() { b.decide(e) })
		case Alarm:
			b.alarms++
			alarm := b.alarms
			b.in(e.After, func() {
				if alarm == b.alarms {
					b.apply(Woke{})
				}
			})
		}
	}
}

// run settles the page, and then lets page time pass up to untilMS.
func (b *browser) run(untilMS float64) error {
	err := b.pursue(Settle{})
	for err == nil && b.Now().MS < untilMS {
		err = b.pursue(Pass{UntilMS: untilMS})
	}
	return err
}

func (b *browser) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// page is the document. Its tasks run only in a RunFor, and it tells its status after each.
type page struct {
	b *browser
	// seen is what its code has noted, and asked the requests in the order they were answered.
	seen, asked       []string
	clockMS, nativeMS float64
	limitMS           float64
	animationEndMS    float64

	// afterStop is a task that runs although the clock has just stopped, and pushedMS where the next RunFor takes that clock.
	afterStop func()
	pushedMS  float64

	tasks, callbacks []func()
	timers           []*timer
	jobs             []*job
	serial, activity int
	requests         int
	worker           worker
}

type timer struct {
	dueMS float64
	run   func()
}

type job struct {
	done bool
	then func()
}

func (p *page) see(what string) func() {
	return func() { p.seen = append(p.seen, fmt.Sprintf("%s@%.0f", what, p.clockMS)) }
}

func (p *page) post(task func()) { p.tasks = append(p.tasks, task) }

func (p *page) report() Report {
	p.serial++
	r := Report{Serial: p.serial, Activity: p.activity, WantsFrame: len(p.callbacks) > 0}
	if slices.ContainsFunc(p.jobs, func(j *job) bool { return !j.done }) {
		r.Busy = "work"
	}
	r.Ready = slices.ContainsFunc(p.jobs, func(j *job) bool { return j.done })
	if len(p.timers) > 0 {
		r.NextMS = new(p.timers[0].dueMS)
	}
	return r
}

func (p *page) tell() { p.b.devtools(Reported{Realm: "document", Report: p.report()}) }

func (p *page) runTasks() {
	for len(p.tasks) > 0 || (len(p.timers) > 0 && p.timers[0].dueMS <= p.limitMS) {
		var task func()
		if len(p.tasks) > 0 {
			task, p.tasks = p.tasks[0], p.tasks[1:]
		} else {
			p.clockMS, task, p.timers = max(p.clockMS, p.timers[0].dueMS), p.timers[0].run, p.timers[1:]
			p.activity++
		}
		task()
		p.tell()
	}
	p.clockMS = p.limitMS
}

func (p *page) advance(pageMS float64) {
	if p.limitMS = max(p.limitMS, math.Floor(pageMS)); len(p.timers) == 0 || p.timers[0].dueMS > p.limitMS {
		p.clockMS = p.limitMS
	}
}

func (p *page) frame() {
	callbacks := p.callbacks
	p.callbacks = nil
	for _, callback := range callbacks {
		p.activity++
		callback()
		p.tell()
	}
}

func (p *page) nextFrame(callback func()) { p.callbacks = append(p.callbacks, callback) }

// after sets a timer, and returns what clears it.
func (p *page) after(ms float64, run func()) (clear func()) {
	t := &timer{p.clockMS + ms, run}
	at := len(p.timers)
	for at > 0 && p.timers[at-1].dueMS > t.dueMS {
		at--
	}
	p.timers = slices.Insert(p.timers, at, t)
	return func() { p.timers = slices.DeleteFunc(p.timers, func(other *timer) bool { return other == t }) }
}

// offThread does work that takes real time, and whose result waits for a HandOver.
func (p *page) offThread(takes time.Duration, then func()) {
	j := &job{then: then}
	p.jobs = append(p.jobs, j)
	p.b.in(takes, func() { p.post(func() { j.done = true; p.activity++ }) })
}

func (p *page) handOver() {
	p.jobs = slices.DeleteFunc(p.jobs, func(j *job) bool {
		if j.done {
			p.post(j.then)
		}
		return j.done
	})
	p.activity++
	p.tell()
}

// store writes to Web Storage, whose receipt pushes Chromium's clock whenever it comes.
func (p *page) store() {
	p.b.devtools(Stored{})
	pushedMS := p.nativeMS + 10
	p.b.in(p.b.lag(), func() { p.nativeMS = max(p.nativeMS, pushedMS) })
}

// worker is a thread that takes real time over each message, and answers no question meanwhile.
type worker struct {
	started          bool
	freeAt           time.Duration
	serial, activity int
}

func (p *page) inWorker(takes time.Duration, then func()) {
	w := &p.worker
	if !w.started {
		w.started = true
		p.b.devtools(RealmsChanged{Realms: []Realm{{Handle: "document", Target: tab}, {Handle: "worker", Target: thread}}})
	}
	p.activity++
	w.freeAt = max(w.freeAt, p.b.real) + takes
	p.b.in(w.freeAt-p.b.real, func() {
		w.activity++
		p.post(func() { p.jobs = append(p.jobs, &job{done: true, then: then}); p.activity++ })
	})
}

func (p *page) askWorker() {
	w := &p.worker
	p.b.in(max(w.freeAt-p.b.real, 0), func() {
		w.serial++
		report := Report{Serial: w.serial, Activity: w.activity}
		p.b.in(p.b.lag(), func() { p.b.apply(Reported{Realm: "worker", Report: report, Answer: true}) })
	})
}

// request is a load of the page's. DevTools and the proxy each hear of it in their own time.
type request struct {
	p  *page
	id string
	// onPart runs for each part that has bytes and for each message, onEnd when the load is over.
	onPart func(data string)
	onEnd  func()
}

func (p *page) begin(kind card.Kind, method, url string) *request {
	p.requests++
	r := &request{p: p, id: strconv.Itoa(p.requests), onPart: func(string) {}, onEnd: func() {}}
	p.b.devtools(LoadBegan{
		ID: r.id, Target: tab, Method: method, URL: url, Kind: kind, TopLevel: kind == card.KindDocument, Frame: "top", Loader: "first",
	})
	return r
}

func (r *request) arrive(after time.Duration, method, url string) {
	order := uint64(r.p.requests)
	r.p.b.in(after, func() {
		r.p.b.apply(Arrived{Handle: r, Method: method, URL: url, Header: http.Header{}, Order: order, Connection: Connection{Handle: "h2", Capacity: 256, Carries: "http://"}})
	})
}

func (p *page) load(kind card.Kind, url string, onEnd func()) *request {
	r := p.begin(kind, http.MethodGet, url)
	r.arrive(p.b.lag(), http.MethodGet, url)
	if onEnd != nil {
		r.onEnd = onEnd
	}
	return r
}

func (p *page) fetch(url string, onEnd func()) *request { return p.load(card.KindFetch, url, onEnd) }

func (r *request) take(task func()) { r.p.b.in(r.p.b.lag(), func() { r.p.post(task) }) }

func (r *request) receive(part answer.Part, first bool) {
	b := r.p.b
	if part.Ending != card.EndOpen {
		b.in(b.lag(), func() { b.apply(Left{Request: r}) })
	}
	r.take(func() {
		if first && part.Ending != card.EndFailed {
			b.devtools(LoadAnswered{ID: r.id})
		}
		if part.Size > 0 {
			b.devtools(LoadAdvanced{ID: r.id, Bytes: part.Size})
			r.onPart("part")
		}
		if part.Ending != card.EndOpen {
			b.devtools(LoadEnded{ID: r.id})
			r.onEnd()
		}
	})
}

func (r *request) hear(data string) {
	r.take(func() {
		r.p.b.devtools(SocketUsed{ID: r.id})
		r.onPart(data)
	})
}

func (r *request) say(data string) {
	b := r.p.b
	b.devtools(SocketUsed{ID: r.id, Sent: true})
	b.in(b.lag(), func() { b.apply(Heard{Request: r, Data: []byte(data)}) })
}

// at is the timing of something that took delayMS, and ended at recordedMS in a step of the capture.
func at(delayMS, recordedMS float64, step int) answer.Timing {
	return answer.Timing{DelayMS: delayMS, Recorded: &card.Moment{MS: recordedMS, Step: step}}
}

// parts is an answer that ends with its last part.
func parts(timings ...answer.Timing) *answer.Answer {
	a := &answer.Answer{From: evidence.FromCard, Status: http.StatusOK, Header: http.Header{}}
	for _, timing := range timings {
		a.Parts = append(a.Parts, answer.Part{Timing: timing, Size: 2000, Ending: card.EndOpen})
	}
	a.Parts[len(a.Parts)-1].Ending = card.EndComplete
	return a
}

// server is a socket's other end. It begins with its pushes, and gives each message back after 30 ms.
type server []answer.Message

func (s server) Opened() []answer.Message { return s }

func (server) Heard(data []byte, _ bool) ([]answer.Message, *evidence.Miss) {
	return []answer.Message{{Timing: answer.Timing{DelayMS: 30}, Data: data}}, nil
}

func socket(pushes ...answer.Message) *answer.Answer {
	return &answer.Answer{From: evidence.FromCard, Status: http.StatusSwitchingProtocols, Parts: []answer.Part{{Ending: card.EndOpen}}, Socket: server(pushes)}
}
