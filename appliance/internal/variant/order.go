package variant

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	// marginMS is how long a held answer comes after the one that overtakes it.
	marginMS = 200
	// reachMS is how far apart two reads of one endpoint may end and still be raced.
	reachMS = 3000
	// longestReversal keeps a reversal's delays under the time that a step waits.
	longestReversal = 8
)

// Race is an order variant's first answer and those that are to overtake it.
type Race struct {
	Held, Overtaking []int
	// Control delays the same answers and keeps their order. What differs under
	// it comes from time passing, not from the order.
	Control []evidence.Overlay
}

// Happened reports whether a run really had the held answer overtaken.
func (r *Race) Happened(run evidence.Run) bool {
	held, overtaking := math.Inf(-1), math.Inf(1)
	for _, request := range run.Requests {
		switch {
		case request.Exchange == nil:
		case slices.Contains(r.Held, *request.Exchange) && request.EndMS == nil:
			held = math.Inf(1) // The page gave up on it, as it should.
		case slices.Contains(r.Held, *request.Exchange):
			held = max(held, *request.EndMS)
		case slices.Contains(r.Overtaking, *request.Exchange) && request.EndMS != nil:
			overtaking = min(overtaking, *request.EndMS)
		}
	}
	return overtaking < held
}

// orders holds each answer until its rivals have come, which turns every pair
// around once, and also reverses each group of three or more.
func orders(loads []load) []Variant {
	answers := merged(loads, func(a answer, l load) bool { return a.asked == l.asked && a.sameAnswer(l) && a.step == l.step })
	slices.SortStableFunc(answers, func(a, b answer) int {
		return cmp.Or(cmp.Compare(a.endMS, b.endMS), cmp.Compare(a.exchange.End.MS, b.exchange.End.MS))
	})
	var variants []Variant
	reversed := map[int]bool{}
	for i, first := range answers {
		group := []answer{first}
		for _, later := range answers[i+1:] {
			if first.asked != later.asked || !first.sameAnswer(later.load) {
				if inFlightTogether(first, later) || supersedes(later, first, loads) {
					group = append(group, later)
				}
			}
		}
		if len(group) == 1 {
			continue
		}
		last := group[len(group)-1]
		variants = append(variants, order(fmt.Sprintf("%s after %s", first.label, last.label), group, []int{gapMS(first, group) + marginMS}))
		if len(group) > 2 && len(group) <= longestReversal && !reversed[first.index] {
			var delays []int
			for n, a := range group[:len(group)-1] {
				reversed[a.index] = true
				delays = append(delays, gapMS(a, group)+(len(group)-1-n)*marginMS)
			}
			variants = append(variants, order(fmt.Sprintf("%d answers reversed, from %s", len(group), first.label), group, delays))
		}
	}
	// A page that loads many things at once must not spend the whole budget on their order.
	for i := range variants {
		variants[i].rank = i / 8
	}
	return variants
}

func inFlightTogether(first, later answer) bool {
	return later.startMS < first.endMS || later.exchange.Start.MS < first.exchange.End.MS && first.exchange.Start.MS < later.exchange.End.MS
}

// supersedes reports whether later asks first's endpoint something else, as a
// search does. A fast backend keeps such reads apart; a real network does not.
func supersedes(later, first answer, loads []load) bool {
	if first.isWrite || later.endpoint != first.endpoint || later.asked == first.asked || later.sameAnswer(first.load) || later.endMS-first.endMS > reachMS {
		return false
	}
	return !slices.ContainsFunc(loads, func(l load) bool { return l.isWrite && first.index < l.index && l.index < later.index })
}

// gapMS is how long after a the group's last answer ends.
func gapMS(a answer, group []answer) int {
	return int(math.Ceil(group[len(group)-1].endMS - a.endMS))
}

// order delays the first answers of a group, one for each delay.
func order(name string, group []answer, delays []int) Variant {
	v := Variant{Name: "order: " + name, Kind: model.OrderVariant, URL: group[0].url, Endpoint: group[0].endpoint, Race: &Race{Held: group[0].exchanges}}
	controlMS := delays[0]
	for i, a := range group {
		if i < len(delays) {
			v.Overlays = append(v.Overlays, overlaysOn(a.exchanges, v.Name, evidence.Overlay{DelayMS: delays[i]})...)
		}
		if i > 0 {
			v.Race.Overtaking = append(v.Race.Overtaking, a.exchanges...)
			// With no answer to wait for, the journey sends this request sooner, but never before the last.
			before := group[i-1]
			controlMS += max(0, int(before.endMS-before.startMS-(a.endMS-a.startMS))) + marginMS/4
		}
		v.Race.Control = append(v.Race.Control, overlaysOn(a.exchanges, "control", evidence.Overlay{DelayMS: controlMS})...)
	}
	return v
}
