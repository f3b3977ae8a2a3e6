package redact

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Review tells what a card holds, before it is saved. It reveals no secret.
type Review struct {
	Kept     Kept             `json:"kept"`
	Replaced []card.Redaction `json:"replaced"`
	// LeftOut is what the page had and the card has not.
	LeftOut []string `json:"left_out"`
	// Notes name what a person should look at before sharing the card.
	Notes []string `json:"notes"`

	replacer *Replacer
}

// Kept is what a card holds.
type Kept struct {
	Steps     int `json:"steps"`
	Exchanges int `json:"exchanges"`
	// BodyBytes is the size of all request and answer bodies.
	BodyBytes      int64    `json:"body_bytes"`
	Hosts          []string `json:"hosts"`
	SocketMessages int      `json:"socket_messages"`
	// Cookies, StorageItems, Databases, Fields and Files list names, not values.
	Cookies        []string `json:"cookies"`
	StorageItems   []string `json:"storage_items"`
	Databases      []string `json:"databases"`
	Fields         []string `json:"fields"`
	Files          []string `json:"files"`
	ConsoleEntries int      `json:"console_entries"`
	Picture        bool     `json:"picture"`
}

// FramesNote is in every review.
const FramesNote = "Frames and the card's picture show whatever was on screen; nothing in them is replaced."

// Replacer applies the replacements that were made in the card to other text.
// It is nil in a review from [Describe] or from JSON.
func (r Review) Replacer() *Replacer { return r.replacer }

// Scrub returns text without the secrets that were replaced in the card.
func (r Review) Scrub(text string) string { return r.replacer.Text(text) }

// Describe reviews a card that is already redacted.
func Describe(c *card.Card) Review {
	r := Review{
		Kept:     Kept{Steps: len(c.Journey), Exchanges: len(c.Exchanges), ConsoleEntries: len(c.Console), Picture: c.Picture != nil},
		Replaced: append([]card.Redaction{}, c.Redactions...),
		LeftOut:  []string{},
		Notes:    []string{"Names, addresses and other data in answers and forms, and the claims of a JWT, stay as they were.", FramesNote},
	}
	k := &r.Kept
	k.Files = sortedKeys(c.Files)
	for _, x := range c.Exchanges {
		k.addExchange(x)
	}
	k.addState(c.Initial)
	k.addState(c.Final)
	for _, names := range []*[]string{&k.Hosts, &k.Cookies, &k.StorageItems, &k.Databases, &k.Fields, &k.Files} {
		*names = append([]string{}, slices.Compact(slices.Sorted(slices.Values(*names)))...)
	}
	for _, l := range c.Limitations {
		r.LeftOut = append(r.LeftOut, l.Detail)
	}
	for i, step := range c.Journey {
		if source := step.Credential + step.Env; source != "" {
			r.LeftOut = append(r.LeftOut, fmt.Sprintf("The value of %s, which step %d types.", source, i+1))
		}
	}
	return r
}

func (k *Kept) addExchange(x card.Exchange) {
	if u, err := url.Parse(x.Request.URL); err == nil && u.Host != "" {
		k.Hosts = append(k.Hosts, u.Host)
	}
	k.SocketMessages += len(x.Messages)
	if x.Request.Body != nil {
		k.BodyBytes += x.Request.Body.Size
	}
	if x.Response != nil && x.Response.Body != nil {
		k.BodyBytes += x.Response.Body.Size
	}
}

func (k *Kept) addState(s *card.State) {
	if s == nil {
		return
	}
	for _, cookie := range s.Cookies {
		k.Cookies = append(k.Cookies, cookie.Name)
	}
	for _, o := range s.Origins {
		for _, item := range slices.Concat(o.Local, o.Session) {
			k.StorageItems = append(k.StorageItems, item.Name)
		}
		for _, db := range o.Databases {
			k.Databases = append(k.Databases, db.Name)
		}
	}
	for _, field := range s.Fields {
		if field.Name == "" {
			field.Name = field.Path
		}
		k.Fields = append(k.Fields, field.Name)
	}
}

// noteLeftInCode notes the secrets in a script that no request carried.
func (w *rewriter) noteLeftInCode(address string, code []byte) {
	note := func(name string) {
		text := fmt.Sprintf("The code at %q holds what looks like a secret (%s). No request carried it, so it stays.", address, name)
		if !slices.Contains(w.leftInCode, text) {
			w.leftInCode = append(w.leftInCode, text)
		}
	}
	for _, e := range w.entries {
		if e.reach == everywhere && !e.inCode && bytes.Contains(code, []byte(e.Value)) {
			note(w.Text(e.Name))
		}
	}
	eachFormat(string(code), func(f format, value string) {
		if !slices.ContainsFunc(w.entries, func(e *entry) bool { return strings.HasSuffix(value, e.StandIn) || e.Value == value }) {
			note(f.name)
		}
	})
}

func (w *rewriter) notes() []string {
	var notes []string
	for _, e := range w.entries {
		if e.reach == whereNamed && w.counts[e.StandIn] > 0 {
			notes = append(notes, fmt.Sprintf("The %s in %q is short or common, so it was replaced only in fields that hold secrets.", e.Kind, e.Name))
		}
	}
	return append(notes, w.leftInCode...)
}

// String is the review as lines for a terminal.
func (r Review) String() string {
	var b strings.Builder
	k := r.Kept
	fmt.Fprintf(&b, "Kept\n  steps: %d, requests: %d (%d bytes of bodies), socket messages: %d, console entries: %d\n",
		k.Steps, k.Exchanges, k.BodyBytes, k.SocketMessages, k.ConsoleEntries)
	lists := [][]string{k.Hosts, k.Cookies, k.StorageItems, k.Databases, k.Fields, k.Files}
	for i, title := range []string{"hosts", "cookies", "storage", "databases", "form fields", "files"} {
		if len(lists[i]) > 0 {
			fmt.Fprintf(&b, "  %s: %s\n", title, printable(strings.Join(lists[i], ", ")))
		}
	}
	replaced := make([]string, len(r.Replaced))
	for i, x := range r.Replaced {
		replaced[i] = fmt.Sprintf("%s in %s (%d×)", x.Kind, x.Name, x.Count)
	}
	lists = [][]string{replaced, r.LeftOut, r.Notes}
	for i, title := range []string{"Replaced", "Left out", "Notes"} {
		if len(lists[i]) == 0 {
			lists[i] = []string{"nothing"}
		}
		b.WriteString(title + "\n")
		for _, line := range lists[i] {
			b.WriteString("  " + printable(line) + "\n")
		}
	}
	return b.String()
}

// printable keeps a page's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if c < ' ' || 0x7f <= c && c < 0xa0 {
			return ' '
		}
		return c
	}, text)
}
