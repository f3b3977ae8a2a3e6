package journey

import (
	"cmp"
	"fmt"
	"maps"
	"mime"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// statement is one valid step as code.
func (s *spec) statement(number int, step card.Step, page string) string {
	element, value := locator(page, step.Frame, step.Element), *cmp.Or(step.Value, new(""))
	call := func(on, method string, args ...string) string {
		return fmt.Sprintf("await %s.%s(%s)", on, method, strings.Join(args, ", "))
	}
	switch step.Action {
	case card.Click:
		if s.card.Environment.Device.Touch && cmp.Or(step.Button, "left") == "left" {
			step.Button = ""
			return call(element, "tap", options(step)...)
		}
	case card.Press:
		if !step.Named() {
			return call(page+".keyboard", "press", js(value))
		}
	case card.Type:
		// Playwright would type at the start of a field that it has to focus.
		return call("card", "focus", element) + ";\n  " + call(element, step.Action.PlaywrightMethod(), append([]string{js(value)}, options(step)...)...)
	case card.Paste:
		return call("card", "paste", element, js(value))
	case card.Wheel:
		lines := []string{call(page+".mouse", "wheel", js(step.DX), js(step.DY))}
		for _, key := range step.Modifiers {
			lines = slices.Concat([]string{call(page+".keyboard", "down", js(key))}, lines, []string{call(page+".keyboard", "up", js(key))})
		}
		step.Modifiers = nil
		return call(element, "hover", options(step)...) + ";\n  " + strings.Join(lines, ";\n  ")
	case card.Upload:
		file := fmt.Sprintf("{ name: %s, mimeType: %s, buffer: readFileSync(file(%s)) }",
			js(path.Base(strings.ReplaceAll(value, `\`, "/"))), js(mediaType(value)), js(s.upload(value)))
		return call(element, "setInputFiles", append([]string{file}, options(step)...)...)
	case card.Drag:
		points := slices.Concat(position("sourcePosition", step.X, step.Y), position("targetPosition", step.To.X, step.To.Y))
		step.X, step.Y = nil, nil
		return call(element, "dragTo", append([]string{locator(page, step.Frame, *step.To)}, options(step, points...)...)...)
	case card.Scroll:
		return scroll(step, element, page)
	case card.Wait:
		return call(page, "waitForTimeout", js(step.MS))
	case card.Manual:
		s.warnings = append(s.warnings, fmt.Sprintf("step %d is manual, so the test fails there until you write that step", number))
		return fmt.Sprintf("throw new Error(%s)", js(fmt.Sprintf("Step %d is manual; replace this line with it. %s", number, value)))
	case card.Capture:
		return fmt.Sprintf("await test.info().attach(%s, { body: await %s.screenshot({ fullPage: %t }), contentType: \"image/png\" })",
			js(cmp.Or(step.Name, fmt.Sprintf("step %d", number))), page, step.FullPage)
	case card.WaitFor, card.Expect:
		return expectation(step, element, page)
	}
	var args []string
	if step.Value != nil || step.Action.EntersText() {
		args = []string{js(value)}
	}
	if step.Action.Navigates() {
		return call(page, step.Action.PlaywrightMethod(), args...)
	}
	return call(element, step.Action.PlaywrightMethod(), append(args, options(step)...)...)
}

func position(name string, x, y *int) []string {
	if x == nil || y == nil {
		return nil
	}
	return []string{fmt.Sprintf("%s: { x: %d, y: %d }", name, *x, *y)}
}

func (s *spec) upload(value string) string {
	if s.uploads[value] == "" {
		s.uploadOrder = append(s.uploadOrder, value)
		s.uploads[value] = fmt.Sprintf("%s.upload-%d", s.name, len(s.uploadOrder))
	}
	return s.uploads[value]
}

func mediaType(name string) string {
	known, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(name)), ";")
	return cmp.Or(known, "application/octet-stream")
}

func options(step card.Step, members ...string) []string {
	members = append(members, position("position", step.X, step.Y)...)
	if step.Button != "" {
		members = append(members, "button: "+js(step.Button))
	}
	if len(step.Modifiers) > 0 {
		members = append(members, "modifiers: "+js(step.Modifiers))
	}
	if step.TimeoutMS > 0 {
		members = append(members, fmt.Sprintf("timeout: %d", step.TimeoutMS))
	}
	if members == nil {
		return nil
	}
	return []string{"{ " + strings.Join(members, ", ") + " }"}
}

func locator(page, frames string, e card.Element) string {
	if frames != "" {
		for frame := range strings.SplitSeq(frames, " >> ") {
			page += ".frameLocator(" + css(frame) + ")"
		}
	}
	if t := e.Target; t != nil && t.Within.Role != "" {
		page += fmt.Sprintf(".getByRole(%s).filter({ has: %s.getByText(%s, { exact: true }) })", js(t.Within.Role), page, js(t.Within.Text))
	}
	switch t := e.Target; {
	case t == nil:
		return page + ".locator(" + css(cmp.Or(e.Selector, ":root")) + ")"
	case t.Role != "" && t.Name != "":
		return fmt.Sprintf("%s.getByRole(%s, { name: %s, exact: true })", page, js(t.Role), js(t.Name))
	case t.Role != "":
		return fmt.Sprintf("%s.getByRole(%s)", page, js(t.Role))
	case t.TestID != "":
		return fmt.Sprintf("%s.getByTestId(%s)", page, js(t.TestID))
	case t.Label != "":
		return fmt.Sprintf("%s.getByLabel(%s, { exact: true })", page, js(t.Label))
	default:
		return fmt.Sprintf("%s.getByText(%s, { exact: true })", page, js(t.Text))
	}
}

// otherEngine is how a selector begins that Playwright would not read as CSS.
var otherEngine = regexp.MustCompile(`^\s*([\w:*-]+\s*=|[/."'(]{2}|["'])`)

func css(selector string) string {
	if otherEngine.MatchString(selector) {
		return js("css=" + selector)
	}
	return js(selector)
}

func scroll(step card.Step, element, page string) string {
	var to []string
	if step.X != nil {
		to = append(to, fmt.Sprintf("left: %d", *step.X))
	}
	if step.Y != nil {
		to = append(to, fmt.Sprintf("top: %d", *step.Y))
	}
	switch {
	case to == nil:
		return "await " + element + ".scrollIntoViewIfNeeded()"
	case !step.Named() && step.Frame == "":
		return fmt.Sprintf("await %s.evaluate(() => scrollTo({ %s }))", page, strings.Join(to, ", "))
	}
	return fmt.Sprintf("await %s.evaluate((element) => element.scrollTo({ %s }))", element, strings.Join(to, ", "))
}

var matchers = map[string]string{
	"": "toBeVisible", "visible": "toBeVisible", "enabled": "toBeEnabled", "disabled": "toBeDisabled", "checked": "toBeChecked", "unchecked": "not.toBeChecked",
}

// expectation is soft for an expect step, which does not end a journey either.
func expectation(step card.Step, element, page string) string {
	expect, name := "expect", ""
	if step.Action == card.Expect {
		expect = "expect.soft"
	}
	if step.Name != "" {
		name = ", " + js(step.Name)
	}
	matcher, args := matchers[step.State], options(step)
	switch {
	case step.NoPageErrors:
		return fmt.Sprintf("expect.soft(card.pageErrors%s).toEqual([])", name)
	case step.Request != "":
		return fmt.Sprintf("await expect.configure({ soft: true }).poll(() => card.count(%s), { message: %s, timeout: %d }).toBe(%d)",
			js(step.Request), js(cmp.Or(step.Name, step.Request)), cmp.Or(step.TimeoutMS, card.DefaultTimeoutMS), *step.Count)
	case step.Bound != "":
		return fmt.Sprintf("await expect.configure({ soft: true }).poll(() => %s.count(), { timeout: %d }).%s(%d)", element,
			cmp.Or(step.TimeoutMS, card.DefaultTimeoutMS), map[string]string{card.AtLeast: "toBeGreaterThanOrEqual", card.AtMost: "toBeLessThanOrEqual"}[step.Bound], *step.Count)
	case step.URL != "":
		element, matcher, args = page, "toHaveURL", append([]string{"card.address(" + js(step.URL) + ")"}, args...)
	case len(step.Attribute)+len(step.Style) > 0:
		matcher, values := "toHaveAttribute", step.Attribute
		if len(step.Style) > 0 {
			matcher, values = "toHaveCSS", step.Style
		}
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(values)) {
			lines = append(lines, fmt.Sprintf("await %s(%s%s).%s(%s)", expect, element, name, matcher, strings.Join(append([]string{js(key), js(values[key])}, args...), ", ")))
		}
		return strings.Join(lines, ";\n  ")
	case step.Text != nil:
		matcher, args = "toHaveText", append([]string{js(*step.Text)}, options(step, "useInnerText: true")...)
	case step.Contains != nil:
		matcher, args = "toContainText", append([]string{js(*step.Contains)}, options(step, "useInnerText: true")...)
	case step.Value != nil:
		matcher, args = "toHaveValue", append([]string{js(*step.Value)}, args...)
	case step.Count != nil:
		matcher, args = "toHaveCount", append([]string{js(*step.Count)}, args...)
	case step.State == "absent":
		element, matcher, args = element+".filter({ visible: true })", "toHaveCount", append([]string{"0"}, args...)
	}
	return fmt.Sprintf("await %s(%s%s).%s(%s)", expect, element, name, matcher, strings.Join(args, ", "))
}
