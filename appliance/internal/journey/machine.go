// Package journey shows a card's steps in other forms: as a state machine and
// its diagrams, as a list of problems, as a Playwright test and as a bug report.
package journey

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Walk is a card's journey. A run of it, when there is one, tells how the
// steps went in place of the capture's outcomes.
type Walk struct {
	Card *card.Card
	Run  *evidence.Run
}

// outcome is how a step went, counting from 0. Its status is empty when that is not known.
func (w Walk) outcome(i int) card.Outcome {
	if !w.ranJourney() {
		if i < len(w.Card.Outcomes) {
			return w.Card.Outcomes[i]
		}
		return card.Outcome{}
	}
	return w.Run.Outcome(i)
}

// ranJourney is false of a run that restored the final state in place of the steps.
func (w Walk) ranJourney() bool {
	return w.Run != nil && !w.Run.Options.State && len(w.Run.Steps) == len(w.Card.Journey)
}

// Machine is one or more journeys. Pages are its states and steps its transitions.
type Machine struct {
	// Title is the card's name, or the number of cards.
	Title string `json:"title"`
	// States lists the outermost states, in the order they were first reached.
	States []*State `json:"states"`
	// Starts holds the ids of the pages at which the journeys begin.
	Starts      []string      `json:"starts"`
	Transitions []*Transition `json:"transitions"`
	// Cards is how many journeys were merged.
	Cards int `json:"cards"`
}

// State is a page, or the group of the pages under one route.
type State struct {
	ID string `json:"id"`
	// Route is a path in which :id stands for any id. On another origin than
	// the card's it begins with the host.
	Route string `json:"route"`
	// States is empty for a page.
	States []*State `json:"states,omitempty"`
}

// Transition is a step. From and To are the same when it stays on its page.
type Transition struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Label string `json:"label"`
	// Check is set for an expect step.
	Check bool `json:"check,omitempty"`
	// Status is the worst of Steps; it is empty when none of them has run.
	Status card.StepStatus `json:"status,omitempty"`
	Steps  []StepRef       `json:"steps"`
}

// StepRef is one step of one card.
type StepRef struct {
	// Card is an index into the walks that the machine was built from.
	Card int `json:"card"`
	// Step counts from 1.
	Step int `json:"step"`
}

var statusByGravity = []card.StepStatus{"", card.StepSkipped, card.StepOK, card.StepFailed, card.StepStopped}

// Build makes the machine of one journey, or merges several. A step whose page
// is not known, because it never ran, stays on the page before it.
func Build(walks ...Walk) *Machine {
	m := &Machine{Title: fmt.Sprintf("%d cards", len(walks)), Starts: []string{}, Transitions: []*Transition{}, Cards: len(walks)}
	if len(walks) == 1 {
		m.Title = walks[0].Card.Name
	}
	var pages []*State
	ids := map[string]string{}
	page := func(address, origin string) string {
		route := routeOf(address, origin)
		if ids[route] == "" {
			ids[route] = fmt.Sprintf("p%d", len(pages)+1)
			pages = append(pages, &State{ID: ids[route], Route: route})
		}
		return ids[route]
	}
	alike := map[[3]string][]*Transition{}
	for n, w := range walks {
		origin := cmp.Or(w.Card.Origin, w.Card.URL)
		here := page(firstPage(w.Card), origin)
		if !slices.Contains(m.Starts, here) {
			m.Starts = append(m.Starts, here)
		}
		// A card's new steps stay together, ahead of the next one that it shares.
		var unplaced []*Transition
		for i, step := range w.Card.Journey {
			outcome, next := w.outcome(i), here
			if outcome.URL != "" {
				next = page(outcome.URL, origin)
			} else if step.Action == card.Goto && step.Value != nil {
				next = page(*step.Value, origin)
			}
			key := [3]string{here, next, step.String()}
			// Cards share a transition; a step that one card repeats is drawn again.
			at := slices.IndexFunc(alike[key], func(t *Transition) bool { return t.Steps[len(t.Steps)-1].Card != n })
			if at < 0 {
				t := &Transition{From: here, To: next, Label: key[2], Check: step.Action == card.Expect}
				at, alike[key], unplaced = len(alike[key]), append(alike[key], t), append(unplaced, t)
			} else {
				m.Transitions, unplaced = slices.Insert(m.Transitions, slices.Index(m.Transitions, alike[key][at]), unplaced...), nil
			}
			t := alike[key][at]
			t.Steps = append(t.Steps, StepRef{Card: n, Step: i + 1})
			if slices.Index(statusByGravity, outcome.Status) > slices.Index(statusByGravity, t.Status) {
				t.Status = outcome.Status
			}
			here = next
		}
		m.Transitions = append(m.Transitions, unplaced...)
	}
	m.States = nest(pages, 1, new(int))
	return m
}

// nest groups the pages whose routes share their first segments.
func nest(pages []*State, depth int, groups *int) []*State {
	var order []string
	byPrefix := map[string][]*State{}
	for _, p := range pages {
		key := routePrefix(p.Route, depth)
		if byPrefix[key] == nil {
			order = append(order, key)
		}
		byPrefix[key] = append(byPrefix[key], p)
	}
	states := []*State{}
	for _, prefix := range order {
		members := byPrefix[prefix]
		if len(members) == 1 || prefix == "" {
			states = append(states, members...)
			continue
		}
		inner := nest(members, depth+1, groups)
		if len(inner) > 1 {
			*groups++
			inner = []*State{{ID: fmt.Sprintf("g%d", *groups), Route: prefix, States: inner}}
		}
		states = append(states, inner...)
	}
	return states
}

// routePrefix is a route's first segments, or "" when it has fewer.
func routePrefix(route string, segments int) string {
	if strings.HasPrefix(route, "/") {
		segments++
	}
	if strings.HasPrefix(route, "/#/") { // the page that holds a hash router is no group
		segments++
	}
	parts := strings.Split(route, "/")
	if len(parts) < segments {
		return ""
	}
	return strings.Join(parts[:segments], "/")
}

// pages lists the states that are pages, as they are drawn from top to bottom.
func pages(states []*State) []*State {
	var all []*State
	for _, s := range states {
		if len(s.States) == 0 {
			all = append(all, s)
		}
		all = append(all, pages(s.States)...)
	}
	return all
}

func (m *Machine) byPage() map[string][]*Transition {
	leaving := map[string][]*Transition{}
	for _, t := range m.Transitions {
		leaving[t.From] = append(leaving[t.From], t)
	}
	return leaving
}

// caption is a step with its number, or with the number of cards that take it.
func (m *Machine) caption(t *Transition) string {
	switch {
	case m.Cards == 1:
		return fmt.Sprintf("%d. %s", t.Steps[0].Step, t.Label)
	case len(t.Steps) > 1:
		return fmt.Sprintf("%s (%d cards)", t.Label, len(t.Steps))
	}
	return t.Label
}

// remark is the status where it is worth telling.
func (t *Transition) remark() string {
	switch {
	case t.Status == card.StepOK && t.Check:
		return " [passed]"
	case t.Status == "" || t.Status == card.StepOK:
		return ""
	}
	return " [" + oneLine(string(t.Status)) + "]"
}
