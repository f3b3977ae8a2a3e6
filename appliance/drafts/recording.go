package drafts

import (
	"context"
	"io"

	"github.com/reprobox/reprobox/appliance/audit"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/internal/proof"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/internal/tablog"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// FromRecording makes a redacted draft from the Chrome extension's log of a tab.
func (f *Folder) FromRecording(ctx context.Context, log io.Reader) (model.RecordingDraft, error) {
	blobs, err := card.NewTempBlobs()
	if err != nil {
		return model.RecordingDraft{}, err
	}
	defer blobs.Close()
	recorded, err := tablog.Read(log, blobs)
	if fault.Is[*card.Error](err) {
		return model.RecordingDraft{}, fault.Invalidf(model.CodeBadImport, "%v", err)
	} else if err != nil {
		return model.RecordingDraft{}, err
	}
	c, run := recorded.Card, recorded.Run
	redacted, err := redact.Card(c, blobs, f.planner.Rules(model.RedactRules{}), nil)
	if err != nil {
		return model.RecordingDraft{}, err
	}
	recorded.Readings.Withhold(c, SecretsIn(redacted))
	redacted.Replacer.Value(&run)
	draft := model.Draft{ID: ids.New(), Review: redacted.Review, RecordedBy: audit.CallerOf(ctx).Name}
	draft, err = f.Keep(ctx, draft, proof.Claim{Card: c, Blobs: blobs, Captured: &run}, redacted.Replacer)
	return model.RecordingDraft{Draft: draft, Journey: lists.Map(c.Journey, card.Step.String)}, err
}

// CheckRecorder returns an error unless the caller made a draft from a recording. Any other draft is not there for it.
func (f *Folder) CheckRecorder(ctx context.Context, id string) error {
	draft, err := f.Get(ctx, id)
	if err == nil && draft.RecordedBy != audit.CallerOf(ctx).Name {
		err = notFound(id)
	}
	return err
}
