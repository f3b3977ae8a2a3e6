package stage_test

import (
	"testing"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// app is a page that replay tools tend to get wrong.
type app struct {
	markup, script string
	// setUp adds the routes that the page needs.
	setUp func(*site)
	steps string
	// want is what the page has logged in the end.
	want string
	// moves is set when the page must look different 200 ms later.
	moves bool
}

// replayApps captures each app, seals its server, and compares its replays.
func replayApps(t *testing.T, apps map[string]app) {
	for name, a := range apps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.page("/", a.markup, "const other = '"+s.Other+"';\n"+a.script)
			s.slow()
			if a.setUp != nil {
				a.setUp(s)
			}
			steps := append(journey(t, a.steps), logIs(a.want))
			steps = append(steps, journey(t, `{'action':'capture'}, {'action':'wait','ms':200}, {'action':'capture'}`)...)
			run := s.capture(t, steps...).replaysExactly(t, evidence.Options{})
			if last := len(run.Frames) - 1; a.moves && run.Frames[last].SHA256 == run.Frames[last-1].SHA256 {
				t.Error("the page stands still")
			}
		})
	}
}
