package card

import (
	"fmt"
	"slices"
	"strings"
)

// MaxWaitMS bounds a step's ms, timeout_ms and pause_ms: one day.
const MaxWaitMS = 24 * 60 * 60 * 1000

// Actions lists every action.
func Actions() []Action {
	return []Action{Goto, Click, DblClick, Hover, Fill, Press, Select, Check, Uncheck, Scroll, Upload, Drag, Manual, Wait, WaitFor, Expect, Capture, CallTool, ReadResource}
}

// States lists what a step's state may be.
func States() []string {
	return []string{"visible", "absent", "enabled", "disabled", "checked", "unchecked"}
}

const elementFields = "selector target frame "

// actionFields is what each action takes besides name, tab, dialog, timeout_ms
// and pause_ms, which any step may have.
var actionFields = map[Action]string{
	Goto:     "value",
	Click:    elementFields + "x y",
	DblClick: elementFields + "x y",
	Hover:    elementFields,
	Fill:     elementFields + "value credential env",
	Press:    elementFields + "value",
	Select:   elementFields + "value",
	Check:    elementFields,
	Uncheck:  elementFields,
	Scroll:   elementFields + "x y",
	Upload:   elementFields + "value",
	Drag:     elementFields + "to",
	Manual:   "value",
	Wait:     "ms",
	WaitFor:  elementFields + "state",
	Expect:   elementFields + "text contains value count state request no_page_errors",
	Capture:  "full_page",

	CallTool:     "tool arguments secret_argument credential env value",
	ReadResource: "uri",
}

// Validate returns an [*Error] when the step lacks a field that its action
// needs, or has one that the action would ignore. Its Place is that field.
func (s Step) Validate() error { return orNil(s.check()) }

func (s Step) check() *Error {
	if action, ok := foreignActions[strings.ToLower(string(s.Action))]; ok {
		return invalid("action", fmt.Sprintf("did you mean %q?", action), "unknown action %s", quote(string(s.Action)))
	}
	if err := oneOf("action", "action", s.Action, Actions()); err != nil {
		return err
	}
	takes := strings.Fields(actionFields[s.Action])
	for _, field := range s.fields() {
		if !slices.Contains(takes, field) {
			return invalid(field, "remove it: "+string(s.Action)+" takes "+strings.Join(takes, ", "), "%s has no use for %q", s.Action, field)
		}
	}
	if err := s.checkNumbers(); err != nil {
		return err
	}
	if s.Compare != nil && s.Action.Watches() {
		return invalid("compare", "move it to the step that acts", "%s sets off no calls", s.Action)
	}
	if err := s.Compare.check(); err != nil {
		return err
	}
	if s.State != "" {
		if err := oneOf("state", "state", s.State, States()); err != nil {
			return err
		}
	}
	needsElement := slices.Contains(takes, "selector") && s.Action != Press && s.Action != Scroll && s.Request == "" && !s.NoPageErrors
	if needsElement || s.Named() {
		if err := s.Element.check(); err != nil {
			return err
		}
	}
	return s.checkNeeds()
}

// foreignActions are other tools' words for our actions.
var foreignActions = map[string]Action{
	"type": Fill, "input": Fill, "navigate": Goto, "visit": Goto, "open": Goto, "tap": Click, "doubleclick": DblClick,
	"assert": Expect, "screenshot": Capture, "snapshot": Capture, "sleep": Wait, "waitforselector": WaitFor,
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

func (s Step) checkNeeds() *Error {
	needs := func(field, example string) *Error {
		return invalid(field, "add "+example, "%s needs %q", s.Action, field)
	}
	switch {
	case s.Action.callsServer():
		return s.checkCall()
	case s.Action == Goto:
		return checkURL("value", s.value())
	case s.Action == Fill && s.Credential != "" && s.Env != "":
		return invalid("env", "keep one of them", `fill takes its text from "credential" or from "env", not both`)
	case s.Action == Fill && s.Value == nil && s.Credential == "" && s.Env == "":
		return needs("value", `the text to type, or name a secret with "credential" or "env"`)
	case s.Action == Press && s.value() == "":
		return needs("value", `a key such as "Enter" or "Control+Enter"`)
	case s.Action == Select && s.Value == nil:
		return needs("value", "the option to choose")
	case s.Action == Upload && s.value() == "":
		return needs("value", "the file to upload")
	case s.Action == Scroll && !s.Named() && s.X == nil && s.Y == nil:
		return invalid("", `add "selector", "target", or "x" and "y"`, "scroll does not say where to")
	case s.Action != Scroll && (s.X == nil) != (s.Y == nil):
		return invalid("", `give both, or neither for the element's middle`, `%s takes "x" and "y" together`, s.Action)
	case s.Action == Wait && s.MS == 0:
		return needs("ms", "the milliseconds to wait, 1 or more")
	case s.Action == Drag && s.To == nil:
		return needs("to", `where to drop, such as "to": {"selector": "#bin"}`)
	case s.Action == Drag:
		if err := s.To.check(); err != nil {
			return err.under("to")
		}
	case s.Action == Expect:
		return s.checkCondition()
	}
	return nil
}

func (s Step) checkCondition() *Error {
	set := s.fields()
	switch {
	case s.NoPageErrors && len(set) > 1:
		return invalid(set[0], "move it to an expect step of its own", `"no_page_errors" stands alone`)
	case s.NoPageErrors:
		return nil
	case s.Request != "" && !slices.Equal(set, []string{"count", "request"}):
		return invalid("request", `write it as {"action": "expect", "request": "POST /api/orders", "count": 1}`, `"request" goes with "count" and nothing else`)
	case s.Request != "":
		return nil
	}
	conditions := slices.DeleteFunc(set, func(field string) bool { return slices.Contains(strings.Fields(elementFields), field) })
	switch len(conditions) {
	case 0:
		return invalid("", `add "text", "contains", "value", "count" or "state"`, "expect has no condition")
	case 1:
		return nil
	default:
		return invalid(conditions[1], "write an expect step for each", "expect takes one condition, and has %q and %q", conditions[0], conditions[1])
	}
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
