package appliance

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// History lists the revisions of a card's lineage, newest first.
func (a *Appliance) History(ctx context.Context, id string) (model.CardList, error) {
	summary, err := a.findCard(ctx, id)
	if err != nil {
		return model.CardList{}, err
	}
	revisions, err := a.store.History(ctx, summary.Lineage)
	return model.CardList{Cards: mapped(revisions, summaryOf), Total: len(revisions)}, err
}

// Revise stores an edited copy of a card, in the same lineage.
func (a *Appliance) Revise(ctx context.Context, id string, req model.RevisionRequest) (model.CardSummary, error) {
	parent, err := a.openCard(ctx, id)
	if err != nil {
		return model.CardSummary{}, err
	}
	defer parent.Close()
	c, err := parent.Copy()
	if err != nil {
		return model.CardSummary{}, err
	}
	blobs := card.Layered{Top: &card.MemoryBlobs{}, Base: parent}
	if err := a.edit(c, blobs, req); err != nil {
		return model.CardSummary{}, err
	}
	change := describeChange(parent.Card, c)
	if change == "" {
		return model.CardSummary{}, invalid(model.CodeNoChange, "the revision would be the same as the card; change its steps, name, description or remaps")
	}
	c.Parent, c.Change = parent.Summary.ID, cmp.Or(req.Change, change)
	summary, _, err := a.store.WriteCard(ctx, c, blobs)
	return summaryOf(summary), err
}

func (a *Appliance) edit(c *card.Card, blobs card.BlobStore, req model.RevisionRequest) error {
	c.Name = cmp.Or(req.Name, c.Name)
	if req.Bug != nil {
		c.Bug = *req.Bug
	}
	for _, remap := range req.Remaps {
		c.Remaps = append(slices.DeleteFunc(c.Remaps, func(r card.Remap) bool { return r.Pattern == remap.Pattern }), remap)
	}
	if err := checkAnswers(c, blobs, evidence.Options{}); err != nil {
		return err
	}
	journey, err := editedJourney(c.Journey, req)
	if err != nil {
		return err
	}
	if c.Files, err = withFiles(c.Files, blobs, req.Files); err != nil {
		return err
	}
	if err := checkSteps(journey, c.Files); err != nil {
		return err
	}
	if err := a.refuseNewSecrets(c, journey); err != nil {
		return err
	}
	setJourney(c, journey)
	return nil
}

func editedJourney(journey []card.Step, req model.RevisionRequest) ([]card.Step, error) {
	if req.Journey != nil {
		journey = *req.Journey
	}
	journey = slices.Clone(orEmpty(journey))
	for i, edit := range req.Edits {
		last := len(journey)
		if edit.Op == model.Insert {
			last++
			edit.At = cmp.Or(edit.At, last)
		}
		switch {
		case edit.Op != model.Insert && edit.Op != model.Replace && edit.Op != model.Remove:
			return nil, invalid(model.CodeBadStep, "edit %d: %q is no edit; use insert, replace or remove", i+1, edit.Op)
		case edit.At < 1 || edit.At > last:
			return nil, invalid(model.CodeBadStep, "edit %d: there is no step %d; the journey has %d", i+1, edit.At, len(journey))
		case (edit.Step == nil) != (edit.Op == model.Remove):
			return nil, invalid(model.CodeBadStep, `edit %d: insert and replace take a "step", and remove does not`, i+1)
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
func (a *Appliance) refuseNewSecrets(c *card.Card, journey []card.Step) error {
	for i, step := range journey {
		if step.Action != card.Fill && step.Action != card.CallTool && step.Action != card.ReadResource || slices.ContainsFunc(c.Journey, func(old card.Step) bool { return reflect.DeepEqual(old, step) }) {
			continue
		}
		if step.Credential != "" || step.Env != "" {
			same := slices.IndexFunc(c.Journey, func(old card.Step) bool { return old.Credential == step.Credential && old.Env == step.Env })
			switch {
			case step.Value != nil && holdsStandIn(c, *step.Value):
			case same >= 0:
				journey[i].Value = c.Journey[same].Value
			default:
				return invalid(model.CodeBadStep, "step %d fills from a secret that the card has no stand-in for; run the new journey with `capture --update`", i+1)
			}
			continue
		}
		found, err := redact.Find(&card.Card{Journey: []card.Step{step}}, &card.MemoryBlobs{}, a.config.Redact, nil)
		if err != nil {
			return err
		}
		if step.Action != card.Fill {
			if slices.ContainsFunc(found.Secrets(), func(s redact.Secret) bool { return !holdsStandIn(c, s.Value) }) {
				return invalid(model.CodeBadStep, "step %d would put a secret in the card; run the new journey with `capture --update`", i+1)
			}
			continue
		}
		typedSecretThere := slices.ContainsFunc(c.Journey, func(old card.Step) bool {
			return old.Action == card.Fill && old.Value != nil && reflect.DeepEqual(old.Element, step.Element) && holdsStandIn(c, *old.Value)
		})
		if (typedSecretThere || len(found.Secrets()) > 0) && *step.Value != "" && !holdsStandIn(c, *step.Value) {
			return invalid(model.CodeBadStep, "step %d would put a secret in the card; keep the card's stand-in, or run the new journey with `capture --update`", i+1)
		}
	}
	return nil
}

// withFiles adds uploaded files to those of a card.
func withFiles(held map[string]card.Blob, blobs card.BlobStore, files map[string][]byte) (map[string]card.Blob, error) {
	all := make(map[string]card.Blob, len(held)+len(files))
	maps.Copy(all, held)
	for name, content := range files {
		var err error
		if all[name], err = blobs.Put(bytes.NewReader(content)); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// checkSteps validates steps, and that each upload has its file.
func checkSteps[File any](steps []card.Step, files map[string]File) error {
	for i, step := range steps {
		if err := step.Validate(); err != nil {
			return invalid(model.CodeBadStep, "step %d: %v", i+1, err)
		}
		if step.Request != "" {
			if err := CheckPattern(step.Request); err != nil {
				return invalid(model.CodeBadStep, "step %d: request: %v", i+1, err)
			}
		}
		if step.Action != card.Upload {
			continue
		}
		if _, sent := files[*step.Value]; !sent {
			return invalid(model.CodeBadStep, `step %d uploads %q, which was not sent; put its bytes in "files" under that name`, i+1, *step.Value)
		}
	}
	return nil
}

func describeChange(old, now *card.Card) string {
	var changes []string
	note := func(count int, format string) {
		if count > 0 {
			changes = append(changes, fmt.Sprintf(format, count))
		}
	}
	kept, changed := 0, 0
	for i, j := range align(old.Journey, now.Journey) {
		if j >= 0 {
			kept++
			if !reflect.DeepEqual(old.Journey[i], now.Journey[j]) {
				changed++
			}
		}
	}
	note(len(now.Journey)-kept, "steps added: %d")
	note(changed, "steps changed: %d")
	note(len(old.Journey)-kept, "steps removed: %d")
	note(len(now.Exchanges)-len(old.Exchanges), "exchanges added: %d")
	if len(changes) == 0 && !maps.Equal(old.Files, now.Files) {
		changes = append(changes, "files changed")
	}
	if len(now.Exchanges) == len(old.Exchanges) && !slices.Equal(old.Remaps, now.Remaps) {
		changes = append(changes, "remaps changed")
	}
	if old.Name != now.Name {
		changes = append(changes, "renamed")
	}
	if old.Bug != now.Bug {
		changes = append(changes, "description changed")
	}
	return strings.Join(changes, ", ")
}
