package mcpapp

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Recording is what a card expects of a run's calls.
type Recording struct {
	card  *card.Card
	calls []evidence.Call
}

// NewRecording reads a card's calls.
func NewRecording(c *card.Card, blobs card.Blobs) (*Recording, error) {
	calls, err := RecordedCalls(c, blobs)
	return &Recording{c, calls}, err
}

// Rules joins what a card and one of its steps say about comparing.
func Rules(app *card.MCPApp, step card.Step) card.Compare {
	all, own := cmp.Or(app.Compare, &card.Compare{}), cmp.Or(step.Compare, &card.Compare{})
	return card.Compare{
		Results: cmp.Or(own.Results, all.Results), Ignore: slices.Concat(all.Ignore, own.Ignore), Uncounted: slices.Concat(all.Uncounted, own.Uncounted),
	}
}

// Holds reports whether the capture ran step n as it now stands.
func (r *Recording) Holds(n int) bool {
	return n <= len(r.card.Outcomes) && r.card.Outcomes[n-1].Status == card.StepOK
}

// Live checks the counts and the results of step n's calls to a real server.
func (r *Recording) Live(n int, calls []evidence.Call) []evidence.Check {
	rules := Rules(r.card.MCP, r.card.Journey[n-1])
	var checks []evidence.Check
	for _, t := range r.tallies(n, calls) {
		if !slices.Contains(rules.Uncounted, t.name) {
			checks = append(checks, t.count(len(t.made) == len(t.recorded)))
		}
		// A widget's HTML is the code under test, and may change.
		if t.kind != evidence.WidgetCall && rules.Results != "none" && len(t.made) > 0 && len(t.recorded) > 0 {
			checks = append(checks, t.results(newDiffer(rules, r.card.Redactions)))
		}
	}
	return checks
}

// Frozen fails the calls that step n made more often than in the card, which
// has no fresh answer for them. Fewer are no fault: that may be the fix. Nor
// is a call that only moved between steps, as a timer's can in page time.
func (r *Recording) Frozen(n int, calls []evidence.Call) []evidence.Check {
	uncounted := Rules(r.card.MCP, r.card.Journey[n-1]).Uncounted
	var checks []evidence.Check
	for _, t := range r.tallies(n, calls) {
		if len(t.made) > len(t.recorded) && t.among(calls) > t.among(r.calls) && !slices.Contains(uncounted, t.name) {
			checks = append(checks, t.count(false))
		}
	}
	return checks
}

// tally is one step's calls of one tool, resource or widget.
type tally struct {
	step           int
	kind           evidence.CallKind
	name           string
	recorded, made []evidence.Call
}

func (r *Recording) tallies(n int, made []evidence.Call) []*tally {
	var all []*tally
	of := func(call evidence.Call) *tally {
		at := slices.IndexFunc(all, func(t *tally) bool {
			return t.kind == call.Kind && sameText(t.name, call.Name, r.card.Redactions)
		})
		if at < 0 {
			at, all = len(all), append(all, &tally{step: n, kind: call.Kind, name: call.Name})
		}
		return all[at]
	}
	for _, call := range r.calls {
		if call.Step == n {
			t := of(call)
			t.recorded = append(t.recorded, call)
		}
	}
	for _, call := range made {
		if call.Step == n {
			t := of(call)
			t.made = append(t.made, call)
		}
	}
	return all
}

// among counts the calls of the tally's subject in any step.
func (t *tally) among(calls []evidence.Call) (count int) {
	for _, call := range calls {
		if call.Kind == t.kind && call.Name == t.name {
			count++
		}
	}
	return count
}

func (t *tally) check(what string, holds bool, expected, actual string) evidence.Check {
	check := evidence.Check{
		Name: fmt.Sprintf("step %d: %s of %s %s", t.step, what, t.kind, t.name), Step: t.step, Status: evidence.Fail, Expected: expected, Actual: actual,
	}
	if holds {
		check.Status = evidence.Pass
	}
	return check
}

func (t *tally) count(holds bool) evidence.Check {
	return t.check("calls", holds, strconv.Itoa(len(t.recorded)), strconv.Itoa(len(t.made)))
}

// results pairs calls with equal arguments first, since calls that are sent together arrive in any order.
func (t *tally) results(d *differ) evidence.Check {
	left := slices.Clone(t.recorded)
	var unpaired []evidence.Call
	for _, call := range t.made {
		if at := slices.IndexFunc(left, func(c evidence.Call) bool { return bytes.Equal(c.Arguments, call.Arguments) }); at >= 0 {
			d.calls(left[at], call)
			left = slices.Delete(left, at, at+1)
		} else {
			unpaired = append(unpaired, call)
		}
	}
	for i := range min(len(left), len(unpaired)) {
		d.calls(left[i], unpaired[i])
	}
	expected, actual := d.summary()
	return t.check("result", d.count == 0, expected, actual)
}
