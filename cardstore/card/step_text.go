package card

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// String is the step on one short line, such as
//
//	fill textbox "Email" with "sam@example.com"
//
// It never shows what a credential or an environment variable gave.
func (s Step) String() string {
	words := []string{plain(string(s.Action))}
	add := func(format string, args ...any) { words = append(words, fmt.Sprintf(format, args...)) }
	if s.Named() {
		add("%s", s.Describe())
	}
	if name := s.Tool + s.URI; name != "" {
		add("%s", plain(name))
	}
	switch {
	case s.Credential != "":
		add("with credential %s", quote(s.Credential))
	case s.Env != "":
		add("with $%s", plain(s.Env))
	case s.Value == nil:
	case s.Action == Goto:
		add("%s", plain(*s.Value))
	case s.Action.EntersText():
		add("with %s", quote(*s.Value))
	case s.Action == Expect:
		add("value %s", quote(*s.Value))
	default:
		add("%s", quote(*s.Value))
	}
	if s.Action.Points() && s.X != nil && s.Y != nil {
		add("at %d, %d", *s.X, *s.Y)
	}
	if s.Button != "" {
		add("with the %s button", plain(s.Button))
	}
	if len(s.Modifiers) > 0 {
		add("holding %s", plain(strings.Join(s.Modifiers, "+")))
	}
	switch {
	case s.To != nil && s.To.X != nil && s.To.Y != nil:
		add("to %s at %d, %d", s.To.Describe(), *s.To.X, *s.To.Y)
	case s.To != nil:
		add("to %s", s.To.Describe())
	case s.Action == Wheel:
		add("by %d, %d", s.DX, s.DY)
	case s.Action.Points():
	case s.X != nil && s.Y != nil:
		add("to x %d, y %d", *s.X, *s.Y)
	case s.X != nil:
		add("to x %d", *s.X)
	case s.Y != nil:
		add("to y %d", *s.Y)
	case s.Action == Wait:
		add("%d ms", s.MS)
	case s.Action == Capture && s.Name != "":
		add("%s", quote(s.Name))
	case s.Text != nil:
		add("text %s", quote(*s.Text))
	case s.Contains != nil:
		add("contains %s", quote(*s.Contains))
	case s.Count != nil && s.Request != "":
		add("request %s count %d", quote(s.Request), *s.Count)
	case s.Count != nil && s.Bound != "":
		add("count %s %d", plain(strings.ReplaceAll(s.Bound, "_", " ")), *s.Count)
	case s.Count != nil:
		add("count %d", *s.Count)
	case s.State != "":
		add("%s", plain(s.State))
	case s.URL != "":
		add("url %s", quote(s.URL))
	case len(s.Attribute) > 0:
		add("attribute %s", pairs(s.Attribute))
	case len(s.Style) > 0:
		add("style %s", pairs(s.Style))
	case s.NoPageErrors:
		add("no page errors")
	}
	if s.FullPage {
		add("(full page)")
	}
	if s.Frame != "" {
		add("in frame %s", plain(s.Frame))
	}
	if s.Tab != 0 {
		add("in tab %d", s.Tab)
	}
	return strings.Join(words, " ")
}

// Describe is the element as a person would name it: #total, button "Save".
func (e Element) Describe() string {
	switch t := e.Target; {
	case t == nil:
		return plain(e.Selector)
	case t.Within != Within{}:
		return t.describe() + " within " + plain(t.Within.Role) + " " + quote(t.Within.Text)
	default:
		return t.describe()
	}
}

func (t Target) describe() string {
	switch {
	case t.Role != "" && t.Name != "":
		return plain(t.Role) + " " + quote(t.Name)
	case t.Role != "":
		return plain(t.Role)
	case t.TestID != "":
		return "testid " + quote(t.TestID)
	case t.Label != "":
		return "label " + quote(t.Label)
	default:
		return "text " + quote(t.Text)
	}
}

// plain leaves text as it is unless it is long or could disturb a terminal.
func plain(text string) string {
	const most = 120
	if len(text) > most || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return quote(text)
	}
	return text
}

func pairs(values map[string]string) string {
	var each []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		each = append(each, plain(name)+"="+quote(values[name]))
	}
	return strings.Join(each, " ")
}
