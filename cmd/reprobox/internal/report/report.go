// Package report writes runs as JUnit XML, a Markdown summary and an HTML page.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Report is a set of runs to tell of.
type Report struct {
	// Title defaults to "reprobox".
	Title   string
	Entries []Entry
	// Picture loads a PNG by its hash, for [Report.HTML]. When it is nil the page
	// has no pictures.
	Picture func(sha256 string) ([]byte, error)
}

// Entry is one run, with whatever else is known of it. A card that could not be
// run at all is a Run with status error and a Reason.
type Entry struct {
	Run evidence.Run
	// Source is how the user named the card, such as its file.
	Source string
	// Journey lets the report spell out the steps.
	Journey []card.Step
	// Verdict is that of verify, when Run is its run on the app.
	Verdict string
	// Problem fails the entry for a cause outside the run, such as repeats that differ.
	Problem string
	// Baselines fail the entry when one is different.
	Baselines []evidence.FrameDiff
	// Comparison is with an earlier run. It fails nothing.
	Comparison *evidence.Comparison
}

// Name is what the report calls the entry.
func (e Entry) Name() string { return cmp.Or(e.Run.Name, e.Source, e.Run.Card, e.Run.ID) }

// Status is the run's, or failed when the run passed and something else did not.
// A run that never ended is an error.
func (e Entry) Status() evidence.Status {
	switch {
	case !slices.Contains(statuses, e.Run.Status):
		return evidence.Errored
	case e.Run.Status == evidence.Passed && e.Reason() != "":
		return evidence.Failed
	}
	return e.Run.Status
}

// Reason says in one line why the entry did not pass.
func (e Entry) Reason() string {
	if e.Run.Status != evidence.Passed {
		return cmp.Or(e.Run.Reason, "the run's status is "+string(e.Run.Status))
	}
	if e.Problem != "" {
		return e.Problem
	}
	for _, diff := range e.Baselines {
		if diff.Result == evidence.Different {
			return fmt.Sprintf("frame %q differs from its baseline", diff.Name)
		}
	}
	if e.Verdict != "" && e.Verdict != "fixed" {
		return "the verdict is " + e.Verdict
	}
	return ""
}

// statuses are those of an entry, the worst first.
var statuses = []evidence.Status{evidence.Errored, evidence.Stopped, evidence.Failed, evidence.Passed}

func (r Report) title() string { return cmp.Or(r.Title, "reprobox") }

func (r Report) worstFirst() []Entry {
	return slices.SortedStableFunc(slices.Values(r.Entries), func(a, b Entry) int {
		return slices.Index(statuses, a.Status()) - slices.Index(statuses, b.Status())
	})
}

type tally struct {
	Status evidence.Status
	Count  int
}

func (r Report) tallies() []tally {
	var tallies []tally
	for _, entry := range r.worstFirst() {
		if len(tallies) == 0 || tallies[len(tallies)-1].Status != entry.Status() {
			tallies = append(tallies, tally{Status: entry.Status()})
		}
		tallies[len(tallies)-1].Count++
	}
	return tallies
}

func (e Entry) stepText(index int) string {
	if index < len(e.Journey) && len(e.Journey) == len(e.Run.Steps) {
		return e.Journey[index].String()
	}
	return strings.TrimSpace(string(e.Run.Steps[index].Action) + " " + e.Run.Steps[index].Name)
}

func (e Entry) consoleErrors() []card.ConsoleEntry {
	return slices.DeleteFunc(slices.Clone(e.Run.Console), func(c card.ConsoleEntry) bool { return c.Level != "error" })
}

func (e Entry) failedChecks() []evidence.Check {
	return slices.DeleteFunc(slices.Clone(e.Run.Checks), func(c evidence.Check) bool { return c.Status == evidence.Pass })
}

func consoleLine(c card.ConsoleEntry) string {
	if c.Source == "" {
		return c.Text
	}
	return c.Text + " (" + c.Source + ")"
}

func missLine(m evidence.Miss) string { return m.Method + " " + m.URL + ": " + m.Reason }

func duration(ms int64) string {
	if ms < 1000 {
		return fmt.Sprintf("%d ms", ms)
	}
	return fmt.Sprintf("%.1f s", float64(ms)/1000)
}

// legible spells out the characters that XML forbids, that a terminal obeys, or
// that reorder the text around them. It keeps line breaks and tabs.
func legible(text string) string {
	var out strings.Builder
	for _, r := range text {
		hidden := unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp, unicode.Noncharacter_Code_Point)
		if hidden && r != '\n' && r != '\t' {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// oneLine is legible text of at most limit characters, without line breaks.
func oneLine(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		text = string(runes[:limit-1]) + "…"
	}
	return strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(legible(text))
}
