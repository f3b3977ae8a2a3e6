package verdicts

import (
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// statuses reads a letter a step: ok, failed, stopped, or - for skipped.
func statuses(letters string) []card.StepStatus {
	var all []card.StepStatus
	for _, letter := range letters {
		all = append(all, map[rune]card.StepStatus{'o': card.StepOK, 'f': card.StepFailed, 's': card.StepStopped, '-': card.StepSkipped}[letter])
	}
	return all
}

func runOf(letters string, misses ...evidence.Miss) evidence.Run {
	run := evidence.Run{Status: evidence.Passed, Misses: misses}
	for _, status := range statuses(letters) {
		run.Steps = append(run.Steps, evidence.Step{Status: status})
	}
	if strings.Contains(letters, "f") {
		run.Status, run.Checks = evidence.Failed, []evidence.Check{{Name: "total", Status: evidence.Fail}}
	}
	if strings.Contains(letters, "s") {
		run.Status = evidence.Stopped
	}
	return run
}

func TestVerdict(t *testing.T) {
	data := evidence.Miss{Method: "POST", URL: "http://app.test/graphql", Reason: "operation A", Data: true}
	otherBody := evidence.Miss{Method: "POST", URL: "http://app.test/graphql", Reason: "operation B", Data: true}
	font := evidence.Miss{Method: "GET", URL: "http://app.test/a.woff2"}
	start := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	beacon := func(query string) evidence.Miss {
		return evidence.Miss{Method: "GET", URL: "http://app.test/log?" + query, Data: true}
	}
	early, late := beacon("t=1772366400100&at=2026-03-01T12%3A00%3A00.100Z"), beacon("t=1772366401350&at=2026-03-01T12%3A00%3A01.350Z")
	broke := evidence.Run{Status: evidence.Errored}
	neverOpened := runOf("---")
	neverOpened.Status = evidence.Stopped

	for _, c := range []struct {
		name          string
		noCheck       bool
		captured      string
		before, after evidence.Run
		want          model.Verdict
	}{
		{"a failed check passes", false, "oof", runOf("oof"), runOf("ooo"), model.Fixed},
		{"a step that stopped in the capture runs", false, "os-", runOf("os-"), runOf("ooo"), model.Fixed},
		{"a step that was never captured runs", false, "---", runOf("os-"), runOf("ooo"), model.Fixed},
		{"both miss the same data", false, "oof", runOf("oof", data), runOf("ooo", data), model.Fixed},
		{"both miss the same data at other times", false, "oof", runOf("oof", early), runOf("ooo", late), model.Fixed},
		{"after misses another day", false, "oof", runOf("oof", beacon("t=1772366400100")), runOf("ooo", beacon("t=1772280000100")), model.Diverged},
		{"the app misses code only", false, "oof", runOf("oof"), runOf("ooo", font), model.Fixed},
		{"no positive check", true, "oof", runOf("oof"), runOf("ooo"), model.NoCriterion},
		{"no positive check comes before diverged", true, "ooo", runOf("s--"), runOf("ooo"), model.NoCriterion},
		{"before stops where the capture went on", false, "oof", runOf("os-"), runOf("ooo"), model.Diverged},
		{"after stops where before went on", false, "oof", runOf("oof"), runOf("os-"), model.Diverged},
		{"after stops where before failed a check", false, "ofo", runOf("ofo"), runOf("os-"), model.Diverged},
		{"after misses new data", false, "oof", runOf("oof"), runOf("ooo", data), model.Diverged},
		{"after misses another body at the same URL", false, "oof", runOf("oof", data), runOf("ooo", otherBody), model.Diverged},
		{"diverged comes before not reproduced", false, "ooo", runOf("ooo"), runOf("ooo", data), model.Diverged},
		{"before never opens", false, "oof", neverOpened, runOf("ooo"), model.Diverged},
		{"after never opens", false, "oof", runOf("oof"), neverOpened, model.Diverged},
		{"before passes", false, "oof", runOf("ooo"), runOf("ooo"), model.NotReproduced},
		{"not reproduced comes before still failing", false, "ooo", runOf("ooo"), runOf("oof"), model.NotReproduced},
		{"after fails the same check", false, "oof", runOf("oof"), runOf("oof"), model.StillFailing},
		{"after fails another check", false, "oof", runOf("oof"), runOf("foo"), model.StillFailing},
		{"after stops where before did", false, "os-", runOf("os-"), runOf("os-"), model.StillFailing},
		{"after gets further and stops", false, "s--", runOf("s--"), runOf("oos"), model.StillFailing},
		{"after skips a step", false, "oof", runOf("oof"), runOf("o-o"), model.StillFailing},
		{"after has too few steps", false, "oof", runOf("oof"), runOf("oo"), model.StillFailing},
		{"before broke", false, "oof", broke, runOf("ooo"), ""},
		{"after broke", false, "oof", runOf("oof"), broke, ""},
	} {
		got, reason := verdictOf(criterion{!c.noCheck, statuses(c.captured), start}, c.before, c.after)
		if got != c.want || reason == "" {
			t.Errorf("%s: got %q (%s), want %q", c.name, got, reason, c.want)
		}
	}
}
