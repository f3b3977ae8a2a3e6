// Package revisions stores edited copies of cards.
package revisions

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/cardedit"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Editor makes revisions.
type Editor struct {
	store *cardstore.Store
	cards *cards.Library
	rules redact.Rules
}

func New(store *cardstore.Store, cards *cards.Library, rules redact.Rules) *Editor {
	return &Editor{store: store, cards: cards, rules: rules}
}

// Revise stores an edited copy of a card, in the same lineage.
func (ed *Editor) Revise(ctx context.Context, id string, req model.RevisionRequest) (model.CardSummary, error) {
	parent, err := ed.cards.Open(ctx, id)
	if err != nil {
		return model.CardSummary{}, err
	}
	defer parent.Close()
	c, err := parent.Copy()
	if err != nil {
		return model.CardSummary{}, err
	}
	blobs := card.Layered{Top: &card.MemoryBlobs{}, Base: parent}
	if err := ed.edit(c, blobs, req); err != nil {
		return model.CardSummary{}, err
	}
	change := cardedit.Describe(parent.Card, c)
	if change == "" {
		return model.CardSummary{}, fault.Invalidf(model.CodeNoChange, "this edit changes nothing, so the revision would be the same as the card; if you gave a rename or a remap, check that it matches something in the card")
	}
	if reflect.DeepEqual([]any{c.Journey, c.Remaps, c.Allow}, []any{parent.Card.Journey, parent.Card.Remaps, parent.Card.Allow}) {
		c.Proof = parent.Card.Proof
	}
	c.Parent, c.Change = parent.Summary.ID, cmp.Or(req.Change, change)
	revision := model.CardSummary{Lineage: c.Lineage, Parent: c.Parent, Change: c.Change, Name: c.Name, URL: c.URL, Source: c.Source, Level: c.Support().Level}
	if !req.DryRun {
		summary, _, err := ed.store.WriteCard(ctx, c, blobs)
		if err != nil {
			return model.CardSummary{}, err
		}
		revision = cards.SummaryOf(summary)
	}
	revision.Diff = cardedit.Diff(parent.Card, c)
	return revision, nil
}

func (ed *Editor) edit(c *card.Card, blobs card.BlobStore, req model.RevisionRequest) error {
	said, err := redact.Copy(ed.rules, redact.Reuse(c), model.SaveRequest{Name: req.Name, Bug: req.Bug})
	if err != nil {
		return err
	}
	c.Name = cmp.Or(said.Name, c.Name)
	if said.Bug != nil {
		c.Bug = *said.Bug
	}
	if err := cardedit.CheckAllow(req.Allow); err != nil {
		return err
	}
	cardedit.AddAllow(c, req.Allow)
	for from, to := range req.Renames {
		if strings.TrimSpace(from) == "" || strings.TrimSpace(to) == "" {
			return fault.Invalidf(model.CodeBadStep, "a rename from %q to %q lacks a name; give the old one and the new one", from, to)
		}
	}
	if len(req.Renames) > 0 {
		cardedit.Rename(c, req.Renames)
	}
	for _, remap := range req.Remaps {
		remap, err := answer.ResolveRemap(c, remap)
		if errors.Is(err, answer.ErrNoExchange) {
			continue
		} else if err != nil {
			return fault.Invalidf(model.CodeBadOptions, "%v", err)
		}
		c.Remaps = append(slices.DeleteFunc(c.Remaps, func(r card.Remap) bool { return r.Pattern == remap.Pattern }), remap)
	}
	if err := plan.CheckAnswers(c, blobs, evidence.Options{}); err != nil {
		return err
	}
	journey, err := editedJourney(c.Journey, req)
	if err != nil {
		return err
	}
	if c.Files, err = cardedit.WithFiles(c.Files, blobs, req.Files); err != nil {
		return err
	}
	if err := cardedit.CheckSteps(journey, c.Files); err != nil {
		return err
	}
	if err := ed.refuseNewSecrets(c, journey); err != nil {
		return err
	}
	cardedit.SetJourney(c, journey)
	return nil
}

func editedJourney(journey []card.Step, req model.RevisionRequest) ([]card.Step, error) {
	if req.Journey != nil {
		journey = *req.Journey
	}
	journey = slices.Clone(lists.OrEmpty(journey))
	for i, edit := range req.Edits {
		last := len(journey)
		if edit.Op == model.Insert {
			last++
			edit.At = cmp.Or(edit.At, last)
		}
		switch {
		case edit.Op != model.Insert && edit.Op != model.Replace && edit.Op != model.Remove:
			return nil, fault.Invalidf(model.CodeBadStep, "edit %d: %q is no edit; use insert, replace or remove", i+1, edit.Op)
		case edit.At < 1 || edit.At > last:
			return nil, fault.Invalidf(model.CodeBadStep, "edit %d: there is no step %d; the journey has %d", i+1, edit.At, len(journey))
		case (edit.Step == nil) != (edit.Op == model.Remove):
			return nil, fault.Invalidf(model.CodeBadStep, `edit %d: insert and replace take a "step", and remove does not`, i+1)
		case edit.Op == model.Insert:
			journey = slices.Insert(journey, edit.At-1, *edit.Step)
		case edit.Op == model.Replace:
			journey[edit.At-1] = *edit.Step
		default:
			journey = slices.Delete(journey, edit.At-1, edit.At)
		}
	}
	return journey, nil
}

// refuseNewSecrets keeps a real password out of an edited journey. A fill that
// names its source gets the stand-in that the card has for that source.
func (ed *Editor) refuseNewSecrets(c *card.Card, journey []card.Step) error {
	for i, step := range journey {
		if !step.Action.EntersText() && !step.Action.CallsServer() || slices.ContainsFunc(c.Journey, func(old card.Step) bool { return reflect.DeepEqual(old, step) }) {
			continue
		}
		if step.Credential != "" || step.Env != "" {
			same := slices.IndexFunc(c.Journey, func(old card.Step) bool { return old.Credential == step.Credential && old.Env == step.Env })
			switch {
			case step.Value != nil && cardedit.HoldsStandIn(c, *step.Value):
			case same >= 0:
				journey[i].Value = c.Journey[same].Value
			default:
				return fault.Invalidf(model.CodeBadStep, "step %d types a secret that the capture never typed, so the card has no stand-in for it; run the new journey with `capture --update`", i+1)
			}
			continue
		}
		found, err := redact.Find(&card.Card{Journey: []card.Step{step}}, &card.MemoryBlobs{}, ed.rules, nil)
		if err != nil {
			return err
		}
		if !step.Action.EntersText() {
			if slices.ContainsFunc(found.Secrets(), func(s redact.Secret) bool { return !cardedit.HoldsStandIn(c, s.Value) }) {
				return fault.Invalidf(model.CodeBadStep, "step %d would put a secret in the card; run the new journey with `capture --update`", i+1)
			}
			continue
		}
		typedSecretThere := slices.ContainsFunc(c.Journey, func(old card.Step) bool {
			return old.Action.EntersText() && old.Value != nil && reflect.DeepEqual(old.Element, step.Element) && cardedit.HoldsStandIn(c, *old.Value)
		})
		if (typedSecretThere || len(found.Secrets()) > 0) && *step.Value != "" && !cardedit.HoldsStandIn(c, *step.Value) {
			return fault.Invalidf(model.CodeBadStep, "step %d would put a secret in the card; keep the card's stand-in, or run the new journey with `capture --update`", i+1)
		}
	}
	return nil
}
