package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/card/jsonc"
)

// Flow is a journey from a file.
type Flow struct {
	card.Scenario
	// Limitations name each step that could not be carried over as it was.
	Limitations []card.Limitation
	// changes holds the selectors of each fill that may really be a choice in a list.
	changes map[int][]selectorChain
	// targets holds, for each step outside the first tab, the address at which its popup or frame began.
	targets map[int]string
}

// Journey reads a Chrome DevTools Recorder flow or a scenario.
func Journey(data []byte) (Flow, error) {
	var probe struct {
		Title *string
		Steps []struct{ Type, Action any }
	}
	_ = decodeLoosely(jsonc.Text(data), &probe) // the scenario's parser explains a broken file
	if len(probe.Steps) > 0 && probe.Steps[0].Type != nil && probe.Steps[0].Action == nil || len(probe.Steps) == 0 && probe.Title != nil {
		return Recorder(data)
	}
	scenario, err := card.ParseScenario(data, card.URLOptional)
	if err != nil {
		return Flow{}, err
	}
	return Flow{Scenario: *scenario}, nil
}

type recorderStep struct {
	Type, Target, URL, Key, Button, Operator string
	Value, Name, Expression                  text
	Selectors                                []selectorChain
	Frame                                    []int
	Width, Height, X, Y, Timeout             number
	DeviceScaleFactor                        number
	IsMobile, HasTouch                       bool
	Count                                    *int
	Visible                                  *bool
	Properties                               map[string]any
	Attributes                               map[string]text
	AssertedEvents                           []struct{ Type, URL string }
}

// recording is a Recorder flow being translated.
type recording struct {
	Flow
	// number counts the file's steps from 1.
	number  int
	timeout number
	// began maps the addresses that a popup or a frame went on to, to its first.
	began     map[string]string
	modifiers []string
}

// Recorder reads a Chrome DevTools Recorder flow. A step that has no
// equivalent becomes a manual step, and is named among the limitations.
func Recorder(data []byte) (Flow, error) {
	var file struct {
		Title   string
		Timeout number
		Steps   []json.RawMessage
	}
	const fix = "export the recording from the Recorder panel as JSON"
	if err := decodeLoosely(jsonc.Text(data), &file); err != nil {
		return Flow{}, &card.Error{Code: CodeJourney, Cause: "the file is not a Recorder flow: " + err.Error(), Fix: fix}
	}
	if len(file.Steps) == 0 {
		return Flow{}, &card.Error{Code: CodeJourney, Cause: "the Recorder flow has no steps", Fix: fix}
	}
	r := recording{timeout: file.Timeout, began: map[string]string{}}
	r.Name, r.changes, r.targets = file.Title, map[int][]selectorChain{}, map[int]string{}
	for _, raw := range file.Steps {
		r.number++
		var s recorderStep
		if err := decodeLoosely(raw, &s); err != nil {
			r.manual(s, "it cannot be read: "+err.Error())
		} else {
			r.step(s)
		}
	}
	return r.Flow, nil
}

func (r *recording) note(s recorderStep, what string) {
	r.Limitations = append(r.Limitations, card.Limitation{Code: "unsupported_step", Detail: fmt.Sprintf("Recorder step %d (%s) %s", r.number, quote(s.Type), what)})
}

func (r *recording) manual(s recorderStep, why string) {
	instruction := fmt.Sprintf("Do Recorder step %d (%s) by hand: %s", r.number, quote(s.Type), why)
	if element, ok := elementOf(s.Selectors); ok {
		instruction += ". Its element is " + element.Describe()
	}
	r.Steps = append(r.Steps, card.Step{Action: card.Manual, Value: &instruction})
	r.note(s, fmt.Sprintf("became the manual step %d: %s", len(r.Steps), why))
}

func (r *recording) step(s recorderStep) {
	switch s.Type {
	case "setViewport":
		r.viewport(s)
	case "navigate":
		if card.CheckURL(s.URL) != nil {
			r.note(s, "is left out: only http and https pages are opened")
		} else if r.URL == "" && len(r.Steps) == 0 {
			r.URL = s.URL
		} else {
			r.add(s, card.Step{Action: card.Goto, Value: &s.URL})
		}
	case "click", "doubleClick":
		r.click(s)
	case "hover":
		r.add(s, card.Step{Action: card.Hover})
	case "change":
		r.changes[len(r.Steps)] = s.Selectors
		r.add(s, card.Step{Action: card.Fill, Value: new(string(s.Value))})
	case "keyDown", "keyUp":
		r.key(s)
	case "scroll":
		r.add(s, card.Step{Action: card.Scroll, X: new(int(s.X)), Y: new(int(s.Y))})
	case "waitForElement":
		r.assertion(s)
	case "emulateNetworkConditions":
		r.note(s, "is left out: answers keep the delays that the HAR recorded")
	case "waitForExpression":
		r.manual(s, "a journey runs no script, so it cannot wait for "+quote(string(s.Expression)))
	case "close":
		r.manual(s, "a journey cannot close a tab")
	case "customStep":
		r.manual(s, "the custom step "+quote(string(s.Name))+" has no equivalent")
	default:
		r.manual(s, "this type of step is not known")
	}
}

func (r *recording) viewport(s recorderStep) {
	clamp := func(side number) int { return min(max(int(side), card.MinViewport), card.MaxViewport) }
	size := card.Viewport{Width: clamp(s.Width), Height: clamp(s.Height)}
	if r.Viewport != (card.Viewport{}) && r.Viewport != size {
		r.note(s, fmt.Sprintf("is left out: a card keeps one viewport, %d x %d", r.Viewport.Width, r.Viewport.Height))
		return
	}
	if r.Viewport = size; size.Width != int(s.Width) || size.Height != int(s.Height) {
		r.note(s, fmt.Sprintf("asks for %v x %v, and gets the nearest viewport, %d x %d", s.Width, s.Height, size.Width, size.Height))
	}
	r.Device = card.Device{Touch: s.HasTouch, Mobile: s.IsMobile}
	if scaled := (card.Device{Scale: float64(s.DeviceScaleFactor), Touch: s.HasTouch, Mobile: s.IsMobile}); scaled.Scale != 1 &&
		(card.Environment{Device: scaled}).OrDefault().Validate() == nil {
		r.Device = scaled
	}
}

var mouseButtons = map[string]string{"": "", "primary": "", "auxiliary": "middle", "secondary": "right"}

func (r *recording) click(s recorderStep) {
	button, known := mouseButtons[s.Button]
	step := card.Step{Action: card.Click, Button: button, Modifiers: slices.Clone(r.modifiers)}
	if s.Type == "doubleClick" {
		step.Action = card.DblClick
	}
	if !known {
		r.manual(s, "a journey cannot click with the button "+quote(s.Button))
		return
	}
	r.add(s, step)
}

// key makes one press of a keyDown, its keyUp and the modifiers held around them.
func (r *recording) key(s recorderStep) {
	isModifier := slices.Contains([]string{"Control", "Shift", "Alt", "Meta"}, s.Key)
	r.modifiers = slices.DeleteFunc(r.modifiers, func(held string) bool { return held == s.Key })
	switch {
	case s.Type == "keyUp":
	case isModifier:
		r.modifiers = append(r.modifiers, s.Key)
	default:
		key := strings.Replace(s.Key, " ", "Space", 1)
		r.add(s, card.Step{Action: card.Press, Value: new(strings.Join(append(slices.Clone(r.modifiers), key), "+"))})
	}
}

// assertion follows the Recorder: a count means "at least" unless an operator says
// otherwise, and "visible": false turns the whole condition round.
func (r *recording) assertion(s recorderStep) {
	check := card.Step{Action: card.Expect, Name: fmt.Sprintf("Recorder step %d", r.number)}
	counted, count, negated := check, 1, s.Visible != nil && !*s.Visible
	if s.Count != nil {
		count = *s.Count
	}
	hasDetails := len(s.Properties)+len(s.Attributes) > 0
	switch operator := cmp.Or(s.Operator, ">="); {
	case negated && (hasDetails || operator == "=="):
		r.manual(s, "a check cannot say that something is not so")
		return
	case operator == ">=" && count == 1 && negated:
		counted.State = "absent"
	case operator == ">=" && s.Count == nil:
		counted.State = "visible"
	case operator == "==":
		counted.Count = &count
	case operator == ">=" && negated:
		counted.Count, counted.Bound = new(count-1), card.AtMost
	case operator == ">=":
		counted.Count, counted.Bound = &count, card.AtLeast
	case operator == "<=" && negated:
		counted.Count, counted.Bound = new(count+1), card.AtLeast
	case operator == "<=":
		counted.Count, counted.Bound = &count, card.AtMost
	default:
		r.manual(s, "the operator "+quote(operator)+" is not known")
		return
	}
	if counted.Count != nil || !hasDetails {
		r.add(s, counted)
	}
	if hasDetails && count > 1 {
		r.manual(s, "a check reads one element, and this step asks about any of several")
		return
	}
	r.properties(s, check)
	if len(s.Attributes) > 0 {
		check.Name, check.Attribute = check.Name+" attributes", map[string]string{}
		for name, value := range s.Attributes {
			check.Attribute[name] = string(value)
		}
		r.add(s, check)
	}
}

func (r *recording) properties(s recorderStep, base card.Step) {
	states := map[string]string{"checked true": "checked", "checked false": "unchecked", "disabled true": "disabled", "disabled false": "enabled"}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		check := base
		value, isText := s.Properties[name].(string)
		check.Name += " " + name
		switch check.State = states[fmt.Sprint(name, " ", s.Properties[name])]; {
		case check.State != "":
		case isText && name == "value":
			check.Value = &value
		case isText && (name == "innerText" || name == "textContent"):
			check.Text = new(strings.Join(strings.Fields(value), " "))
		default:
			r.manual(s, "a check cannot read the property "+quote(name))
			continue
		}
		r.add(s, check)
	}
}

func (r *recording) add(s recorderStep, step card.Step) {
	if s.Timeout <= 0 {
		s.Timeout = r.timeout
	}
	if s.Timeout > 0 && s.Timeout != card.DefaultTimeoutMS {
		step.TimeoutMS = int(min(s.Timeout, card.MaxWaitMS))
	}
	if len(s.Selectors) > 0 {
		var ok bool
		if step.Element, ok = elementOf(s.Selectors); !ok {
			r.manual(s, "it names its element only by XPath")
			return
		}
	}
	if step.Action != card.Goto {
		step.Frame = frameSelector(s.Frame)
	}
	if err := step.Validate(); err != nil {
		r.manual(s, err.Error())
		return
	}
	if slices.ContainsFunc(s.Frame, func(index int) bool { return index > 0 }) {
		r.note(s, "names its frame by position, which became "+quote(step.Frame)+"; check that this is the frame")
	}
	if s.Target != "" && s.Target != "main" {
		first := cmp.Or(r.began[s.Target], s.Target)
		r.targets[len(r.Steps)] = first
		for _, event := range s.AssertedEvents {
			r.began[event.URL] = first
		}
	}
	r.Steps = append(r.Steps, step)
}

// frameSelector is exact for a page's only frame; a replay stops where it is ambiguous.
func frameSelector(indexes []int) string {
	selectors := make([]string, len(indexes))
	for i, index := range indexes {
		if selectors[i] = "iframe"; index > 0 {
			selectors[i] = fmt.Sprintf("iframe:nth-of-type(%d)", index+1)
		}
	}
	return strings.Join(selectors, " >> ")
}
