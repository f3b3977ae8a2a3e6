package brief

import (
	"fmt"
	"time"

	"github.com/reprobox/reprobox/api/client"
)

// CardLine is a card in a list.
type CardLine struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	URL    string `json:"url"`
	Change string `json:"change,omitempty"`
	Steps  int    `json:"steps"`
	Checks int    `json:"checks"`
	Added  string `json:"added,omitempty"`
}

// CardLineOf describes a card in a line.
func CardLineOf(c client.CardSummary) CardLine {
	return CardLine{c.ID, Clip(c.Name, 100), Clip(c.URL, 150), Clip(c.Change, 150), c.Steps, c.Checks, Time(c.AddedAt)}
}

// Time is exact to the minute, and empty for the zero time.
func Time(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04Z")
}

// Card is what a card holds.
type Card struct {
	ID       string     `json:"id"`
	Name     string     `json:"name"`
	URL      string     `json:"url"`
	Bug      client.Bug `json:"bug,omitzero"`
	Parent   string     `json:"parent,omitempty"`
	Change   string     `json:"change,omitempty"`
	Captured string     `json:"captured,omitempty"`
	Viewport string     `json:"viewport"`

	Support      string         `json:"support"`
	Proof        string         `json:"proof,omitempty"`
	Limitations  []string       `json:"limitations,omitempty"`
	CanProveAFix bool           `json:"has_positive_check"`
	HasState     bool           `json:"has_state"`
	Exchanges    int            `json:"exchanges"`
	Redactions   int            `json:"secrets_replaced"`
	Remaps       []client.Remap `json:"remaps,omitempty"`
	Journey      Page[string]   `json:"journey"`
	Errors       []Console      `json:"errors_in_capture,omitempty"`
}

// CardOf shows the journey from a step's offset on.
func CardOf(in client.Inspection, offset int) Card {
	const text, entries = 600, 3
	c := Card{
		ID: in.ID, Name: Clip(in.Name, 200), URL: Clip(in.URL, 300), Parent: in.Parent, Change: Clip(in.Change, 200),
		Bug:      client.Bug{Description: Clip(in.Bug.Description, text), Observed: Clip(in.Bug.Observed, text), Expected: Clip(in.Bug.Expected, text)},
		Captured: Time(in.StartTime), Viewport: fmt.Sprintf("%dx%d", in.Environment.Viewport.Width, in.Environment.Viewport.Height),
		Support: string(in.Support.Level), Proof: proofOf(in.Support.Proof), CanProveAFix: in.HasPositiveCheck, HasState: in.HasState,
		Exchanges: in.Exchanges, Redactions: len(in.Redactions), Remaps: in.Remaps[:min(len(in.Remaps), 20)],
	}
	var limitations, steps []string
	for _, reason := range in.Support.Reasons {
		if reason.Code != "differs" {
			limitations = append(limitations, reason.Code+": "+reason.Detail)
		}
	}
	for i, step := range in.Journey {
		line := fmt.Sprintf("%d. %s", i+1, Clip(step.String(), 300))
		if i < len(in.Outcomes) && in.Outcomes[i].Status != "ok" && in.Outcomes[i].Status != "" {
			line += fmt.Sprintf(" (%s in the capture)", in.Outcomes[i].Status)
			if found := in.Outcomes[i].Found; found != nil {
				line += " saw " + quote(Clip(*found, 200))
			}
		}
		steps = append(steps, line)
	}
	c.Limitations, c.Journey = Few(limitations, 8), PageOf(steps, offset)
	for _, e := range first(Errors(in.Console, 200), entries, "", map[string]int{}) {
		e.Excerpt, e.Stack = "", nil
		c.Errors = append(c.Errors, e)
	}
	return c
}

// Review tells what a capture keeps and what was taken out of it.
type Review struct {
	Proof     string   `json:"proof,omitempty"`
	Steps     int      `json:"steps"`
	Exchanges int      `json:"exchanges"`
	BodyBytes int64    `json:"body_bytes"`
	Hosts     []string `json:"hosts"`
	// Cookies, Storage, Databases, Fields and Files hold names, never values.
	Cookies   []string `json:"cookies,omitempty"`
	Storage   []string `json:"storage,omitempty"`
	Databases []string `json:"databases,omitempty"`
	Fields    []string `json:"fields,omitempty"`
	Files     []string `json:"files,omitempty"`
	Replaced  []string `json:"secrets_replaced"`
	LeftOut   []string `json:"left_out,omitempty"`
	Notes     []string `json:"notes,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
	Change    string   `json:"change,omitempty"`
}

// ReviewOf names each secret by where it was found, and never by its stand-in.
func ReviewOf(draft client.Draft) Review {
	const few = 12
	var replaced []string
	for _, secret := range draft.Review.Replaced {
		replaced = append(replaced, secret.Kind+" in "+quote(secret.Name))
	}
	kept := draft.Review.Kept
	return Review{
		Steps: kept.Steps, Exchanges: kept.Exchanges, BodyBytes: kept.BodyBytes, Hosts: Few(kept.Hosts, few),
		Cookies: Few(kept.Cookies, few), Storage: Few(kept.StorageItems, few), Databases: Few(kept.Databases, few),
		Fields: Few(kept.Fields, few), Files: Few(kept.Files, few), Replaced: Few(replaced, few),
		LeftOut: Few(draft.Review.LeftOut, few), Notes: Few(draft.Review.Notes, few), Warnings: Few(draft.Warnings, few),
		Change: Clip(draft.Change, 300), Proof: proofOf(draft.Proof),
	}
}

func proofOf(proof *client.Proof) string {
	if proof == nil {
		return ""
	}
	return Clip(proof.String(), 700)
}
