package journey

import (
	"cmp"
	"fmt"
	"mime"
	"path"
	"regexp"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// statement is one valid step as code.
func (s *spec) statement(number int, step card.Step, page string) string {
	element, value := locator(page, step.Frame, step.Element), *cmp.Or(step.Value, new(""))
	call := func(method string, args ...string) string {
		return fmt.Sprintf("await %s.%s(%s)", element, method, strings.Join(append(args, options(step)...), ", "))
	}
	switch step.Action {
	case card.Goto:
		return fmt.Sprintf("await %s.goto(%s)", page, js(value))
	case card.Fill:
		return call("fill", js(value))
	case card.Press:
		if !step.Named() {
			return fmt.Sprintf("await %s.keyboard.press(%s)", page, js(value))
		}
		return call("press", js(value))
	case card.Select:
		return call("selectOption", js(value))
	case card.Upload:
		return call("setInputFiles", fmt.Sprintf("{ name: %s, mimeType: %s, buffer: readFileSync(file(%s)) }",
			js(path.Base(strings.ReplaceAll(value, `\`, "/"))), js(mediaType(value)), js(s.upload(value))))
	case card.Drag:
		return call("dragTo", locator(page, step.Frame, *step.To))
	case card.Scroll:
		return scroll(step, element, page)
	case card.Wait:
		return fmt.Sprintf("await %s.waitForTimeout(%d)", page, step.MS)
	case card.Manual:
		s.warnings = append(s.warnings, fmt.Sprintf("step %d is manual, so the test fails there until you write that step", number))
		return fmt.Sprintf("throw new Error(%s)", js(fmt.Sprintf("Step %d is manual; replace this line with it. %s", number, value)))
	case card.Capture:
		return fmt.Sprintf("await test.info().attach(%s, { body: await %s.screenshot({ fullPage: %t }), contentType: \"image/png\" })",
			js(cmp.Or(step.Name, fmt.Sprintf("step %d", number))), page, step.FullPage)
	case card.WaitFor, card.Expect:
		return expectation(step, element)
	}
	return call(string(step.Action)) // click, dblclick, hover, check and uncheck have Playwright's names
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
	if step.Action != card.Scroll && step.X != nil && step.Y != nil {
		members = append(members, fmt.Sprintf("position: { x: %d, y: %d }", *step.X, *step.Y))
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
func expectation(step card.Step, element string) string {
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
