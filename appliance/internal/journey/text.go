package journey

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Text draws the machine as an indented outline.
func (m *Machine) Text() string {
	routes := map[string]string{}
	for _, p := range pages(m.States) {
		routes[p.ID] = p.Route
	}
	leaving := m.byPage()
	var b strings.Builder
	var write func(states []*State, indent string)
	write = func(states []*State, indent string) {
		for _, s := range states {
			switch {
			case len(s.States) > 0:
				fmt.Fprintf(&b, "%s%s/*\n", indent, s.Route)
				write(s.States, indent+"  ")
			case slices.Contains(m.Starts, s.ID):
				fmt.Fprintf(&b, "%s%s (start)\n", indent, s.Route)
			default:
				fmt.Fprintf(&b, "%s%s\n", indent, s.Route)
			}
			for _, t := range leaving[s.ID] {
				fmt.Fprintf(&b, "%s  %s%s", indent, m.caption(t), t.remark())
				if t.To != t.From {
					b.WriteString(" -> " + routes[t.To])
				}
				b.WriteString("\n")
			}
		}
	}
	write(m.States, "")
	return b.String()
}

// Mermaid writes the machine as a state diagram. Steps that stay on a page are
// listed inside it, because Mermaid draws only one loop on a state.
func (m *Machine) Mermaid() string {
	leaving := m.byPage()
	var b strings.Builder
	b.WriteString("stateDiagram-v2\n")
	var failing []string
	var write func(states []*State, indent string)
	write = func(states []*State, indent string) {
		for _, s := range states {
			if len(s.States) > 0 {
				fmt.Fprintf(&b, "%sstate \"%s\" as %s {\n", indent, mermaidText(s.Route+"/*"), s.ID)
				write(s.States, indent+"  ")
				fmt.Fprintf(&b, "%s}\n", indent)
				continue
			}
			fmt.Fprintf(&b, "%s%s : %s\n", indent, s.ID, mermaidText(s.Route))
			for _, t := range leaving[s.ID] {
				if t.To == t.From {
					fmt.Fprintf(&b, "%s%s : %s\n", indent, s.ID, mermaidText(m.caption(t)+t.remark()))
				}
			}
			if slices.ContainsFunc(leaving[s.ID], (*Transition).wentWrong) {
				failing = append(failing, s.ID)
			}
		}
	}
	write(m.States, "  ")
	for _, id := range m.Starts {
		fmt.Fprintf(&b, "  [*] --> %s\n", id)
	}
	for _, t := range m.Transitions {
		if t.To != t.From {
			fmt.Fprintf(&b, "  %s --> %s : %s\n", t.From, t.To, mermaidText(m.caption(t)+t.remark()))
		}
	}
	if len(failing) > 0 {
		fmt.Fprintf(&b, "  classDef failing stroke:#c62828,stroke-width:2px\n  class %s failing\n", strings.Join(failing, ","))
	}
	return b.String()
}

func (t *Transition) wentWrong() bool {
	return t.Status == card.StepFailed || t.Status == card.StepStopped
}

// mermaidText writes all that Mermaid, its Markdown or HTML could act on as character codes.
func mermaidText(text string) string {
	var b strings.Builder
	for i, c := range text {
		// Mermaid takes "direction LR" anywhere in a line as a statement, and "1. " as a list.
		isPlain := unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune("/,", c) ||
			c == ' ' && !strings.HasSuffix(strings.ToLower(text[:i]), "direction")
		if isPlain {
			b.WriteRune(c)
		} else {
			fmt.Fprintf(&b, "#%d;", c)
		}
	}
	return b.String()
}
