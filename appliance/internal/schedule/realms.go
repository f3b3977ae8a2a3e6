package schedule

import (
	"math"
	"slices"
)

// Realm is the global scope of a document or a worker.
type Realm struct {
	Handle Handle
	Target Target
}

// Report is how a realm stands. A realm gives one whenever that changes.
type Report struct {
	// Serial grows with each report of a realm. It is 0 from a realm that runs no script of ours.
	Serial int `json:"serial"`
	// Busy names unfinished work.
	Busy string `json:"busy"`
	// Unwatched is set when the realm cannot tell when that changes, and must be asked.
	Unwatched bool `json:"unwatched"`
	// Ready is set when finished work waits for a HandOver.
	Ready bool `json:"ready"`
	// NextMS is the page time of the next timer.
	NextMS *float64 `json:"next"`
	// WantsFrame is set while the page animates by script or scrolls.
	WantsFrame bool `json:"wantsFrame"`
	// Activity grows whenever the page's own code may have run.
	Activity int `json:"activity"`

	// Parked is set while a worker is in Atomics.wait, until another thread wakes it.
	Parked bool `json:"parked"`
	// Overslept is set once a parked worker has gone on by itself.
	Overslept bool `json:"overslept"`
	// Wakes is the waits that the realm has ended with Atomics.notify, less those of its own that were ended so.
	Wakes int `json:"wakes"`

	// Installing is set while a service worker of this document is on its way.
	Installing bool `json:"installing"`
	// Letters is the messages sent to or from service workers, less those received.
	Letters int `json:"letters"`
	// Extending is set while a service worker holds up its own installation.
	Extending bool `json:"extending"`
	// Answering lists the URLs that a service worker is working out answers for.
	Answering []string `json:"answering"`
}

type realm struct {
	Realm
	report Report
	// known is set once it has answered a roll call, and asked while it owes an answer.
	known, asked bool
}

func (e RealmsChanged) apply(s *Scheduler) {
	before := s.realms
	s.realms = make([]*realm, len(e.Realms))
	for i, r := range e.Realms {
		if s.realms[i] = findRealm(before, r.Handle); s.realms[i] == nil {
			s.realms[i] = &realm{Realm: r}
		}
	}
	// A realm that has gone takes its counts along, and receives nothing more.
	if slices.ContainsFunc(before, func(r *realm) bool { return !slices.Contains(s.realms, r) }) {
		s.settled = s.survey().counts
	}
	s.barrier.born = s.barrier.born || e.NewDocument
	s.barrier.stir()
}

func findRealm(realms []*realm, handle Handle) *realm {
	if i := slices.IndexFunc(realms, func(r *realm) bool { return r.Handle == handle }); i >= 0 {
		return realms[i]
	}
	return nil
}

func (e Reported) apply(s *Scheduler) {
	r := findRealm(s.realms, e.Realm)
	if r == nil {
		return
	}
	if e.Answer {
		r.known, r.asked = true, false
	}
	if e.Report.Serial <= r.report.Serial {
		return
	}
	if e.Report.Activity != r.report.Activity {
		s.barrier.progress()
	}
	r.report = e.Report
	if e.Report.Overslept {
		s.giveUp("a worker that had seemed idle in Atomics.wait went on by itself, at a real time")
	}
	if !e.Answer {
		s.barrier.stirred = true
		// Work off the thread may push Chromium's clock.
		s.barrier.doubt = s.barrier.doubt || e.Report.Unwatched || (e.Report.Busy != "" && e.Report.Busy != busyWithTimers)
	}
}

// busyWithTimers is the Busy of a realm whose due timers have not all run.
const busyWithTimers = "timers"

// inTransit counts what one realm has sent and another has yet to receive.
type inTransit struct{ letters, wakes int }

// survey is how all realms stand.
type survey struct {
	busy        string
	ready       Handle
	nextTimerMS float64
	wantsFrame  bool
	activity    int
	counts      inTransit
	// unwatched is set when some realm's report may be out of date.
	unwatched bool
	// threads is set when some realm runs on a thread of its own, and tabs when there are several.
	threads, tabs bool
	// serviceWorker is set when one exists; answering holds the URLs that it is working on.
	serviceWorker bool
	answering     []string
}

func (s *Scheduler) survey() survey {
	v := survey{nextTimerMS: math.Inf(1)}
	var installing, extending, parked bool
	for _, r := range s.realms {
		report := r.report
		if v.busy == "" {
			v.busy = report.Busy
		}
		if v.ready == nil && report.Ready {
			v.ready = r.Handle
		}
		if report.NextMS != nil {
			v.nextTimerMS = min(v.nextTimerMS, *report.NextMS)
		}
		v.wantsFrame = v.wantsFrame || report.WantsFrame
		// The 1 makes a new realm count as activity.
		v.activity += 1 + report.Activity
		v.unwatched = v.unwatched || (!r.known && !report.Parked) || report.Unwatched || report.Installing
		v.threads = v.threads || r.Target.Worker
		v.tabs = v.tabs || r.Target != s.realms[0].Target
		v.serviceWorker = v.serviceWorker || r.Target.ServiceWorker
		v.answering = append(v.answering, report.Answering...)
		v.counts = inTransit{v.counts.letters + report.Letters, v.counts.wakes + report.Wakes}
		installing, extending, parked = installing || report.Installing, extending || report.Extending, parked || report.Parked
	}
	switch {
	case v.busy != "":
	case installing && !extending:
		v.busy = "a service worker's installation"
	case v.counts.letters > s.settled.letters:
		v.busy = "a service worker's message"
	case parked && v.counts.wakes > s.settled.wakes:
		v.busy = "a worker that was woken"
	}
	return v
}

// workerOwesAnswer reports whether a worker has not come back to its event loop since it was asked.
func (s *Scheduler) workerOwesAnswer() bool {
	return slices.ContainsFunc(s.realms, func(r *realm) bool { return r.asked && !r.report.Parked })
}
