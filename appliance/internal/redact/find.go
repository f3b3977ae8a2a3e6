package redact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprobox/reprobox/appliance/internal/contentcoding"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Find returns the replacements that [Card] would make, and changes nothing.
func Find(c *card.Card, blobs card.Blobs, rules Rules, known []Secret) (*Replacer, error) {
	f, err := newFinder(rules)
	if err != nil {
		return nil, err
	}
	if err := f.card(c, blobs, known); err != nil {
		return nil, err
	}
	r := f.replacer(known)
	r.signAnew(f.publicKeys)
	return r, nil
}

func (f *finder) card(c *card.Card, blobs card.Blobs, known []Secret) error {
	for _, r := range c.Redactions {
		f.ordinary[r.StandIn] = true
	}
	f.steps(c)
	f.known(known)
	f.text("", c.URL, origin{sent: true})
	if c.MCP != nil {
		f.text("", c.MCP.URL, origin{sent: true})
	}
	for i := range c.Exchanges {
		if err := f.exchange(&c.Exchanges[i], blobs); err != nil {
			return fmt.Errorf("searching request %d for secrets: %w", i+1, err)
		}
	}
	f.state(c.Initial)
	f.state(c.Final)
	for _, name := range sortedKeys(c.Files) {
		if err := f.blob(blobs, new(c.Files[name]), nil, origin{}); err != nil {
			return fmt.Errorf("searching the uploaded file %q for secrets: %w", name, err)
		}
	}
	for _, entry := range c.Console {
		f.text("", entry.Text, origin{})
	}
	for _, outcome := range c.Outcomes {
		f.text("", outcome.URL, origin{})
	}
	for _, text := range []string{c.Name, c.Bug.Description, c.Bug.Observed, c.Bug.Expected} {
		f.text("", text, origin{})
	}
	if err := f.narrow(c, blobs); err != nil {
		return fmt.Errorf("searching the app's code for secrets: %w", err)
	}
	return nil
}

func stepName(index int) string { return fmt.Sprintf("step %d", index+1) }

// typesSecret reports whether a step's value is a secret because of where it comes from or goes.
func typesSecret(c *card.Card, index int) bool {
	step := c.Journey[index]
	if step.Value == nil {
		return false
	}
	isMarked := slices.ContainsFunc(c.Redactions, func(r card.Redaction) bool { return r.StandIn == "" && r.Name == stepName(index) })
	if isMarked || !step.Action.EntersText() && step.Action != card.CallTool {
		isNamedKey := step.Action == card.Press && utf8.RuneCountInString(*step.Value) > 1
		return isMarked && !isNamedKey
	}
	return step.Credential != "" || step.Env != "" || namesPasswordField(step.Element)
}

// namesPasswordField covers steps that no browser has seen, as in an import.
func namesPasswordField(e card.Element) bool {
	return slices.ContainsFunc(fieldNames(e), func(name string) bool { return meaningOf(name).kind == KindPassword })
}

// fieldNames lists what a step calls the field that it types in.
func fieldNames(e card.Element) []string {
	names := []string{e.Selector}
	if t := e.Target; t != nil {
		names = []string{t.Name, t.Label, t.TestID}
	}
	for i, name := range names {
		names[i] = strings.Join(slices.DeleteFunc(words(name), func(w string) bool { return w == "input" || w == "field" }), " ")
	}
	return names
}

func (f *finder) steps(c *card.Card) {
	for i, step := range c.Journey {
		if !typesSecret(c, i) {
			continue
		}
		kind := KindPassword
		if isCardNumber(*step.Value) {
			kind = KindCard
		}
		if e := f.add(kind, stepName(i), *step.Value); e != nil {
			e.typed = true
		}
	}
	for i, step := range c.Journey {
		if step.Value != nil {
			f.text("", *step.Value, origin{sent: step.Action == card.Goto})
		}
		if step.Value != nil && step.Action.EntersText() {
			f.typedText(stepName(i), step)
		}
		// A call that never went out is in no exchange.
		f.text("", string(step.Arguments), origin{sent: true})
		f.text("", step.URI, origin{sent: true})
	}
}

// typedText finds a key or a card number that a step types in an ordinary field.
func (f *finder) typedText(name string, step card.Step) {
	if isCardNumber(*step.Value) {
		f.add(KindCard, name, *step.Value)
	}
	for _, field := range fieldNames(step.Element) {
		if m := f.meaningOf(field); f.namesSecret(field) && m.kind != KindPassword && !f.rules.keeps(field) {
			f.field(field, *step.Value, origin{})
		}
	}
}

func (f *finder) known(known []Secret) {
	for _, s := range known {
		if s.Value == "" {
			f.ordinary[s.StandIn] = true
			continue
		}
		if s.Kind == "" {
			s.Kind = KindPassword
		}
		if e := f.suspect(s.Kind, s.Name, s.Value, s.doubt); e != nil {
			if !s.found {
				e.typed, e.first = e.typed || s.Kind == KindPassword, beforeThePage
			}
			switch {
			case e.Value != s.Value || s.StandIn == "":
			case s.found:
				e.shown = s.StandIn
			default:
				e.StandIn = s.StandIn
			}
		}
	}
}

func scopeOf(x *card.Exchange, blobs card.Blobs) scope {
	contentType := strings.ToLower(x.Response.Header.Get("Content-Type"))
	switch {
	case x.Kind == card.KindScript, x.Kind == card.KindStylesheet, x.Kind == card.KindSourceMap,
		strings.Contains(contentType, "javascript"), strings.Contains(contentType, "text/css"), strings.Contains(contentType, "wasm"):
		if x.Kind != card.KindFetch && x.Kind != card.KindXHR || !strings.Contains(contentType, "javascript") || isScriptFile(x, blobs) {
			return inCode
		}
	case strings.Contains(contentType, "html"):
		return inMarkup
	}
	return inData
}

var scriptPath = regexp.MustCompile(`^[^?#]+\.[cm]?js($|[?#])`)

// isScriptFile tells a program that the page fetches from data that is labelled as JavaScript: JSON, or an answer made for one user.
func isScriptFile(x *card.Exchange, blobs card.Blobs) bool {
	header := x.Response.Header
	if x.Request.Method != http.MethodGet || !scriptPath.MatchString(x.Request.URL) || strings.Contains(header.Get("Cache-Control"), "private") {
		return false
	}
	data, _ := card.ReadBlob(blobs, x.Response.Body) // Searching the body reports one that cannot be read.
	data, _ = contentcoding.Unpack(data, header.Get("Content-Encoding"))
	return !json.Valid(data)
}

func (f *finder) exchange(x *card.Exchange, blobs card.Blobs) error {
	for _, value := range x.Minted {
		// What a server draws does not follow from the card's seed, and may be a session.
		if x.Kind != card.KindServer {
			f.minted[value] = true
		}
	}
	f.signsIn = false
	f.text("", x.Request.URL, origin{sent: true})
	f.headers(x.Request.Header, origin{sent: true})
	if err := f.blob(blobs, x.Request.Body, x.Request.Header, origin{sent: true}); err != nil {
		return err
	}
	if r := x.Response; r != nil {
		answer := origin{signedIn: f.signsIn}
		f.signInLink(x)
		f.headers(r.Header, answer)
		answer.within = f.madeBy(x.Request)
		if scopeOf(x, blobs) == inCode {
			answer = origin{script: true, code: true}
		}
		if x.Kind != card.KindFont && x.Kind != card.KindMedia {
			if err := f.blob(blobs, r.Body, r.Header, answer); err != nil {
				return err
			}
		}
	}
	for _, m := range x.Messages {
		f.text("", m.Text, origin{sent: m.FromClient})
		if err := f.blob(blobs, m.Binary, nil, origin{sent: m.FromClient}); err != nil {
			return err
		}
	}
	return nil
}

func (f *finder) blob(blobs card.Blobs, b *card.Blob, header http.Header, o origin) error {
	if b == nil || !o.sent && f.searched[b.SHA256] {
		return nil
	}
	data, err := card.ReadBlob(blobs, b)
	if err != nil {
		return err
	}
	data, _ = contentcoding.Unpack(data, header.Get("Content-Encoding"))
	f.body(data, header.Get("Content-Type"), o)
	f.searched[b.SHA256] = !o.sent
	return nil
}

func (f *finder) state(s *card.State) {
	if s == nil {
		return
	}
	f.text("", s.URL, origin{})
	f.text("", string(s.HistoryState), origin{})
	for _, c := range s.Cookies {
		f.cookie(c.Name, c.Value, c.HTTPOnly)
	}
	for _, o := range s.Origins {
		for _, item := range slices.Concat(o.Local, o.Session) {
			f.stored(item.Name, item.Value)
		}
		for _, file := range o.Files {
			f.stored(path.Base(file.Path), file.Text+file.Base64)
		}
		for _, db := range o.Databases {
			for _, store := range db.Stores {
				for _, record := range store.Records {
					f.stored(strings.Trim(string(record.Key), `"`), string(record.Value))
				}
			}
		}
	}
	for _, field := range s.Fields {
		if field.Type == "password" && !f.rules.keeps(field.Name) {
			f.add(KindPassword, field.Name, field.Value)
		} else if field.Type != "checkbox" && field.Type != "radio" {
			f.field(field.Name, field.Value, origin{})
		}
	}
}

func (f *finder) stored(name, value string) {
	if len(value) > 2 && value[0] == '"' && value[len(value)-1] == '"' {
		value = unquoted(value)
	}
	_, isJSON := embeddedJSON(value)
	f.field(name, value, origin{sent: !isJSON && f.meaningOf(name).kind == KindPassword})
}

// narrow settles where short secrets are replaced. One that is also a word of
// the app's code is replaced only in the fields that carried it.
func (f *finder) narrow(c *card.Card, blobs card.Blobs) error {
	short := slices.DeleteFunc(slices.Clone(f.entries), func(e *entry) bool { return e.reach != asWord })
	firstPage := slices.IndexFunc(c.Exchanges, func(x card.Exchange) bool {
		return x.Response != nil && x.Response.Body != nil && scopeOf(&x, blobs) == inMarkup
	})
	for i := range c.Exchanges {
		x := &c.Exchanges[i]
		if len(short) == 0 || x.Response == nil || scopeOf(x, blobs) != inCode && i != firstPage {
			continue
		}
		code, err := card.ReadBlob(blobs, x.Response.Body)
		if err != nil {
			return err
		}
		for _, e := range short {
			if (i != firstPage || e.typed) && bytes.Contains(code, []byte(e.Value)) {
				e.reach = whereNamed
			}
		}
	}
	for i, step := range c.Journey {
		if !step.Action.EntersText() || step.Value == nil || typesSecret(c, i) {
			continue
		}
		// The same text was typed as, say, the user's name.
		if e := f.byValue[*step.Value]; e != nil && e.reach == asWord {
			e.reach = whereNamed
		}
	}
	for _, e := range f.entries {
		if strings.Contains(c.Origin, e.Value) {
			e.reach = whereNamed
		}
		if e.reach == whereNamed && e.typed && !slices.ContainsFunc(f.sentAs[e.Value], e.carriedBy) {
			f.adoptFields(e)
		}
	}
	return nil
}

// adoptFields finds a typed password that the page sent under a name such as "p".
func (f *finder) adoptFields(e *entry) {
	for _, name := range f.sentAs[e.Value] {
		if !hasWord(name, identityWords) {
			e.names = append(e.names, strings.ToLower(name))
		}
	}
}
