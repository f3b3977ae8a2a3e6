package proof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/harm"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// FirstDifference tells where a replay of c first parts from its capture, and why
// if the replay shows that. It is empty when there is none. captured may be nil.
func FirstDifference(c *card.Card, captured *evidence.Run, replayed evidence.Run) string {
	for i, step := range c.Journey {
		name := fmt.Sprintf("step %d (%s)", i+1, clip(step.String()))
		if step.Action == card.Manual {
			return withCause(name+" is manual, so the replay ended there", i+1, replayed, nil)
		}
		if what := stepDifference(i, step, captured, replayed); what != "" {
			return withCause(name+" "+what, i+1, replayed, c.Limitations)
		}
		if statusOf(replayed, i) == card.StepStopped {
			break
		}
	}
	switch thrown := newError(captured, replayed); {
	case len(replayed.Misses) > 0:
		return describe(replayed.Misses[0]) + more(len(replayed.Misses)-1)
	case len(replayed.Warnings) > 0:
		return replayed.Warnings[0]
	case thrown != "":
		return thrown
	case captured == nil || (captured.Status == evidence.Passed) == (replayed.Status == evidence.Passed):
		return ""
	case captured.Status == evidence.Passed:
		return "the capture passed and the replay did not: " + replayed.Reason
	default:
		return "the replay passed and the capture did not: " + captured.Reason
	}
}

// newError tells of the first uncaught error that only the replay had.
func newError(captured *evidence.Run, replayed evidence.Run) string {
	if captured == nil {
		return ""
	}
	for _, h := range harm.Suspects(&card.Card{Console: captured.Console}, replayed) {
		if h.Kind == evidence.NewError {
			return fmt.Sprintf("%s, the page threw an error that the capture did not have: %s", during(h.Step), clip(h.Text))
		}
	}
	return ""
}

func statusOf(run evidence.Run, i int) card.StepStatus {
	if i >= len(run.Steps) {
		return card.StepSkipped
	}
	return run.Steps[i].Status
}

func stepDifference(i int, step card.Step, captured *evidence.Run, replayed evidence.Run) string {
	stopped := statusOf(replayed, i) == card.StepStopped
	stoppedThen := captured != nil && statusOf(*captured, i) == card.StepStopped
	switch {
	case stopped && !stoppedThen:
		// The error begins with the step's own text.
		return "stopped in the replay: " + strings.TrimPrefix(replayed.Steps[i].Error, step.String()+": ")
	case stoppedThen && !stopped:
		return "stopped in the capture, and ran in the replay"
	case captured == nil:
		return ""
	}
	for _, now := range replayed.Checks {
		if now.Step != i+1 {
			continue
		}
		at := slices.IndexFunc(captured.Checks, func(then evidence.Check) bool { return then.Step == now.Step && then.Name == now.Name })
		// Only a replay checks the calls of an MCP app.
		if at < 0 && now.Status != evidence.Pass {
			return fmt.Sprintf("found %q in the replay, where it expects %q", clip(now.Actual), clip(now.Expected))
		}
		// A check that passes reads the page at the first moment that it can, so more text may follow.
		if at >= 0 && (captured.Checks[at].Status != now.Status || now.Status != evidence.Pass && captured.Checks[at].Actual != now.Actual) {
			then, found := apart(captured.Checks[at].Actual, now.Actual)
			return fmt.Sprintf("found %q in the capture and %q in the replay", then, found)
		}
	}
	return ""
}

// withCause adds the likeliest cause of what happened in step n: a miss by then, a warning, or a limit that the page meets.
func withCause(what string, n int, replayed evidence.Run, limits []card.Limitation) string {
	switch at := slices.IndexFunc(replayed.Misses, func(m evidence.Miss) bool { return m.Step <= n }); {
	case at >= 0:
		return what + "; " + describe(replayed.Misses[at])
	case len(replayed.Warnings) > 0:
		return what + "; " + replayed.Warnings[0]
	case len(limits) > 0:
		return what + "; " + limits[0].Detail
	}
	return what
}

func describe(m evidence.Miss) string {
	return fmt.Sprintf("%s, %s %s found no answer (%s)", during(m.Step), m.Method, clip(m.URL), m.Reason)
}

func during(step int) string {
	if step <= 0 {
		return "as the page opened"
	}
	return fmt.Sprint("in step ", step)
}

func more(misses int) string {
	if misses == 0 {
		return ""
	}
	return fmt.Sprintf(", nor did %d more", misses)
}

const longestText = 160

func clip(text string) string {
	if runes := []rune(text); len(runes) > longestText {
		return string(runes[:longestText]) + "…"
	}
	return text
}

// apart clips two texts so that the place where they part still shows.
func apart(a, b string) (string, string) {
	x, y := []rune(a), []rune(b)
	same := 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	if from := same - longestText/4; same > longestText/2 {
		return clip("…" + string(x[from:])), clip("…" + string(y[from:]))
	}
	return clip(a), clip(b)
}
