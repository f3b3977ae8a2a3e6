package findings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// citedFact says what a run holds where a citation points, or why it holds nothing there.
func citedFact(run evidence.Run, c model.Citation) (string, error) {
	switch {
	case strings.TrimSpace(c.Ref) == "":
		return "", errors.New("its ref is empty; give a step's number, a name, or text to look for")
	case c.Box != nil && c.Kind != model.CiteFrame, c.Selector != "" && c.Kind != model.CiteMeasurement:
		return "", errors.New("a box goes only with a frame, and a selector only with a measurement")
	}
	switch c.Kind {
	case model.CiteStep:
		return stepFact(run.Steps, c.Ref)
	case model.CiteCheck:
		check, err := citeByName(run.Checks, c, func(x evidence.Check) string { return x.Name })
		return fmt.Sprintf("step %d, %s: expected %.200q, got %.200q", check.Step, check.Status, check.Expected, check.Actual), err
	case model.CiteFrame:
		return frameFact(run.Frames, c)
	case model.CiteMeasurement:
		return measurementFact(run.Measurements, c)
	case model.CiteConsole:
		return citeByText(run.Console, c, func(e card.ConsoleEntry) (string, string) {
			return e.Text, strings.TrimSpace(fmt.Sprintf("step %d, %s: %.300s %s", e.Step, e.Level, e.Text, e.Source))
		})
	case model.CiteRequest:
		return citeByText(run.Requests, c, func(r evidence.Request) (string, string) {
			return r.Method + " " + r.URL, fmt.Sprintf("step %d: %s %.300s, status %d from %s", r.Step, r.Method, r.URL, r.Status, r.From)
		})
	case model.CiteMiss:
		return citeByText(run.Misses, c, func(m evidence.Miss) (string, string) {
			return m.Method + " " + m.URL, fmt.Sprintf("step %d: %s %.300s: %.300s", m.Step, m.Method, m.URL, m.Reason)
		})
	case model.CiteOutline:
		return citeByText(strings.Split(run.Outline, "\n"), c, func(line string) (string, string) {
			return line, fmt.Sprintf("%.300s", strings.TrimSpace(line))
		})
	}
	return "", fmt.Errorf("there is no kind %.40q; cite a step, check, frame, measurement, console, request, miss or outline", c.Kind)
}

func stepFact(steps []evidence.Step, ref string) (string, error) {
	n, err := strconv.Atoi(ref)
	if err != nil || n < 1 || n > len(steps) {
		return "", fmt.Errorf("the run has no step %.40q; it has %d, counted from 1", ref, len(steps))
	}
	step := steps[n-1]
	if step.Status == card.StepSkipped {
		return "", fmt.Errorf("step %d never ran; cite the step that stopped the run", n)
	}
	return fmt.Sprintf("%s: %.300s", step.Action, cmp.Or(step.Error, string(step.Status))), nil
}

func frameFact(frames []evidence.Frame, c model.Citation) (string, error) {
	frame, err := citeByName(frames, c, func(f evidence.Frame) string { return f.Name })
	if err != nil {
		return "", err
	}
	if b := c.Box; b != nil && (min(b.X, b.Y) < 0 || min(b.Width, b.Height) < 1 || b.Width > frame.Width-b.X || b.Height > frame.Height-b.Y) {
		return "", fmt.Errorf("the box %d,%d,%d,%d is not inside the frame, which is %d x %d", b.X, b.Y, b.Width, b.Height, frame.Width, frame.Height)
	}
	return fmt.Sprintf("step %d, %d x %d, sha256 %s", frame.Step, frame.Width, frame.Height, frame.SHA256), nil
}

func measurementFact(measurements []evidence.Measurement, c model.Citation) (string, error) {
	if len(measurements) == 0 {
		return "", errors.New("the run was not measured; run the card again with --measure (options.measure)")
	}
	m, err := citeByName(measurements, c, func(m evidence.Measurement) string { return m.Name })
	switch {
	case err != nil:
		return "", err
	case m.Count == 0:
		return "", fmt.Errorf("the measurement %s counted nothing", m.Name)
	case c.Selector == "":
		return fmt.Sprintf("%d counted. %s", m.Count, m.Definition), nil
	}
	i := slices.IndexFunc(m.Elements, func(e evidence.Measured) bool { return e.Selector == c.Selector })
	if i < 0 {
		return "", fmt.Errorf("the measurement %s lists no element %.200q; take a selector from its elements", m.Name, c.Selector)
	}
	return m.Elements[i].Detail, nil
}

func citeByName[T any](items []T, c model.Citation, name func(T) string) (item T, err error) {
	names := lists.Map(items, name)
	if i := slices.Index(names, c.Ref); i >= 0 {
		return items[i], nil
	}
	return item, fmt.Errorf("the run has no %s %.80q; it has %.400s", c.Kind, c.Ref, cmp.Or(strings.Join(names, ", "), "none"))
}

// citeByText tells of the first item whose text holds the citation's, and how many do.
func citeByText[T any](items []T, c model.Citation, describe func(T) (text, fact string)) (string, error) {
	var facts []string
	for _, item := range items {
		if text, fact := describe(item); strings.Contains(text, c.Ref) {
			facts = append(facts, fact)
		}
	}
	switch len(facts) {
	case 0:
		return "", fmt.Errorf("no %s entry of the run holds the text %.200q; quote it as the run has it", c.Kind, c.Ref)
	case 1:
		return facts[0], nil
	}
	return fmt.Sprintf("%s (the first of %d)", facts[0], len(facts)), nil
}
