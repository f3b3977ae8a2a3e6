package answer

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// tag is a start tag in a page's text.
type tag struct {
	name       string
	attributes []html.Attribute
	// text is the content of a script or a style.
	text     string
	from, to int
}

func (t *tag) lookup(name string) (string, bool) {
	i := slices.IndexFunc(t.attributes, func(a html.Attribute) bool { return a.Key == name })
	if i < 0 {
		return "", false
	}
	return t.attributes[i].Val, true
}

func (t *tag) get(name string) string {
	value, _ := t.lookup(name)
	return value
}

var (
	runnableType = regexp.MustCompile(`(?i)^$|script|^module$|^importmap$|^speculationrules$`)
	scriptLink   = regexp.MustCompile(`(?i)\bmodulepreload\b`)
	styleLink    = regexp.MustCompile(`(?i)\bstylesheet\b`)
)

func (t *tag) isScript() bool {
	return t.name == "script" && runnableType.MatchString(strings.TrimSpace(t.get("type"))) ||
		t.name == "link" && (scriptLink.MatchString(t.get("rel")) || t.get("as") == "script")
}

func (t *tag) isStyle() bool {
	return t.name == "style" || t.name == "link" && (styleLink.MatchString(t.get("rel")) || t.get("as") == "style")
}

// address is the file that a script or a link loads.
func (t *tag) address() string {
	if t.name == "link" {
		return t.get("href")
	}
	return t.get("src")
}

// markup is a page whose tags can be changed while all its other bytes stay.
type markup struct {
	text    []byte
	tags    []*tag
	changed map[*tag]string
}

func readMarkup(text []byte) *markup {
	m := &markup{text: text, changed: map[*tag]string{}}
	tokens := html.NewTokenizer(bytes.NewReader(text))
	var open *tag
	for at, kind := 0, tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		from := at
		at += len(tokens.Raw())
		switch {
		case kind == html.StartTagToken || kind == html.SelfClosingTagToken:
			token := tokens.Token()
			open = &tag{name: token.Data, attributes: token.Attr, from: from, to: at}
			m.tags = append(m.tags, open)
		case kind == html.TextToken && open != nil && open.to == from && (open.name == "script" || open.name == "style"):
			open.text = string(tokens.Text())
		}
	}
	return m
}

func (m *markup) set(t *tag, name, value string) {
	if i := slices.IndexFunc(t.attributes, func(a html.Attribute) bool { return a.Key == name }); i < 0 {
		t.attributes = append(t.attributes, html.Attribute{Key: name, Val: value})
	} else if t.attributes[i].Val != value {
		t.attributes[i].Val = value
	} else {
		return
	}
	m.insertBefore(t, "")
}

func (m *markup) insertBefore(t *tag, text string) { m.changed[t] += text }

func (m *markup) bytes() []byte {
	var out []byte
	from := 0
	for _, t := range m.tags {
		if before, ok := m.changed[t]; ok {
			token := html.Token{Type: html.StartTagToken, Data: t.name, Attr: t.attributes}
			if bytes.HasSuffix(m.text[t.from:t.to], []byte("/>")) {
				token.Type = html.SelfClosingTagToken
			}
			out, from = append(append(out, m.text[from:t.from]...), before+token.String()...), t.to
		}
	}
	return append(out, m.text[from:]...)
}
