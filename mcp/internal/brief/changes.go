package brief

import (
	"fmt"
	"strings"

	"github.com/reprobox/reprobox/api/client"
)

// Changes is a comparison, a line a change, the most telling first.
func Changes(d client.Comparison) (lines []string) {
	const text = 200
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for _, c := range d.Checks {
		add("check %s, step %d: %s -> %s", quote(Clip(c.Name, text)), c.Step, checkResult(c.Before), checkResult(c.After))
	}
	for _, c := range d.Console {
		add("console %s %s %s, step %d: %d times -> %d", c.Level, quote(Clip(c.Text, text)), Clip(c.Source, text), c.Step, c.Before, c.After)
	}
	for _, r := range d.Requests {
		add("request %s %s, step %d: %v -> %v", r.Method, Clip(r.URL, text), r.Step, Few(r.BeforeAnswers, 5), Few(r.AfterAnswers, 5))
	}
	for _, f := range d.Frames {
		if f.Result != client.Same {
			add("%s", FrameChange(f))
		}
	}
	for _, o := range d.Outline {
		add("outline %s %s", map[bool]string{true: "+", false: "-"}[o.Added], Clip(strings.TrimSpace(o.Text), text))
	}
	if d.OutlineOmitted > 0 {
		add("outline: %d more lines changed", d.OutlineOmitted)
	}
	return lines
}

func checkResult(check *client.Check) string {
	switch {
	case check == nil:
		return "not reached"
	case check.Status == client.Pass:
		return "pass"
	}
	return "fail, saw " + quote(Clip(check.Actual, 200))
}

// FrameChange tells how a frame differs.
func FrameChange(f client.FrameDiff) string {
	return strings.TrimSuffix(fmt.Sprintf("frame %s, step %d: %s; %s", quote(Clip(f.Name, 100)), f.Step, f.Result, Clip(f.Reason, 300)), "; ")
}
