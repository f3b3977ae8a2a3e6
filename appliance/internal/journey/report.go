package journey

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// mostListed bounds the errors and the requests in a report.
const mostListed = 20

type report struct {
	strings.Builder
	Walk
}

// Markdown writes a bug report. reference, which may be empty, is the file, id
// or link by which a reader runs the card.
func Markdown(w Walk, reference string) string {
	r := &report{Walk: w}
	fmt.Fprintf(r, "# %s\n", prose(oneLine(cmp.Or(w.Card.Name, "Bug report"))))
	if w.Card.Bug.Description != "" {
		fmt.Fprintf(r, "\n%s\n", prose(w.Card.Bug.Description))
	}
	r.steps()
	expected, observed := r.behaviour()
	r.section("Expected", expected)
	r.section("Observed", observed)
	r.section("Errors", r.errors())
	r.section("Failed requests", r.requests())
	r.section("Environment", r.environment())
	if reference != "" {
		r.section("Replay", []string{fenced("sh", "reprobox run "+shellWord(oneLine(reference)))})
	}
	return r.String()
}

func (r *report) section(title string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(r, "\n## %s\n\n%s\n", title, strings.TrimSpace(strings.Join(lines, "\n")))
	}
}

func (r *report) steps() {
	var lines []string
	for i, step := range r.Card.Journey {
		line := fmt.Sprintf("%d. %s", i+1, code(step.String()))
		if status := r.outcome(i).Status; status == card.StepFailed || status == card.StepStopped {
			line += " **" + string(status) + "**"
		}
		lines = append(lines, line)
	}
	opening := "Open " + code(r.Card.URL)
	if r.Card.Initial != nil {
		opening += " with the card's saved cookies and storage"
	}
	r.section("Steps to reproduce", append([]string{opening + ".\n"}, lines...))
}

func (r *report) behaviour() (expected, observed []string) {
	if text := r.Card.Bug.Expected; text != "" {
		expected = append(expected, prose(text)+"\n")
	}
	if text := r.Card.Bug.Observed; text != "" {
		observed = append(observed, prose(text)+"\n")
	}
	for i, step := range r.Card.Journey {
		outcome := r.outcome(i)
		status, said := outcome.Status, ""
		if outcome.Error != "" || outcome.Found != nil {
			said = ": " + code(complaint(outcome))
		}
		switch {
		case status == card.StepStopped:
			expected = append(expected, fmt.Sprintf("- Step %d can be done: %s", i+1, code(step.String())))
			observed = append(observed, fmt.Sprintf("- Step %d could not run%s", i+1, said))
		case status == card.StepFailed:
			observed = append(observed, fmt.Sprintf("- Step %d failed%s", i+1, said))
			fallthrough
		case status == "" && step.Action == card.Expect:
			expected = append(expected, fmt.Sprintf("- Step %d holds: %s", i+1, code(step.String())))
		}
	}
	if expected == nil {
		expected = []string{"The card does not say."}
	}
	if observed == nil {
		observed = []string{"No step is known to have failed."}
	}
	return expected, observed
}

func (r *report) errors() []string {
	console := r.Card.Console
	if r.Run != nil {
		console = r.Run.Console
	}
	var blocks []string
	seen := map[string]bool{}
	for _, entry := range console {
		text := entry.Text
		for _, frame := range entry.Stack[:min(len(entry.Stack), 8)] {
			text += fmt.Sprintf("\n    at %s (%s:%d:%d)", cmp.Or(frame.Function, "<anonymous>"), frame.URL, frame.Line, frame.Column)
		}
		if entry.Level != "error" || seen[text] {
			continue
		}
		seen[text] = true
		heading := "While the page loaded"
		if entry.Step > 0 {
			heading = fmt.Sprintf("At step %d", entry.Step)
		}
		if entry.Source != "" {
			heading += ", in " + code(entry.Source)
		}
		if entry.Excerpt != "" {
			text += "\n\n" + entry.Excerpt
		}
		blocks = append(blocks, heading+":\n\n"+fenced("text", text)+"\n")
	}
	return bounded(blocks)
}

func (r *report) requests() []string {
	var lines []string
	add := func(method, address, what string) {
		if line := fmt.Sprintf("- %s: %s", code(method+" "+address), what); len(lines) > mostListed || !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	for _, x := range r.Card.Exchanges {
		switch {
		case x.Kind == card.KindSourceMap:
		case x.Ending == card.EndFailed:
			add(x.Request.Method, x.Request.URL, code(cmp.Or(x.Error, "connection lost")))
		case x.Response != nil && x.Response.Status >= 400:
			add(x.Request.Method, x.Request.URL, fmt.Sprintf("status %d", x.Response.Status))
		}
	}
	for _, miss := range cmp.Or(r.Run, &evidence.Run{}).Misses {
		add(miss.Method, miss.URL, "not in the card, "+code(miss.Reason))
	}
	return bounded(lines)
}

func bounded(lines []string) []string {
	if len(lines) > mostListed {
		return append(lines[:mostListed:mostListed], fmt.Sprintf("\nAnd %d more.", len(lines)-mostListed))
	}
	return lines
}

func (r *report) environment() []string {
	e, run := r.Card.Environment, cmp.Or(r.Run, &evidence.Run{})
	var lines []string
	for _, fact := range [][2]string{
		{"Captured", r.Card.StartTime.UTC().Format(time.RFC3339)}, {"Viewport", fmt.Sprintf("%d x %d", e.Viewport.Width, e.Viewport.Height)},
		{"Locale", e.Locale}, {"Time zone", e.TimeZone}, {"Colour scheme", e.ColorScheme}, {"User agent", e.UserAgent},
		{"Replayed in Chromium", run.Renderer.Chromium}, {"Code under test", run.Options.App},
	} {
		if fact[1] != "" {
			lines = append(lines, fmt.Sprintf("- %s: %s", fact[0], code(fact[1])))
		}
	}
	if len(r.Card.Redactions) > 0 {
		lines = append(lines, "- Passwords and tokens in this report are random stand-ins.")
	}
	for _, l := range r.Card.Limitations {
		lines = append(lines, "- Limitation: "+code(l.Detail))
	}
	return lines
}

var (
	// markup is what Markdown, HTML, or a tracker's mentions and automatic links could act on.
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~#$!@]|^[-+=]|://|www\\.")
	listStart = regexp.MustCompile(`^(\d+)([.)])`)
	backticks = regexp.MustCompile("`+")
)

// prose escapes free text, line by line.
func prose(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		line = markup.ReplaceAllStringFunc(strings.TrimSpace(oneLine(line)), func(found string) string {
			return found[:len(found)-1] + `\` + found[len(found)-1:]
		})
		lines[i] = listStart.ReplaceAllString(line, `$1\$2`)
	}
	return strings.Join(lines, "\n")
}

// fence is a run of backticks longer than any in text.
func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func code(text string) string {
	text = oneLine(cmp.Or(text, `""`))
	if strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return fence(text, 1) + text + fence(text, 1)
}

func fenced(language, text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = oneLine(line)
	}
	return fence(text, 3) + language + "\n" + strings.Join(lines, "\n") + "\n" + fence(text, 3)
}

var plainWord = regexp.MustCompile(`^[\w./:@%+=-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
