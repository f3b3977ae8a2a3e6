package redact

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// Redacted tells what was done to a card.
type Redacted struct {
	model.Review
	// Replacer makes the same replacements in other text.
	Replacer *Replacer
	// Drawn holds the secrets that the page made itself. They never belong in a file or a log.
	Drawn []string
}

// FramesNote is in every review.
const FramesNote = "Frames and the card's picture show whatever was on screen; nothing in them is replaced."

// Describe reviews a card that is already redacted.
func Describe(c *card.Card) model.Review {
	r := model.Review{
		Kept:     model.Kept{Steps: len(c.Journey), Exchanges: len(c.Exchanges), ConsoleEntries: len(c.Console), Picture: c.Picture != nil},
		Replaced: append([]card.Redaction{}, c.Redactions...),
		LeftOut:  []string{},
		Notes:    []string{"Names, addresses and other data in answers and forms, and the claims of a JWT, stay as they were.", FramesNote},
	}
	k := &r.Kept
	k.Files = sortedKeys(c.Files)
	for _, x := range c.Exchanges {
		addExchange(k, x)
	}
	addState(k, c.Initial)
	addState(k, c.Final)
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

func addExchange(k *model.Kept, x card.Exchange) {
	if _, host, ok := strings.Cut(weburl.Origin(x.Request.URL), "://"); ok {
		k.Hosts = append(k.Hosts, host)
	}
	k.SocketMessages += len(x.Messages)
	if x.Request.Body != nil {
		k.BodyBytes += x.Request.Body.Size
	}
	if x.Response != nil && x.Response.Body != nil {
		k.BodyBytes += x.Response.Body.Size
	}
}

func addState(k *model.Kept, s *card.State) {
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
		for _, file := range o.Files {
			if !file.Folder {
				k.Files = append(k.Files, file.Path)
			}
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

func (w *rewriter) notes(drawn []string) []string {
	var notes []string
	for _, e := range w.entries {
		switch name := w.Text(e.Name); {
		case w.counts[e.StandIn] == 0:
		case e.reach == whereNamed:
			notes = append(notes, fmt.Sprintf("The %s in %q is short or common, so it was replaced only in fields that hold secrets.", e.Kind, name))
		case slices.Contains(drawn, e.Value):
			notes = append(notes, fmt.Sprintf("The page made the %s in %q itself, so a replay gets other random numbers in place of those.", e.Kind, name))
		}
	}
	if slices.ContainsFunc(w.entries, func(e *entry) bool { return e.Kind == KindToken && base32Shape.MatchString(e.Value) }) {
		notes = append(notes, "A key like an authenticator's was replaced. If the page also has it as a QR code, that image still holds it.")
	}
	if slices.ContainsFunc(w.entries, func(e *entry) bool { return e.signed }) {
		notes = append(notes, "The page has the key for its JWTs, so that key was replaced and they were signed with the new one.")
	}
	return notes
}
