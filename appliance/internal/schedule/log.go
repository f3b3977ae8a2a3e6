package schedule

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// longestLog bounds the lines of a log, and longestLine the characters of each.
const longestLog, longestLine = 20_000, 300

// log holds the decisions. It leaves out all that depends on real time, such as
// the rounds of a barrier, so two exact replays have the same log.
type log struct {
	on    bool
	lines []string
	// held are lines about what went on side by side, which are sorted before they are added.
	held []string
}

func line(at card.Moment, format string, args ...any) string {
	return fmt.Sprintf("step %d at %.0f ms: %.*s", at.Step, at.MS, longestLine, fmt.Sprintf(format, args...))
}

func (g *log) note(at card.Moment, format string, args ...any) {
	if g.on {
		g.add(line(at, format, args...))
	}
}

func (g *log) add(line string) {
	if len(g.lines) < longestLog {
		g.lines = append(g.lines, line)
	} else if len(g.lines) == longestLog {
		g.lines = append(g.lines, "the log is full")
	}
}

// hold notes where a load's answer comes from. The browser sends its own requests, such as preflights, as it likes.
func (g *log) hold(l *load, verb string) {
	// A worker's script is the page's, whether DevTools or the proxy tells of it first.
	ownRequest := l.ID == "" && (l.Kind != card.KindScript || l.held.Header.Get("Service-Worker") != "")
	if !g.on || l.plan.Quiet || ownRequest {
		return
	}
	source := "by the " + string(l.plan.From)
	if l.plan.From == evidence.FromMiss {
		source = "with a miss"
	} else if l.plan.Exchange != nil {
		source = "by exchange " + strconv.Itoa(*l.plan.Exchange)
	}
	g.held = append(g.held, line(l.at, "%s %s %s", l.key(), verb, source))
}

func (g *log) flush() {
	slices.Sort(g.held)
	for _, line := range g.held {
		g.add(line)
	}
	g.held = nil
}

// released notes what a load is about to be given.
func (g *log) released(at card.Moment, l *load) {
	switch parts := len(l.plan.Parts); {
	case l.sent == parts:
		g.note(at, "release message %d of %s", l.socket.delivered+1, l.URL)
	case parts > 1:
		g.note(at, "release part %d of %d of %s", l.sent+1, parts, l.key())
	default:
		g.note(at, "release %s", l.key())
	}
}

// Decisions is the log so far, if Config.Log is set.
func (s *Scheduler) Decisions() []string { return slices.Clone(s.log.lines) }
