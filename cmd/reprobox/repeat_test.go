package main

import (
	"io"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/api/client"
)

func TestRepeatsThatDifferNameTheFirstFrame(t *testing.T) {
	run := func(trace, middle, end, total string) client.Run {
		return client.Run{
			Status: client.Failed, Steps: []client.StepResult{{Picture: trace}},
			Frames: []client.Frame{{Name: "middle", Step: 2, SHA256: middle}, {Name: "end", Step: 3, SHA256: end}},
			Checks: []client.Check{{Name: "total", Actual: total}},
		}
	}
	first := run("a", "b", "c", "1")
	first.Decisions = []string{"frame", "release a"}
	decided := func(run client.Run, decisions ...string) client.Run {
		run.Decisions = decisions
		return run
	}
	for want, other := range map[string]client.Run{
		"3 runs, identical frames":                                        first,
		`run 3 of 3 differs from the first in frame "middle" (b, then x)`: run("a", "x", "y", "1"),
		"the frame after step 1 (a, then x)":                              run("x", "x", "c", "1"),
		`check "total" ("1", then "2")`:                                   run("a", "b", "c", "2"),
		`first in decision 2 ("release a", then "release b")`:             decided(first, "frame", "release b"),
		`(c, then x), and in decision 2 ("release a", then none)`:         decided(run("a", "b", "x", "1"), "frame"),
		"its status (failed, then error)":                                 {Status: client.Errored},
	} {
		var out strings.Builder
		code := reportStability(newCLI(nil, &out, io.Discard), []client.Run{first, first, other})
		if !strings.Contains(out.String(), want) || (code == exitPassed) != strings.Contains(want, "identical") {
			t.Errorf("exit %d with %q, want %q", code, out.String(), want)
		}
	}
}

func TestNamesFromACardStayInsideTheFolder(t *testing.T) {
	for name, want := range map[string]string{"after order": "after-order", "../../x": "x", `a\b:c`: "a-b-c", "": "_", "..": "_", "NUL": "_NUL", "größe": "größe"} {
		if got := fileName(name); got != want {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}
