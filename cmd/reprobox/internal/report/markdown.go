package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// A summary must fit in a pull request's comment or a job's summary.
const (
	markdownLine     = 200
	markdownItems    = 5
	markdownRows     = 200
	markdownSections = 20
)

var statusMarks = map[evidence.Status]string{
	evidence.Passed: "✅", evidence.Failed: "❌", evidence.Stopped: "⛔", evidence.Errored: "💥",
}

// Markdown writes a table of the entries, the worst first, and then what went
// wrong in each. All text from a card or a page is set as code, where it can
// neither format, link nor mention anyone.
func (r Report) Markdown(w io.Writer) error {
	var out strings.Builder
	var counts []string
	for _, t := range r.tallies() {
		counts = append(counts, fmt.Sprintf("%d %s", t.Count, t.Status))
	}
	if len(counts) == 0 {
		counts = []string{"no runs"}
	}
	fmt.Fprintf(&out, "## %s: %s\n", prose(r.title()), strings.Join(counts, ", "))

	entries := r.worstFirst()
	if len(entries) > 0 {
		out.WriteString("\n| Status | Card | Ran on | Checks passed | Misses | Errors | Time |\n| --- | --- | --- | --: | --: | --: | --: |\n")
	}
	for _, e := range entries[:min(len(entries), markdownRows)] {
		fmt.Fprintf(&out, "| %s %s | %s | %s | %d of %d | %d | %d | %s |\n", statusMarks[e.Status()], e.Status(), cell(e.Name()), cell(e.Code()),
			len(e.Run.Checks)-len(e.failedChecks()), len(e.Run.Checks), len(e.Run.Misses), len(e.consoleErrors()), duration(e.Run.WallMS))
	}
	if rest := len(entries) - markdownRows; rest > 0 {
		fmt.Fprintf(&out, "\n%d more runs are not listed.\n", rest)
	}
	sections := 0
	for _, e := range entries {
		if items := e.markdownItems(); len(items) > 0 {
			if sections++; sections <= markdownSections {
				fmt.Fprintf(&out, "\n### %s %s\n\n- %s\n", statusMarks[e.Status()], code(e.Name()), strings.Join(items, "\n- "))
			}
		}
	}
	if rest := sections - markdownSections; rest > 0 {
		fmt.Fprintf(&out, "\nThe details of %d more runs are left out.\n", rest)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (e Entry) markdownItems() []string {
	var items []string
	add := func(label, text string) {
		if text != "" {
			items = append(items, label+": "+code(text))
		}
	}
	add("Verdict", e.Verdict)
	add("Reason", e.Reason())
	if e.Problem != e.Reason() {
		add("Also", e.Problem)
	}
	items = append(items, some(e.Departures(), "changes", func(line string) string { return "With " + code(line) })...)
	items = append(items, some(e.failedChecks(), "failed checks", func(c evidence.Check) string {
		return fmt.Sprintf("Check %s at step %d: expected %s, got %s", code(c.Name), c.Step, code(c.Expected), code(c.Actual))
	})...)
	var unlike []evidence.FrameDiff
	for _, diff := range e.Baselines {
		if diff.Result != evidence.Same {
			unlike = append(unlike, diff)
		}
	}
	items = append(items, some(unlike, "baselines", func(d evidence.FrameDiff) string { return "Baseline " + code(d.Name) + ": " + code(d.Reason) })...)
	if c := e.Comparison; c != nil {
		add("Compared with run "+code(c.Before), strings.TrimSuffix(string(c.Result)+": "+c.Reason, ": "))
	}
	if e.Status() == evidence.Passed {
		return items
	}
	for _, entry := range e.consoleErrors()[:min(len(e.consoleErrors()), markdownItems)] {
		add("Error", consoleLine(entry))
	}
	return append(items, some(e.Run.Misses, "misses", func(m evidence.Miss) string { return "Miss: " + code(missLine(m)) })...)
}

func some[T any](list []T, plural string, line func(T) string) []string {
	var lines []string
	for _, item := range list[:min(len(list), markdownItems)] {
		lines = append(lines, line(item))
	}
	if rest := len(list) - markdownItems; rest > 0 {
		lines = append(lines, fmt.Sprintf("%d more %s", rest, plural))
	}
	return lines
}

func code(text string) string {
	if text == "" {
		return "nothing"
	}
	text = oneLine(text, markdownLine)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" || text[0] == ' ' {
		text = " " + text + " "
	}
	return fence + text + fence
}

// cell is code in a table, which is split at its bars before code is looked for.
func cell(text string) string { return strings.ReplaceAll(code(text), "|", "¦") }

// prose leaves plain words as they are.
func prose(text string) string {
	if strings.ContainsAny(text, "\\`*_[]<>&#@~|:$.") {
		return code(text)
	}
	return oneLine(text, markdownLine)
}
