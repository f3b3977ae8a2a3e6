package brief

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/api/client"
)

// Step is how one step went.
type Step struct {
	Step   int               `json:"step"`
	Action client.Action     `json:"action"`
	Status client.StepStatus `json:"status"`
	Error  string            `json:"error,omitempty"`
}

// Steps numbers steps from 1.
func Steps(steps []client.StepResult, text int) []Step {
	numbered := make([]Step, len(steps))
	for i, step := range steps {
		numbered[i] = Step{i + 1, step.Action, step.Status, Clip(step.Error, text)}
	}
	return numbered
}

// Check has its texts only when it failed.
type Check struct {
	Name     string  `json:"name"`
	Status   string  `json:"status"`
	Expected *string `json:"expected,omitempty"`
	Actual   *string `json:"actual,omitempty"`
	Step     int     `json:"step,omitempty"`
	// Likely are the answers that hold what it found.
	Likely []Lead `json:"likely_from,omitempty"`
}

// Checks clips each text to so many bytes.
func Checks(checks []client.Check, text int) []Check {
	return Each(checks, func(c client.Check) Check {
		check := Check{Name: Clip(c.Name, text), Status: string(c.Status)}
		if c.Status != client.Pass {
			check.Expected, check.Actual, check.Step = new(Clip(c.Expected, text)), new(Clip(c.Actual, text)), c.Step
		}
		return check
	})
}

// Console is a message, once for all the times that it was logged.
type Console struct {
	Level    string `json:"level"`
	Text     string `json:"text"`
	Source   string `json:"source,omitempty"`
	Uncaught bool   `json:"uncaught,omitempty"`
	Step     int    `json:"step"`
	Times    int    `json:"times,omitempty"`
	// Excerpt holds the source lines around Source, and Stack the callers.
	Excerpt string   `json:"excerpt,omitempty"`
	Stack   []string `json:"called_from,omitempty"`
	// Locals are the variables at Source, and Callers those further up.
	Locals  map[string]string `json:"locals,omitempty"`
	Callers []client.Caller   `json:"callers,omitempty"`
}

func isError(entry client.ConsoleEntry) bool { return entry.Level == "error" || entry.Uncaught }

// Errors returns the errors among entries, the uncaught ones first.
func Errors(entries []client.ConsoleEntry, text int) []Console {
	caught := func(c Console) int {
		if c.Uncaught {
			return 0
		}
		return 1
	}
	errors := Messages(Keep(entries, isError), text)
	slices.SortStableFunc(errors, func(a, b Console) int { return cmp.Compare(caught(a), caught(b)) })
	return errors
}

// Messages folds equal entries into the first of them.
func Messages(entries []client.ConsoleEntry, text int) []Console {
	const callers = 3
	messages, places := []Console{}, map[[3]string]int{}
	for _, e := range entries {
		key := [3]string{e.Level, e.Text, e.Source}
		if i, seen := places[key]; seen {
			messages[i].Times = max(messages[i].Times, 1) + 1
			continue
		}
		message := Console{Level: e.Level, Text: Clip(e.Text, text), Source: Clip(e.Source, text), Uncaught: e.Uncaught, Step: e.Step}
		if isError(e) {
			message.Excerpt, message.Locals, message.Callers = clipLines(e.Excerpt, text/2), clipLocals(e.Locals, text/2), e.Callers
			for _, frame := range e.Stack[min(1, len(e.Stack)):min(1+callers, len(e.Stack))] {
				message.Stack = append(message.Stack, Clip(strings.TrimSpace(frame.Function+" "+placeOf(frame)), text/2))
			}
		}
		places[key], messages = len(messages), append(messages, message)
	}
	return messages
}

// placeOf names a script that has no source map by its path, and gives the column too, for it may be minified.
func placeOf(frame client.StackFrame) string {
	if u, err := url.Parse(frame.URL); err == nil && u.Host != "" && len(u.Path) > 1 {
		return fmt.Sprintf("%s:%d:%d", u.Path[1:], frame.Line, frame.Column)
	}
	return fmt.Sprintf("%s:%d", frame.URL, frame.Line)
}

func clipLines(text string, limit int) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	return strings.Join(Each(lines, func(line string) string { return Clip(line, limit) }), "\n")
}

// Miss is a request that the card could not answer, and why.
type Miss struct {
	Method          string `json:"method"`
	URL             string `json:"url"`
	Reason          string `json:"reason"`
	Nearest         string `json:"nearest,omitempty"`
	NearestExchange *int   `json:"nearest_exchange,omitempty"`
	Step            int    `json:"step"`
	Times           int    `json:"times,omitempty"`
}

// Misses folds equal misses, and puts those for data first.
func Misses(all []client.Miss, text int) []Miss {
	misses, places := []Miss{}, map[[3]string]int{}
	for _, data := range []bool{true, false} {
		for _, m := range Keep(all, func(m client.Miss) bool { return m.Data == data }) {
			key := [3]string{m.Method, m.URL, m.Reason}
			if i, seen := places[key]; seen {
				misses[i].Times = max(misses[i].Times, 1) + 1
				continue
			}
			places[key] = len(misses)
			misses = append(misses, Miss{
				Method: m.Method, URL: Clip(m.URL, text), Reason: Clip(m.Reason, text),
				Nearest: Clip(m.Nearest, text), NearestExchange: m.NearestExchange, Step: m.Step,
			})
		}
	}
	return misses
}

// Few is the start of a list, whose rest is only counted.
func Few(names []string, count int) []string {
	clipped := Each(names[:min(count, len(names))], func(name string) string { return Clip(name, 200) })
	if len(names) > count {
		clipped = append(clipped, fmt.Sprintf("and %d more", len(names)-count))
	}
	return clipped
}
