package redact

import (
	"bytes"
	"cmp"
	"strings"

	"golang.org/x/net/html"
)

// markup finds the secrets in a page: in its forms, attributes and scripts, and in what it says.
func (f *finder) markup(data []byte, o origin) {
	page, script := o, o
	page.reader, script.script = &reader{}, true
	var open html.Token
	for tokens := html.NewTokenizer(bytes.NewReader(data)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.CommentToken:
			f.text("", token.Data, o)
		case token.Type != html.TextToken:
			open = token
			f.element(token, page)
		case open.Type != html.StartTagToken:
			f.text("", token.Data, page)
		case open.Data == "script", open.Data == "style":
			f.text("", token.Data, script)
		case open.Data == "textarea":
			f.field(nameOf(attributesOf(open)), strings.TrimSpace(token.Data), page)
		default:
			f.text("", token.Data, page)
		}
	}
}

func attributesOf(token html.Token) map[string]string {
	attributes := make(map[string]string, len(token.Attr))
	for _, a := range token.Attr {
		attributes[a.Key] = a.Val
	}
	return attributes
}

func nameOf(attributes map[string]string) string { return cmp.Or(attributes["name"], attributes["id"]) }

func (f *finder) element(token html.Token, page origin) {
	page.reader.leaveSentence()
	apart := page
	apart.reader = nil
	for _, a := range token.Attr {
		switch m := f.meaningOf; {
		case a.Key == "id", a.Key == "aria-label", a.Key == "data-testid":
			page.reader.expect(a.Val, m(a.Val), insideElement)
		case a.Key == "class":
			// Highlighted code has the class "token" on every word.
			for class := range strings.FieldsSeq(a.Val) {
				if !m(class).vague {
					page.reader.expect(class, m(class), insideElement)
				}
			}
		case a.Key == "data-clipboard-text":
			f.text("", a.Val, page)
		case strings.HasPrefix(a.Key, "data-"):
			f.field(a.Key, a.Val, apart)
		default:
			inTag := apart
			inTag.script = strings.HasPrefix(a.Key, "on")
			f.text("", a.Val, inTag)
		}
	}
	attributes := attributesOf(token)
	name, value, kind := nameOf(attributes), attributes["value"], strings.ToLower(attributes["type"])
	switch {
	case token.Data == "meta":
		f.field(name, attributes["content"], apart)
	case token.Data != "input":
	case kind == "password" && isPassword(name, value, meaning{owned: true}, apart):
		f.add(KindPassword, name, value)
	case kind == "" || kind == "text":
		f.field(name, value, page)
	default:
		f.field(name, value, apart)
	}
}
