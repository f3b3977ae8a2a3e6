package match

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// filled is a hole with the content that this run gave it.
type filled struct {
	hole
	field   field
	content string
	// pin is the recorded value for which content stands, if that is settled.
	pin string
}

// fit is a group that a request matches, and the entries that agree with the run so far.
type fit struct {
	group  *group
	holes  []filled
	lineup *lineup
}

// fits returns the groups of tables that fields match, the most literal first.
func (m *Matcher) fits(fields []field, now int64, tables ...*table) []fit {
	var fits []fit
	for _, t := range tables {
		for _, g := range t.similar(fields) {
			if f, ok := m.fit(g, fields, now); ok {
				fits = append(fits, f)
			}
		}
	}
	slices.SortStableFunc(fits, func(a, b fit) int {
		if more := a.loose() - b.loose(); more != 0 {
			return more
		}
		if more := min(len(m.exact(b)), 1) - min(len(m.exact(a)), 1); m.ownCode && more != 0 {
			return more
		}
		return a.lineup.nextIndex() - b.lineup.nextIndex()
	})
	return fits
}

// loose counts the holes whose content says nothing of which entry is meant.
func (f fit) loose() int {
	n := 0
	for _, h := range f.holes {
		if h.pin == "" {
			n++
		}
	}
	return n
}

func (m *Matcher) fit(g *group, fields []field, now int64) (fit, bool) {
	f := fit{group: g}
	for _, s := range g.slots {
		holes, ok := m.fillSlot(g, s, len(f.holes), fields[s.field], now)
		if !ok {
			return fit{}, false
		}
		f.holes = append(f.holes, holes...)
	}
	f.lineup = g.holding(f.holes)
	if len(f.lineup.entries) > 0 && m.isRetry(f) {
		for i, h := range f.holes {
			// A request about another thing is no retry.
			if _, tied := m.ties.olds[h.content]; tied && !isIdentity(h.field) && m.ties.news[h.pin].by == f.lineup.entries[0] {
				f.holes[i].pin = ""
			}
		}
		f.lineup = g.holding(f.holes)
	}
	return f, len(f.lineup.entries) > 0
}

// isRetry reports whether a request repeats a failed one whose retry, in the
// capture, carried a newly minted value.
func (m *Matcher) isRetry(f fit) bool {
	tried := f.lineup.entries[0]
	if f.group.message || len(f.lineup.entries) > 1 || tried.last == nil || !tried.last.delivered.Load() {
		return false
	}
	x := m.exchange(tried)
	return x.Ending == card.EndFailed || x.Response != nil &&
		(x.Response.Status >= http.StatusInternalServerError || x.Response.Status == http.StatusTooManyRequests)
}

// fillSlot reads one field. first is the number of the slot's first hole in its group.
func (m *Matcher) fillSlot(g *group, s slot, first int, f field, now int64) ([]filled, bool) {
	recorded := func(i int, content string) bool { return len(g.byOld[first+i][content]) > 0 }
	minted := func(i int, content string) bool {
		return m.minted(s.holes[i], f, content, now) || m.mintedButForEdge(s.holes[i], s.olds[i], content) ||
			m.looksMinted(s.holes[i], s.olds[i], content, now)
	}
	contents, ok := s.fill(f.value, func(i int, content string) bool { return recorded(i, content) || minted(i, content) })
	if !ok {
		return nil, false
	}
	holes := make([]filled, len(contents))
	for i, content := range contents {
		h := filled{hole: s.holes[i], field: f, content: content}
		old, tied := m.ties.olds[content]
		switch {
		case h.kind == holeSecret && recorded(i, content):
			h.pin = content
		case tied && h.kind == holeRandom:
			h.pin = old
		case tied && h.kind == holeClock && len(contents) == 1 && isIdentity(f) && recorded(i, old):
			h.pin = old
		case !minted(i, content):
			h.pin = content
		}
		holes[i] = h
	}
	return holes, true
}

// mintedButForEdge allows for a hole that took in a character of the text beside
// it, because that happened to continue the recorded draw.
func (m *Matcher) mintedButForEdge(h hole, old, content string) bool {
	if h.kind != holeRandom || len(content) <= gram {
		return false
	}
	last := len(content) - 1
	return content[0] == old[0] && m.ledger.isRandom(content[1:]) ||
		content[last] == old[len(old)-1] && m.ledger.isRandom(content[:last])
}

var identityName = regexp.MustCompile(`^path |[ ._]id$|Id$|ID$`)

// isIdentity reports whether a time in this field names a thing.
func isIdentity(f field) bool { return identityName.MatchString(f.name) }

// holding returns the entries whose holes held the pins.
func (g *group) holding(holes []filled) *lineup {
	var key strings.Builder
	entries := g.all.entries
	for i, h := range holes {
		if h.pin == "" || len(g.byOld[i][h.pin]) == len(g.all.entries) {
			continue
		}
		key.WriteString(strconv.Itoa(i) + strconv.Quote(h.pin))
		if len(g.byOld[i][h.pin]) < len(entries) {
			entries = g.byOld[i][h.pin]
		}
	}
	if key.Len() == 0 {
		return &g.all
	}
	if g.pinned == nil {
		g.pinned = map[string]*lineup{}
	}
	if g.pinned[key.String()] == nil {
		g.pinned[key.String()] = (&lineup{entries: entries}).where(func(e *entry) bool {
			for i, h := range holes {
				if h.pin != "" && e.olds[i] != h.pin {
					return false
				}
			}
			return true
		})
	}
	return g.pinned[key.String()]
}

// agrees reports whether e can answer without giving one thing's answer to another.
func (m *Matcher) agrees(f fit, e *entry) bool {
	seen := map[string]string{}
	for i, h := range f.holes {
		if h.kind != holeRandom && (h.kind != holeClock || !strings.HasPrefix(h.field.name, "path ")) {
			continue
		}
		old := e.olds[i]
		if other, ok := seen[old]; ok && other != h.content && h.kind == holeRandom {
			return false
		}
		seen[old] = h.content
		if t, ok := m.ties.news[old]; ok && h.pin == "" && t.content != h.content && !e.is(t.by) {
			return false
		}
	}
	return true
}

// verbatim returns the first unused entry whose holes held just what they hold now.
func (f fit) verbatim(l *lineup) *entry {
	for i, h := range f.holes {
		if h.kind != holeRandom && h.shift == 0 || h.pin != "" {
			continue
		}
		for _, e := range f.group.byOld[i][h.content] {
			if at := l.search(e.index); e.last == nil && at < len(l.entries) && l.entries[at] == e {
				return e
			}
		}
		return nil
	}
	return nil
}
