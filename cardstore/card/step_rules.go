package card

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// MaxWaitMS bounds a step's ms, timeout_ms and pause_ms: one day.
const MaxWaitMS = 24 * 60 * 60 * 1000

// States lists what a step's state may be.
func States() []string {
	return []string{"visible", "absent", "enabled", "disabled", "checked", "unchecked"}
}

// The bounds of a count.
const (
	AtLeast = "at_least"
	AtMost  = "at_most"
)

// Buttons lists what a step's button may be.
func Buttons() []string { return []string{"left", "middle", "right"} }

// Modifiers lists the keys that a step may hold.
func Modifiers() []string { return []string{"Shift", "Control", "Alt", "Meta"} }

// Validate returns an [*Error] when the step lacks a field that its action
// needs, or has one that the action would ignore. Its Place is that field.
func (s Step) Validate() error { return orNil(s.check()) }

func (s Step) check() *Error {
	for _, entry := range actionTable {
		if slices.Contains(strings.Fields(entry.foreign), strings.ToLower(string(s.Action))) {
			return invalid("action", fmt.Sprintf("did you mean %q?", entry.action), "unknown action %s", quote(string(s.Action)))
		}
	}
	if err := oneOf("action", "action", s.Action, Actions()); err != nil {
		return err
	}
	entry := s.Action.entry()
	takes := strings.Fields(entry.takes)
	for _, field := range s.fields() {
		if !slices.Contains(takes, field) {
			return invalid(field, "remove it: "+string(s.Action)+" takes "+cmp.Or(strings.Join(takes, ", "), "no field of its own"), "%s has no use for %q", s.Action, field)
		}
	}
	if s.Compare != nil && s.Action.Watches() {
		return invalid("compare", "move it to the step that acts", "%s sets off no calls", s.Action)
	}
	if err := cmp.Or(s.checkNumbers(), s.Compare.check(), s.checkChoices()); err != nil {
		return err
	}
	needsElement := slices.Contains(takes, "selector") && s.Action != Press && s.Action != Scroll && s.Request == "" && s.URL == "" && !s.NoPageErrors
	if needsElement || s.Named() {
		if err := s.Element.check(); err != nil {
			return err
		}
	}
	if err := s.checkPoint(s.X, s.Y); err != nil || entry.needs == nil {
		return err
	}
	return entry.needs(s)
}

// fields names the fields that are set, of those that only some actions take.
func (s Step) fields() []string {
	var set []string
	for _, f := range []struct {
		name string
		set  bool
	}{
		{"selector", s.Selector != ""}, {"target", s.Target != nil}, {"frame", s.Frame != ""},
		{"credential", s.Credential != ""}, {"env", s.Env != ""}, {"to", s.To != nil},
		{"x", s.X != nil}, {"y", s.Y != nil}, {"ms", s.MS != 0}, {"full_page", s.FullPage},
		{"text", s.Text != nil}, {"contains", s.Contains != nil}, {"value", s.Value != nil}, {"count", s.Count != nil},
		{"state", s.State != ""}, {"request", s.Request != ""}, {"no_page_errors", s.NoPageErrors},
		{"bound", s.Bound != ""}, {"dx", s.DX != 0}, {"dy", s.DY != 0}, {"button", s.Button != ""}, {"modifiers", len(s.Modifiers) > 0},
		{"url", s.URL != ""}, {"attribute", len(s.Attribute) > 0}, {"style", len(s.Style) > 0}, {"transient", s.Transient},
		{"tool", s.Tool != ""}, {"arguments", len(s.Arguments) > 0}, {"secret_argument", s.SecretArgument != ""}, {"uri", s.URI != ""},
	} {
		if f.set {
			set = append(set, f.name)
		}
	}
	return set
}

func (s Step) checkNumbers() *Error {
	for i, ms := range []int{s.MS, s.TimeoutMS, s.PauseMS} {
		if ms < 0 || ms > MaxWaitMS {
			return invalid([...]string{"ms", "timeout_ms", "pause_ms"}[i], fmt.Sprintf("give 0 to %d milliseconds", MaxWaitMS), "%d is out of range", ms)
		}
	}
	if s.Tab < 0 {
		return invalid("tab", "tabs count from 0, in the order they opened", "%d is negative", s.Tab)
	}
	if s.Count != nil && *s.Count < 0 {
		return invalid("count", "give 0 or more", "%d is negative", *s.Count)
	}
	return nil
}

func (s Step) checkPoint(x, y *int) *Error {
	if s.Action != Scroll && (x == nil) != (y == nil) {
		return invalid("", `give both, or neither for the element's middle`, `%s takes "x" and "y" together`, s.Action)
	}
	return nil
}

func (s Step) checkChoices() *Error {
	if s.State != "" {
		if err := oneOf("state", "state", s.State, States()); err != nil {
			return err
		}
	}
	if s.Bound != "" {
		if err := oneOf("bound", "bound", s.Bound, []string{AtLeast, AtMost}); err != nil {
			return err
		}
	}
	if s.Button != "" {
		if err := oneOf("button", "button", s.Button, Buttons()); err != nil {
			return err
		}
	}
	for i, modifier := range s.Modifiers {
		if err := oneOf(fmt.Sprintf("modifiers[%d]", i), "modifier", modifier, Modifiers()); err != nil {
			return err
		}
	}
	return nil
}

func (e Element) check() *Error {
	switch {
	case e.Selector != "" && e.Target != nil:
		return invalid("target", "keep one of them", `the element is named by both "selector" and "target"`)
	case e.Target == nil && strings.TrimSpace(e.Selector) == "":
		return invalid("selector", `add "selector": "#id", or "target": {"role": "button", "name": "Save"}`, "no element is named")
	case e.Target == nil:
		return nil
	}
	t := e.Target
	ways := slices.DeleteFunc([]string{t.Role, t.TestID, t.Label, t.Text}, func(way string) bool { return way == "" })
	if t.Name != "" && t.Role == "" {
		return invalid("target.name", `add its "role", or use "label" or "text"`, `"name" goes with "role"`)
	}
	if (t.Within.Role == "") != (t.Within.Text == "") {
		return invalid("target.within", `write it as "within": {"role": "row", "text": "Ada"}`, `"within" takes "role" and "text" together`)
	}
	if len(ways) != 1 {
		return invalid("target", `give exactly one of "role" (with its "name"), "testid", "label" and "text"`, "names its element in %d ways", len(ways))
	}
	return nil
}

func (s Step) value() string {
	if s.Value == nil {
		return ""
	}
	return *s.Value
}
