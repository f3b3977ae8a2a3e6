package symptom

import (
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

const mostCandidates = 8

// Detectors proposes checks that a break may fail and a sound page passes. Only
// a replay can tell which of them does.
func Detectors(plain, t Trial, s model.Symptom) []card.Step {
	var checks []card.Step
	switch s.Kind {
	case model.UncaughtError:
		checks = append(checks, card.Step{Action: card.Expect, Name: "no uncaught error", NoPageErrors: true})
	case model.JunkText:
		for _, b := range junkText(plain, t) {
			for _, target := range targetsOf(b.Node) {
				checks = append(checks, expect("no junk text", target, "absent"))
			}
		}
	case model.ServerError:
		// An error page has a heading of its own, where the app's would show the fault within its layout.
		checks = slices.Concat(checksFor("no error page", onlyIn(t.after(s.Step), plain.after(s.Step)), "absent"), Landmarks(plain, s.Step))
	case model.BlankPage:
		checks = Landmarks(plain, s.Step)
	case model.DifferentPage:
		checks = slices.Concat(checksFor("the final page", onlyIn(plain.Last(), t.Last()), "visible"), checksFor("nothing stale", onlyIn(t.Last(), plain.Last()), "absent"))
	default:
	}
	return checks
}

// Landmarks proposes checks that the page is there after a step, headings first.
func Landmarks(t Trial, step int) []card.Step {
	nodes := slices.Clone(t.after(step).Nodes)
	rank := func(n page.Node) int {
		return -slices.Index([]string{"link", "button", "textbox", "searchbox", "heading"}, n.Role)
	}
	slices.SortStableFunc(nodes, func(a, b page.Node) int { return rank(a) - rank(b) })
	return checksFor("the page shows", nodes, "visible")
}

func onlyIn(a, b Sight) []page.Node {
	var nodes []page.Node
	others := b.Lines()
	for i, line := range a.Lines() {
		if !slices.Contains(others, line) {
			nodes = append(nodes, a.Nodes[i])
		}
	}
	return nodes
}

func checksFor(name string, nodes []page.Node, state string) []card.Step {
	var checks []card.Step
	for _, n := range nodes {
		for _, target := range targetsOf(n) {
			checks = append(checks, expect(name, target, state))
		}
	}
	return checks[:min(len(checks), mostCandidates)]
}

func targetsOf(n page.Node) []card.Target {
	switch {
	case n.Name != "" && (n.Role == "text" || n.Role == "generic"):
		return []card.Target{{Text: n.Name}}
	case n.Name != "":
		return []card.Target{{Role: n.Role, Name: n.Name}}
	case n.Value != "":
		return []card.Target{{Text: n.Value}}
	}
	return nil
}

func expect(name string, target card.Target, state string) card.Step {
	return card.Step{Action: card.Expect, Name: name, Element: card.Element{Target: &target}, State: state}
}
