package card

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

func (s Step) lacks(field, example string) *Error {
	return invalid(field, "add "+example, "%s needs %q", s.Action, field)
}

func needsURL(s Step) *Error { return checkURL("value", s.value()) }

func needsValue(example string) func(Step) *Error {
	return func(s Step) *Error {
		if s.value() == "" {
			return s.lacks("value", example)
		}
		return nil
	}
}

func needsText(s Step) *Error {
	switch {
	case s.Credential != "" && s.Env != "":
		return invalid("env", "keep one of them", `%s takes its text from "credential" or from "env", not both`, s.Action)
	case s.Value == nil && s.Credential == "" && s.Env == "":
		return s.lacks("value", `the text to type, or name a secret with "credential" or "env"`)
	}
	return nil
}

func needsOption(s Step) *Error {
	if s.Value == nil {
		return s.lacks("value", "the option to choose")
	}
	return nil
}

func needsScrollEnd(s Step) *Error {
	if !s.Named() && s.X == nil && s.Y == nil {
		return invalid("", `add "selector", "target", or "x" and "y"`, "scroll does not say where to")
	}
	return nil
}

func needsTurn(s Step) *Error {
	if s.DX == 0 && s.DY == 0 {
		return s.lacks("dy", `the pixels to turn by, such as "dy": 120 for down, or "dx"`)
	}
	return nil
}

func needsDuration(s Step) *Error {
	if s.MS == 0 {
		return s.lacks("ms", "the milliseconds to wait, 1 or more")
	}
	return nil
}

func needsDestination(s Step) *Error {
	if s.To == nil {
		return s.lacks("to", `where to drop, such as "to": {"selector": "#bin"}`)
	}
	if err := cmp.Or(s.To.check(), s.checkPoint(s.To.X, s.To.Y)); err != nil {
		return err.under("to")
	}
	return nil
}

func (s Step) checkCondition() *Error {
	set := slices.DeleteFunc(s.fields(), func(field string) bool { return field == "transient" || field == "bound" })
	if s.Bound != "" && (s.Count == nil || s.Request != "") {
		return invalid("bound", `write it as "selector": "li", "count": 3, "bound": "at_least"`, `"bound" goes with a count of elements`)
	}
	for _, alone := range []string{"no_page_errors", "url"} {
		if i := slices.Index(set, alone); i >= 0 && len(set) > 1 {
			return invalid(slices.Delete(set, i, i+1)[0], "move it to an expect step of its own", "%q stands alone", alone)
		}
	}
	switch {
	case s.URL != "" && !strings.HasPrefix(s.URL, "/") && !strings.HasPrefix(s.URL, "*") && !strings.Contains(s.URL, "://"):
		return invalid("url", `write a path such as "/orders/*", or a whole URL`, "%s fits no address", quote(s.URL))
	case s.Request != "" && !slices.Equal(set, []string{"count", "request"}):
		return invalid("request", `write it as {"action": "expect", "request": "POST /api/orders", "count": 1}`, `"request" goes with "count" and nothing else`)
	case s.Request != "":
		return nil
	}
	conditions := slices.DeleteFunc(set, func(field string) bool { return slices.Contains(strings.Fields(elementFields), field) })
	switch len(conditions) {
	case 0:
		return invalid("", `add "text", "contains", "value", "count", "state", "attribute" or "style"`, "expect has no condition")
	case 1:
		return nil
	default:
		return invalid(conditions[1], "write an expect step for each", "expect takes one condition, and has %q and %q", conditions[0], conditions[1])
	}
}

// FitsURL reports whether an address fits the step's URL. Its fragment counts only if that has one.
func (s Step) FitsURL(address string) bool {
	if !strings.Contains(s.URL, "#") {
		address, _, _ = strings.Cut(address, "#")
	}
	glob := strings.ReplaceAll(regexp.QuoteMeta(s.URL), `\*`, ".*")
	if strings.HasPrefix(s.URL, "/") {
		glob = `[a-z]+://[^/]*` + glob
	} else if strings.Count(s.URL, "/") == 2 {
		glob += "/?"
	}
	pattern, err := regexp.Compile("^" + glob + "$")
	if err != nil {
		return false
	}
	// An address bar shows letters where the address has escapes.
	shown, _ := url.PathUnescape(address)
	return pattern.MatchString(address) || shown != "" && pattern.MatchString(shown)
}
