package play

import (
	"errors"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestOnlyTheSameRunOfCapturedCodeReusesItsLocals(t *testing.T) {
	known := newKnownLocals()
	for _, c := range []struct {
		name, card, text string
		options          evidence.Options
		// found is what a second play would find, and is empty if that play breaks.
		found, want string
	}{
		{name: "a play that breaks", card: "a", text: "boom"},
		{name: "the first whole one", card: "a", text: "boom", found: "1", want: "1"},
		{name: "the same again", card: "a", text: "boom", found: "2", want: "1"},
		{name: "another card", card: "b", text: "boom", found: "3", want: "3"},
		{name: "another error", card: "a", text: "bang", found: "4", want: "4"},
		{name: "other options", card: "a", text: "boom", options: evidence.Options{State: true}, found: "5", want: "5"},
		{name: "an app", card: "a", text: "boom", options: evidence.Options{App: "dist"}, found: "6", want: "6"},
		{name: "that app again", card: "a", text: "boom", options: evidence.Options{App: "dist"}, found: "7", want: "7"},
	} {
		run := evidence.Run{Console: []card.ConsoleEntry{{Text: "hello"}, {Text: c.text, Uncaught: true}}}
		known.add(&run, c.card, c.options, func() error {
			if c.found == "" {
				return errors.New("broken")
			}
			run.Console[1].Locals = map[string]string{"n": c.found}
			return nil
		})
		if got := run.Console[1].Locals["n"]; got != c.want {
			t.Errorf("%s: n is %q, want %q", c.name, got, c.want)
		}
	}
}
