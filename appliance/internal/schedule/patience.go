package schedule

import (
	"fmt"
	"time"
)

// Real time decides nothing that the page can see. When one of these runs out, either the
// replay ends with a [Stall], or it presumes that something will never come, and ends so if it does.
const (
	// patience is how long the barrier waits without any progress.
	patience = 10 * time.Second
	// workerPatience is how long a worker may stay away from its event loop, as a page may.
	workerPatience = 30 * time.Second
	// navigationPatience is for a navigation that need not send a request.
	navigationPatience = time.Second
	// lastWritePatience is for a write that a page sent as it left, which may have been refused unseen.
	lastWritePatience = 3 * time.Second
	// throttlePatience is for a request that Chromium may be keeping back behind others.
	throttlePatience = time.Second
	// flushAfter is how long a request waits at the proxy before DevTools is made
	// to tell of it. By itself it does so only when the page's task has ended.
	flushAfter = 250 * time.Millisecond
	// strayAfter is how long DevTools then has, before the request is taken for one of the browser's own.
	strayAfter = 1500 * time.Millisecond
)

// Stall ends a replay that could go on only by leaving something behind.
type Stall struct {
	Step int
	What string
}

func (e *Stall) Error() string { return fmt.Sprintf("step %d: %s", e.Step, e.What) }

func (s *Scheduler) giveUp(format string, args ...any) {
	what := fmt.Sprintf(format, args...)
	s.log.note(s.now, "give up: %s", what)
	s.fail(&Stall{Step: s.now.Step, What: what})
}

// cameLate ends a replay that had gone on without something.
func (s *Scheduler) cameLate(what string) {
	s.giveUp("%s came after the replay had stopped waiting for it", what)
}

// longestLap is the most that counts between two readings of a stopwatch. What takes
// longer is a task of the page's or a machine that stood still, and was no wait.
const longestLap = 500 * time.Millisecond

// stopwatch measures a wait, from its first reading after a reset.
type stopwatch struct {
	running      bool
	last, waited time.Duration
}

func (w *stopwatch) reset() { *w = stopwatch{} }

func (w *stopwatch) read(real time.Duration) time.Duration {
	if w.running {
		w.waited += min(real-w.last, longestLap)
	}
	w.running, w.last = true, real
	return w.waited
}
