package match

import (
	"math"
	"sort"

	"github.com/reprobox/reprobox/cardstore/card"
)

// lineup holds equal entries in recorded order, and how far the run has come in them.
type lineup struct {
	entries []*entry
	// cursor is one past the entry that was chosen last.
	cursor int
	// subsets caches the lineups that headers and ranges select.
	subsets map[string]*lineup
	telling *tellingHeaders
	byAside map[string][]*entry
}

// search is the place of the first entry whose index is at least index.
func (l *lineup) search(index int) int {
	return sort.Search(len(l.entries), func(i int) bool { return l.entries[i].index >= index })
}

func (l *lineup) nextIndex() int {
	if l.cursor == len(l.entries) {
		return math.MaxInt32
	}
	return l.entries[l.cursor].index
}

func (l *lineup) where(keep func(*entry) bool) *lineup {
	subset := &lineup{}
	for _, e := range l.entries {
		if keep(e) {
			subset.entries = append(subset.entries, e)
		}
	}
	return subset
}

// subset is where, done once for each key.
func (l *lineup) subset(key string, keep func(*entry) bool) *lineup {
	return l.cached(key, func() *lineup { return l.where(keep) })
}

func (l *lineup) cached(key string, build func() *lineup) *lineup {
	if l.subsets == nil {
		l.subsets = map[string]*lineup{}
	}
	if l.subsets[key] == nil {
		if l.subsets[key] = build(); len(l.subsets[key].entries) == len(l.entries) {
			l.subsets[key] = l
		}
	}
	return l.subsets[key]
}

// unused is the place of the first entry from lo to hi that the run has not passed.
func (l *lineup) unused(lo, hi int) int {
	next := min(max(l.cursor, lo), hi)
	for next < hi && l.entries[next].last != nil {
		next++
	}
	return next
}

// tickMS is the most by which a replay delivers an answer later than recorded.
const tickMS = 16

// choose returns the place of the entry that answers a request sent at this moment.
func (m *Matcher) choose(l *lineup, g *group, at card.Moment) (int, error) {
	lo, hi := 0, len(l.entries)
	if hi == 1 {
		return 0, nil
	}
	if !g.write || m.fromState {
		var err error
		if lo, hi, err = m.window(l, g, at); err != nil {
			return 0, err
		}
	}
	next := l.unused(lo, hi)
	switch next {
	case lo:
		return lo, nil
	case hi:
		return hi - 1, nil
	}
	before, after := m.exchange(l.entries[next-1]), m.exchange(l.entries[next])
	last := l.entries[next-1].last
	if last == nil || before.Ending == card.EndFailed && last.delivered.Load() {
		return next, nil
	}
	waited, gap := at.MS-last.at.MS, after.Start.MS-before.Start.MS
	together := overlap(before, after)
	if !g.write && !together && !last.delivered.Load() && waited < gap/2 && m.era(at) == m.era(last.at) {
		return next - 1, nil // the same read again, before its answer
	}
	if m.fromState || after.Start.Step == card.NoStep {
		return next, nil
	}
	if m.era(after.Start) > m.era(at) {
		took := max(before.End.MS-before.Start.MS, 0)
		if idle := gap - took; idle > tickMS/2 && waited-took-tickMS < idle/2 || waited > 2*gap+4*tickMS {
			return next - 1, nil // the next one belongs to an action that is still to come
		}
		return next, nil
	}
	if onSchedule := waited >= gap/2 && waited <= 2*gap+tickMS; onSchedule && !together && !g.write {
		return next, nil
	}
	// What an earlier action left over is not for this one, if it has its own.
	own := next + sort.Search(hi-next, func(i int) bool { return m.era(m.exchange(l.entries[next+i]).Start) >= m.era(at) })
	if own < hi && m.era(m.exchange(l.entries[own]).Start) == m.era(at) && m.era(last.at) < m.era(at) {
		return own, nil
	}
	return next, nil
}

// overlap reports whether the capture sent b before a had its answer.
func overlap(a, b *card.Exchange) bool {
	if a.Ending == card.EndOpen {
		return b.Start.MS-a.Start.MS < togetherMS
	}
	return b.Start.MS < a.End.MS
}

// togetherMS is how close two requests are that one task sent.
const togetherMS = 30

// era is the last step that acted on the page. Steps that watch cause no requests.
func (m *Matcher) era(at card.Moment) int {
	switch {
	case at.Step < 0:
		return 0
	case at.Step >= len(m.eras):
		return at.Step
	}
	return m.eras[at.Step]
}

func erasOf(journey []card.Step) []int {
	eras := make([]int, len(journey)+1)
	for i, step := range journey {
		eras[i+1] = i + 1
		if step.Action.Watches() {
			eras[i+1] = eras[i]
		}
	}
	return eras
}

// withoutAbandoned drops each read that the page gave up at once for an equal
// one. A page that does so again never sees the answer, and one that does not needs it.
func (m *Matcher) withoutAbandoned(l *lineup) *lineup {
	answered := func(x *card.Exchange) bool {
		return x.Ending == card.EndComplete || x.Ending == card.EndOpen && x.Response != nil && (x.Response.Body != nil || len(x.Messages) > 0)
	}
	place := -1
	return l.subset("kept", func(e *entry) bool {
		place++
		x := m.exchange(e)
		if x.Ending != card.EndOpen || answered(x) {
			return true
		}
		if place > 0 && answered(m.exchange(l.entries[place-1])) && overlap(m.exchange(l.entries[place-1]), x) {
			return false
		}
		return place+1 == len(l.entries) || !answered(m.exchange(l.entries[place+1])) || !overlap(x, m.exchange(l.entries[place+1]))
	})
}
