package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// differences lists causes before their effects, so that of several in one step
// the first is the most telling.
type differences []evidence.Divergence

func (d *differences) add(step int, kind, format string, args ...any) {
	*d = append(*d, evidence.Divergence{Step: step, Kind: kind, Detail: fmt.Sprintf(format, args...)})
}

func firstDivergence(c evidence.Comparison, before, after evidence.Run, pictures Pictures) (*evidence.Divergence, error) {
	var found, chatter differences
	for _, r := range c.Requests {
		if r.Before != r.After {
			found.add(r.Step, "request", "%s %s was sent %s, then %s", r.Method, r.URL, times(r.Before), times(r.After))
		} else {
			found.add(r.Step, "request", "%s %s got %s, then %s", r.Method, r.URL, strings.Join(r.BeforeAnswers, " "), strings.Join(r.AfterAnswers, " "))
		}
	}
	for _, e := range c.Console {
		list := &chatter
		if e.Level == "error" {
			list = &found
		}
		list.add(e.Step, "console", "%s %.200q was logged %s, then %s", e.Level, e.Text, times(e.Before), times(e.After))
	}
	for _, check := range c.Checks {
		found.add(check.Step, "check", "check %q %s, then %s", check.Name, checkResult(check.Before), checkResult(check.After))
	}
	found = slices.Concat(stops(before.Steps, after.Steps), found, stepChanges(before.Steps, after.Steps), sideEffects(before, after))
	for _, frame := range c.Frames {
		if frame.Result != evidence.Same {
			found.add(frame.Step, "pixels", "frame %q: %s", frame.Name, frame.Reason)
		}
	}
	if err := found.addTraced(before, after, pictures, c.Pixels); err != nil {
		return nil, err
	}
	if lines := len(c.Outline) + c.OutlineOmitted; lines > 0 {
		found.add(len(after.Steps), "outline", "the outlines of the final page differ in %s", plural(lines, "line"))
	}
	// A development build greets the console as it loads, which would hide where behaviour parts.
	if len(found) == 0 {
		found = chatter
	}
	if len(found) == 0 {
		return nil, nil //nolint:nilnil // Equal runs have no divergence.
	}
	first := slices.MinFunc(found, func(a, b evidence.Divergence) int { return cmp.Compare(a.Step, b.Step) })
	return &first, nil
}

// stops finds steps that are not the same step, or that could run only once.
func stops(before, after []evidence.Step) (found differences) {
	for i := range min(len(before), len(after)) {
		b, a := before[i], after[i]
		switch {
		case b.Action != a.Action:
			found.add(i+1, "step", "the journeys differ: %s, then %s", b.Action, a.Action)
		case (b.Error == "") != (a.Error == ""):
			found.add(i+1, "step", "%s %s, then %s", a.Action, stepResult(b), stepResult(a))
		}
	}
	return found
}

func stepChanges(before, after []evidence.Step) (found differences) {
	shared := min(len(before), len(after))
	for i := range shared {
		b, a := before[i], after[i]
		switch {
		case b.Status != a.Status || b.Error != a.Error:
			found.add(i+1, "step", "%s %s, then %s", a.Action, stepResult(b), stepResult(a))
		case canonicalURL(b.URL) != canonicalURL(a.URL):
			found.add(i+1, "url", "the page was at %s, then at %s", b.URL, a.URL)
		}
	}
	if len(before) != len(after) {
		found.add(shared+1, "step", "the journey has %s, then %d", plural(len(before), "step"), len(after))
	}
	return found
}

func sideEffects(before, after evidence.Run) (found differences) {
	for _, pair := range pairUp(before.Dialogs, after.Dialogs, func(d evidence.Dialog) evidence.Dialog { return d }) {
		if b, a := len(pair.before), len(pair.after); b != a {
			d := slices.Concat(pair.before, pair.after)[0]
			found.add(d.Step, "dialog", "%s %.200q opened %s, then %s", d.Type, d.Message, times(b), times(a))
		}
	}
	// A blob's address is new in every run.
	content := func(d evidence.Download) evidence.Download { d.URL = ""; return d }
	for _, pair := range pairUp(before.Downloads, after.Downloads, content) {
		if b, a := len(pair.before), len(pair.after); b != a {
			d := slices.Concat(pair.before, pair.after)[0]
			found.add(d.Step, "download", "%q with hash %.12s was saved %s, then %s", d.Name, d.SHA256, times(b), times(a))
		}
	}
	return found
}

// addTraced adds the first step whose pictures differ, when both runs were traced.
func (d *differences) addTraced(before, after evidence.Run, pictures Pictures, options evidence.PixelOptions) error {
	for i := range min(len(before.Steps), len(after.Steps)) {
		b, a := before.Steps[i].Picture, after.Steps[i].Picture
		if b == "" || a == "" {
			continue
		}
		diff, err := Frame(evidence.Frame{SHA256: b}, evidence.Frame{SHA256: a}, Pictures{Load: pictures.Load}, options)
		if err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
		if diff.Result == evidence.Different {
			d.add(i+1, "pixels", "%s", diff.Reason)
			break
		}
	}
	return nil
}

func stepResult(s evidence.Step) string {
	if s.Error != "" {
		return fmt.Sprintf("%s (%s)", s.Status, s.Error)
	}
	return string(s.Status)
}

func checkResult(c *evidence.Check) string {
	switch {
	case c == nil:
		return "did not run"
	case c.Status == evidence.Pass:
		return fmt.Sprintf("passed with %.200q", c.Actual)
	}
	return fmt.Sprintf("failed with %.200q", c.Actual)
}

func times(n int) string { return plural(n, "time") }

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
