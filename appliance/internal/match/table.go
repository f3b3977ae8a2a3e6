package match

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/reprobox/reprobox/cardstore/card"
)

// entry is one recorded request, operation of a batch, or client message.
type entry struct {
	// index is the place of its exchange in the card, or of its message in the exchange.
	index int
	// operation is its place in a batch, or NoOperation.
	operation int
	// batchSize is the number of operations sent with it.
	batchSize int
	// olds is what the holes of its group held.
	olds  []string
	aside setAside
	// last is its latest use in this run.
	last *use
	// message is set for a socket's. Each time that the socket is opened, it has a new entry.
	message *card.Message
}

// is reports whether two entries stand for the same recording.
func (e *entry) is(other *entry) bool {
	return e == other || e.message != nil && other != nil && e.message == other.message
}

type use struct {
	at        card.Moment
	delivered atomic.Bool
}

// slot is a field that has holes.
type slot struct {
	field int
	*template
}

// group holds entries that mean the same but for what their holes held.
type group struct {
	// meaning is that of the first entry.
	meaning
	slots []slot
	all   lineup
	// byOld holds, for each hole, the entries by what it held.
	byOld []map[string][]*entry
	// pinned caches the lineups of the entries that hold certain values.
	pinned map[string]*lineup
}

type digest [sha256.Size]byte

// table finds groups in time that does not depend on their number: by the names
// of the fields, then by the values of those that have no holes.
type table struct {
	layouts map[digest][]*layout
	known   map[string]*group
	groups  []*group
}

// layout holds the groups that have the same fields, with holes in the same ones.
type layout struct {
	open   []int
	groups map[digest][]*group
}

func hashFields(fields []field, skip []int, part func(field) string) digest {
	var text []byte
	for i, f := range fields {
		if len(skip) > 0 && skip[0] == i {
			skip = skip[1:]
			continue
		}
		value := part(f)
		text = append(binary.AppendVarint(text, int64(len(value))), value...)
		if f.bare {
			text = append(text, 1)
		} else {
			text = append(text, 0)
		}
	}
	return sha256.Sum256(text)
}

func nameOf(f field) string  { return f.name }
func valueOf(f field) string { return f.value }

func (t *table) add(m meaning, e *entry, c cutter) {
	if t.known == nil {
		t.layouts, t.known = map[digest][]*layout{}, map[string]*group{}
	}
	var (
		slots []slot
		open  []int
		key   []byte
	)
	for i, f := range m.fields {
		m.fields[i].data = nil
		if cut := c.template(f); cut != nil {
			slots, open, e.olds = append(slots, slot{i, cut}), append(open, i), append(e.olds, cut.olds...)
			key = append(binary.AppendVarint(key, int64(i)), cut.key()...)
		}
	}
	names, values := hashFields(m.fields, nil, nameOf), hashFields(m.fields, open, valueOf)
	key = append(append(key, names[:]...), values[:]...)
	g := t.known[string(key)]
	if g == nil {
		g = &group{meaning: m, slots: slots, byOld: make([]map[string][]*entry, len(e.olds))}
		t.known[string(key)], t.groups = g, append(t.groups, g)
		l := t.layout(names, open)
		l.groups[values] = append(l.groups[values], g)
	}
	e.aside, g.all.entries = m.aside, append(g.all.entries, e)
	for i, old := range e.olds {
		if g.byOld[i] == nil {
			g.byOld[i] = map[string][]*entry{}
		}
		g.byOld[i][old] = append(g.byOld[i][old], e)
	}
}

func (t *table) layout(names digest, open []int) *layout {
	for _, l := range t.layouts[names] {
		if slices.Equal(l.open, open) {
			return l
		}
	}
	l := &layout{open: open, groups: map[digest][]*group{}}
	t.layouts[names] = append(t.layouts[names], l)
	return l
}

// similar returns the groups that differ from fields at most where they have holes.
func (t *table) similar(fields []field) []*group {
	var groups []*group
	for _, l := range t.layouts[hashFields(fields, nil, nameOf)] {
		groups = append(groups, l.groups[hashFields(fields, l.open, valueOf)]...)
	}
	return groups
}
