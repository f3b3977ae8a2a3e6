package match

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// Miss says why nothing recorded answers.
type Miss struct {
	Reason string
	// Nearest is the index of the most similar exchange, or -1.
	Nearest int
	// Mend is nil unless a rule would have made it match.
	Mend *evidence.Mend
}

const absent = "absent"

// difference is a field in which a request is not as recorded.
type difference struct {
	name string
	// sent and recorded are nil for a field that is absent.
	sent, recorded *field
}

// differences compares sorted fields with a group's, and leaves out what may differ.
func (m *Matcher) differences(fields []field, g *group, now int64) []difference {
	excused := map[string]bool{}
	first := 0
	for _, s := range g.slots {
		name := g.fields[s.field].name
		if at, ok := slices.BinarySearchFunc(fields, name, func(f field, name string) int { return strings.Compare(f.name, name) }); ok {
			_, excused[name] = m.fillSlot(g, s, first, fields[at], now)
		}
		first += len(s.holes)
	}
	var found []difference
	for sent, recorded := fields, g.fields; len(sent)+len(recorded) > 0; {
		switch {
		case len(recorded) == 0 || len(sent) > 0 && sent[0].name < recorded[0].name:
			found, sent = append(found, difference{name: sent[0].name, sent: &sent[0]}), sent[1:]
		case len(sent) == 0 || recorded[0].name < sent[0].name:
			found, recorded = append(found, difference{name: recorded[0].name, recorded: &recorded[0]}), recorded[1:]
		default:
			if !sent[0].equals(recorded[0]) && (!excused[sent[0].name] || sent[0].bare != recorded[0].bare) {
				found = append(found, difference{sent[0].name, &sent[0], &recorded[0]})
			}
			sent, recorded = sent[1:], recorded[1:]
		}
	}
	slices.SortStableFunc(found, func(a, b difference) int { return b.weight() - a.weight() })
	return found
}

// weight is how much a difference says that another thing was asked for.
func (d difference) weight() int {
	switch {
	case d.name == "origin":
		return 40
	case d.name == "method":
		return 20
	case strings.HasPrefix(d.name, "path "), d.name == "operation":
		return 10
	}
	return 1
}

func (d difference) String() string {
	if d.sent == nil || d.recorded == nil {
		show := func(f *field) string {
			if f == nil {
				return absent
			}
			return clip(f.value, 0)
		}
		return d.name + ": " + show(d.sent) + ", recorded " + show(d.recorded)
	}
	same := commonPrefix(d.sent.value, d.recorded.value)
	show := func(f *field) string {
		if d.sent.bare != d.recorded.bare && !f.bare && f.value != "" {
			return `"` + clip(f.value, same) + `"`
		}
		return clip(f.value, same)
	}
	return d.name + ": " + show(d.sent) + ", recorded " + show(d.recorded)
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// clip shortens text to one line around an offset.
func clip(text string, around int) string {
	const width, lead = 100, 30
	if len(text) > width && around > lead {
		text = "…" + text[around-lead:]
	}
	if len(text) > width {
		text = text[:width] + "…"
	}
	text = strings.ToValidUTF8(text, "")
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// mostCompared bounds the work for one miss.
const mostCompared = 500

// nearest returns the group that differs least from fields, and how.
func (m *Matcher) nearest(fields []field, groups []*group, now int64, again reread) (*group, string) {
	var (
		best      *group
		bestFound []difference
		bestCost  [2]int
	)
	for _, g := range groups[:min(len(groups), mostCompared)] {
		found := m.differences(fields, g, now)
		var cost [2]int
		for _, d := range found {
			cost[0] += d.weight()
			if d.sent != nil && d.recorded != nil {
				cost[1] -= commonPrefix(d.sent.value, d.recorded.value)
			}
		}
		if best == nil || slices.Compare(cost[:], bestCost[:]) < 0 {
			best, bestFound, bestCost = g, found, cost
		}
	}
	switch {
	case best == nil:
		return nil, ""
	case len(bestFound) == 0:
		return best, otherIdentity(fields, best)
	case len(bestFound) == 1:
		return best, bestFound[0].describe(best.all.entries[0], again)
	}
	return best, bestFound[0].describe(best.all.entries[0], again) + " (and " + strconv.Itoa(len(bestFound)-1) + " more)"
}

// otherIdentity explains a miss in which only minted values differ.
func otherIdentity(fields []field, g *group) string {
	for _, s := range g.slots {
		if s.field < len(fields) && !fields[s.field].equals(g.fields[s.field]) && s.holes[0].kind != holeSecret {
			d := difference{fields[s.field].name, &fields[s.field], &g.fields[s.field]}
			return d.String() + ": the page generated this value, but used it for something else in the capture"
		}
	}
	return "the page generated an id in this request, and the capture used a different one of its ids here"
}

func (m *Matcher) explain(r Request, fields []field, tables []*table) (*Miss, error) {
	var groups []*group
	for _, t := range tables {
		groups = append(groups, t.similar(fields)...)
	}
	u := ParseURL(r.URL)
	for _, t := range tables {
		groups = append(groups, t.groups[:min(len(t.groups), mostCompared)]...)
	}
	if len(tables[0].groups) == 0 {
		for _, place := range m.placesLike(u) {
			t, err := m.tableAt(place)
			if err != nil {
				return nil, err
			}
			groups = append(groups, t.groups[:min(len(t.groups), 20)]...)
		}
	}
	g, reason := m.nearest(fields, groups, m.epoch(r.At), m.rereadRequest)
	if g == nil {
		return &Miss{Reason: "the card has no request to " + weburl.OriginOf(u), Nearest: -1, Mend: m.mendByHost(u)}, nil
	}
	index := g.all.entries[0].index
	if strings.HasPrefix(reason, "path ") && len(pathSegments(u)) != len(pathSegments(m.urls[index])) || strings.HasPrefix(reason, "path ") && len(g.slots) == 0 {
		reason = "path: " + clip(u.Path, 0) + ", recorded " + clip(m.urls[index].Path, 0)
	}
	return &Miss{Reason: reason, Nearest: index, Mend: m.mend(r, fields, g)}, nil
}

// placesLike returns a few recorded places that resemble a URL: its neighbours
// in sorted order, those that end alike, and its path on other origins.
func (m *Matcher) placesLike(u *url.URL) []string {
	if m.sortedPlaces == nil {
		m.sortedPlaces, m.placesByEnd = slices.Sorted(maps.Keys(m.places)), map[string][]string{}
		for _, place := range m.sortedPlaces {
			m.placesByEnd[path.Base(place)] = append(m.placesByEnd[path.Base(place)], place)
		}
	}
	const reach, kept = 50, 8
	wanted, origin := placeOf(u), weburl.OriginOf(u)+"/"
	at, _ := slices.BinarySearch(m.sortedPlaces, wanted)
	sameEnd := m.placesByEnd[path.Base(wanted)]
	places := slices.Concat(m.sortedPlaces[max(0, at-reach):min(len(m.sortedPlaces), at+reach)], sameEnd[:min(len(sameEnd), reach)])
	ownPath := wanted[len(origin)-1:]
	places = slices.DeleteFunc(places, func(place string) bool {
		return !strings.HasPrefix(place, origin) && (ownPath == "/" || !strings.HasSuffix(place, ownPath))
	})
	likeness := func(place string) int {
		n := commonPrefix(place, wanted)
		if path.Base(place) == path.Base(wanted) {
			n += len(path.Base(wanted))
		}
		return n
	}
	slices.SortFunc(places, func(a, b string) int { return cmp.Or(likeness(b)-likeness(a), strings.Compare(a, b)) })
	places = slices.Compact(places)
	return places[:min(len(places), kept)]
}
