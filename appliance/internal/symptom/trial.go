// Package symptom judges a changed replay of a card against its plain one. It
// needs no browser and no store.
package symptom

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Trial is a run, and what its page showed along the way.
type Trial struct {
	Run evidence.Run
	// Sights has one after the page opened, one after each step that ran, and
	// one when the page had come to rest.
	Sights []Sight
	// Hung is set when the page stopped responding.
	Hung bool
}

// Sight is the page at one moment.
type Sight struct {
	Step         int
	URL          string
	Nodes        []page.Node
	Measurements []evidence.Measurement
}

// Last is the page at rest; it is empty when the page never showed.
func (t Trial) Last() Sight {
	if len(t.Sights) == 0 {
		return Sight{}
	}
	return t.Sights[len(t.Sights)-1]
}

// Lines has one for each node of the outline.
func (s Sight) Lines() []string {
	lines := make([]string, len(s.Nodes))
	for i := range s.Nodes {
		lines[i] = strings.TrimSpace(page.Render(s.Nodes[i : i+1]))
	}
	return lines
}

// page is the sight's address without its query.
func (s Sight) page() string {
	address, _, _ := strings.Cut(s.URL, "?")
	return address
}

func (s Sight) isBlank() bool {
	return !slices.ContainsFunc(s.Nodes, func(n page.Node) bool {
		return n.Role != "tab" && (n.Name != "" || n.Value != "" || len(n.Actions) > 0 || n.Role == "img" || n.Role == "progressbar")
	})
}

// Differs says how two trials differ on screen, or "" when they do not.
func Differs(a, b Trial) string {
	for i, sight := range a.Sights[:min(len(a.Sights), len(b.Sights))] {
		if !slices.Equal(sight.Lines(), b.Sights[i].Lines()) {
			return fmt.Sprintf("the page's outline after step %d", sight.Step)
		}
	}
	if len(a.Sights) != len(b.Sights) {
		return "how far the journey gets"
	}
	for i, frame := range a.Run.Frames[:min(len(a.Run.Frames), len(b.Run.Frames))] {
		if frame.SHA256 != b.Run.Frames[i].SHA256 {
			return fmt.Sprintf("the pixels of the frame %q", frame.Name)
		}
	}
	return ""
}

// Unstable says how two trials of the same card differ, or "" when they agree.
func Unstable(a, b Trial) string {
	switch {
	case a.Run.Status != b.Run.Status:
		return fmt.Sprintf("their status, %s and %s", a.Run.Status, b.Run.Status)
	case !slices.Equal(a.Run.Checks, b.Run.Checks):
		return "what their checks found"
	case len(newErrors(a.Run, b.Run))+len(newErrors(b.Run, a.Run)) > 0:
		return "their uncaught errors"
	}
	return Differs(a, b)
}

// placeOf tells errors apart by where they were thrown. In a minified bundle that takes the column.
func placeOf(entry card.ConsoleEntry) string {
	if len(entry.Stack) == 0 {
		return entry.Text
	}
	top := entry.Stack[0]
	return fmt.Sprintf("%s:%d:%d", top.URL, top.Line, top.Column)
}

// newErrors lists run's uncaught errors that known does not have, each once.
func newErrors(known, run evidence.Run) []card.ConsoleEntry {
	seen := map[string]bool{}
	for _, entry := range known.Console {
		if entry.Uncaught {
			seen[placeOf(entry)] = true
		}
	}
	var errors []card.ConsoleEntry
	for _, entry := range run.Console {
		if entry.Uncaught && !seen[placeOf(entry)] {
			seen[placeOf(entry)], errors = true, append(errors, entry)
		}
	}
	return errors
}

// NewMisses lists the requests that missed in run and not in known.
func NewMisses(known, run evidence.Run) []evidence.Miss {
	return slices.DeleteFunc(slices.Clone(run.Misses), func(miss evidence.Miss) bool {
		return slices.ContainsFunc(known.Misses, func(old evidence.Miss) bool { return old.Method == miss.Method && old.URL == miss.URL })
	})
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
