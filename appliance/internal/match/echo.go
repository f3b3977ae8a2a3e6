package match

import (
	"net/url"
	"strings"
	"sync"
)

// ties holds which value of this run stands for which recorded one.
type ties struct {
	news map[string]tie
	olds map[string]string
	// changed holds the ties that later answers must echo.
	changed swaps
}

type tie struct {
	content string
	// by is the entry that made the tie, which may make it anew when it is used again.
	by *entry
}

// swaps replaces recorded values with new ones.
type swaps struct {
	mu     sync.RWMutex
	finder finder
	to     map[string]string
	added  int
}

func (s *swaps) add(old, content string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.to == nil {
		s.to = map[string]string{}
	}
	s.added++
	for _, spell := range []func(string) string{url.QueryEscape, escapeComponent, escapeSlashes, strings.Clone} {
		s.to[spell(old)] = spell(content)
		s.finder.add(spell(old))
	}
}

func escapeComponent(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

func escapeSlashes(text string) string { return strings.ReplaceAll(text, "/", `\/`) }

// tie notes that e's holes now hold these contents, for this answer and, where
// a value can name something, for the rest of the run.
func (m *Matcher) tie(echo *Echo, e *entry, olds []string, holes []filled, write bool) {
	for i, h := range holes {
		old := olds[i]
		if h.kind == holeSecret {
			continue
		}
		earlier, wasTied := m.ties.news[old]
		differs := old != h.content || wasTied && earlier.content != old
		// A short time would also be found where it means something else.
		const distinctive = 8
		// A message's replies keep its values, even once the socket has been opened again with others.
		if (differs || e.message != nil && h.kind == holeRandom) && (len(old) >= distinctive || h.kind == holeRandom) {
			echo.own.add(old, h.content)
		}
		t, isTime := parseInstant(old, m.card.StartTime.UnixMilli())
		if h.kind != holeRandom && (h.kind != holeClock || !write || isTime && t.coarse) {
			continue
		}
		if !wasTied {
			earlier.by = e
		}
		m.ties.news[old], m.ties.olds[h.content] = tie{h.content, earlier.by}, old
		if differs {
			m.ties.changed.add(old, h.content)
		}
	}
}

// Echo puts the values that this run minted in place of the recorded ones.
type Echo struct {
	own swaps
	run *swaps
}

func (m *Matcher) newEcho() *Echo { return &Echo{run: &m.ties.changed} }

// Needed reports whether any value differs, so that an answer must be read at all.
func (e *Echo) Needed() bool {
	if e == nil {
		return false
	}
	e.run.mu.RLock()
	defer e.run.mu.RUnlock()
	return e.Own() || !e.run.finder.empty()
}

// Version changes whenever a later request gives the echo more to replace.
func (e *Echo) Version() int {
	e.run.mu.RLock()
	defer e.run.mu.RUnlock()
	return e.run.added
}

// Own reports whether a value of this very request differs.
func (e *Echo) Own() bool { return e != nil && !e.own.finder.empty() }

// Text echoes in a string.
func (e *Echo) Text(text string) string {
	if !e.Needed() {
		return text
	}
	return string(e.Bytes([]byte(text), nil))
}

// Bytes echoes in data, and moves the ascending offsets in cuts along. It
// returns data itself when there is nothing to replace.
func (e *Echo) Bytes(data []byte, cuts []int64) []byte {
	if !e.Needed() {
		return data
	}
	e.run.mu.RLock()
	defer e.run.mu.RUnlock()
	found := find(data, &e.own.finder, &e.run.finder)
	if len(found) == 0 {
		return data
	}
	out := make([]byte, 0, len(data))
	from := 0
	for _, at := range found {
		old := data[at.start:at.end]
		content, ok := e.own.to[string(old)]
		if !ok {
			content = e.run.to[string(old)]
		}
		for ; len(cuts) > 0 && cuts[0] < int64(at.end); cuts = cuts[1:] {
			cuts[0] = min(cuts[0], int64(at.start+len(content))) + int64(len(out)-from)
		}
		out = append(append(out, data[from:at.start]...), content...)
		from = at.end
	}
	for i := range cuts {
		cuts[i] += int64(len(out) - from)
	}
	return append(out, data[from:]...)
}
