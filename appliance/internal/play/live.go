package play

import (
	"bytes"
	"context"
	"io"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/guard"
	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Live plays a journey against the real backend, and keeps its evidence without the secrets.
func (p *Player) Live(ctx context.Context, req model.RunRequest) (_ evidence.Run, err error) {
	var base *cardstore.OpenedCard
	if req.Card != "" {
		if base, err = p.cards.Open(ctx, req.Card); err != nil {
			return evidence.Run{}, err
		}
		defer base.Close()
	}
	blobs, err := card.NewTempBlobs()
	if err != nil {
		return evidence.Run{}, err
	}
	defer blobs.Close()
	live, err := p.planner.Live(ctx, plan.LiveOf(req), base, blobs)
	if err != nil {
		return evidence.Run{}, err
	}
	defer live.Reach.Close()
	defer func() { err = withoutSecrets(err, live.Rules, live.Known) }()
	if base != nil && base.Card.MCP != nil {
		if live.Options.Recording, err = mcpapp.NewRecording(base.Card, base); err != nil {
			return evidence.Run{}, err
		}
	}
	if err := live.WithServer(ctx, false); err != nil {
		return evidence.Run{}, err
	}
	ctx, stop := live.Reach.Bounded(ctx, live.Waits())
	defer stop()
	st, err := p.engine.Capture(ctx, live.Options)
	if err != nil {
		return evidence.Run{}, live.Reach.Blame(fault.WithCause(ctx, err))
	}
	defer st.Close()

	// Without the recording, the secrets in the evidence are not known; so a run that broke keeps none.
	run, err := Through(ctx, st)
	if err != nil {
		return evidence.Run{}, live.Reach.Blame(err)
	}
	recording, err := st.Card(ctx)
	if err == nil {
		err = p.credentials.SaveProfile(ctx, req.Profile, recording)
	}
	if err != nil {
		return evidence.Run{}, fault.WithCause(ctx, err)
	}
	replacer, err := redact.Find(recording, live.Options.Blobs, live.Rules, live.Known)
	if err == nil {
		err = p.keepEvidence(ctx, &run, blobs, replacer)
	}
	if err != nil {
		return evidence.Run{}, err
	}
	return run, nil
}

// withoutSecrets cleans the error of work on a real backend, which may quote an address or what was typed.
func withoutSecrets(err error, rules redact.Rules, known []redact.Secret) error {
	if err == nil {
		return nil
	}
	clean := *fault.Explain(err)
	replacer, err := redact.ForText(rules, known, clean.Message)
	if err != nil {
		return err
	}
	clean.Message = guard.MaskText(replacer.Text(clean.Message))
	return &clean
}

// keepEvidence takes the secrets out of a live run, and moves its blobs to the store.
func (p *Player) keepEvidence(ctx context.Context, run *evidence.Run, blobs card.Blobs, replacer *redact.Replacer) (err error) {
	keep := func(sha256 *string, scrub *redact.Replacer) {
		if *sha256 == "" || err != nil {
			return
		}
		var content io.ReadCloser
		if content, err = blobs.Open(card.Blob{SHA256: *sha256}); err != nil {
			return
		}
		defer content.Close()
		var data []byte
		if data, err = io.ReadAll(content); err != nil {
			return
		}
		var stored card.Blob
		stored, err = p.store.PutBlob(ctx, bytes.NewReader(scrub.Bytes(data)))
		*sha256 = stored.SHA256
	}
	for i := range run.Frames {
		keep(&run.Frames[i].SHA256, nil)
	}
	for i := range run.Steps {
		keep(&run.Steps[i].Picture, nil)
		keep(&run.Steps[i].Snapshot, replacer)
	}
	for i := range run.Downloads {
		keep(&run.Downloads[i].SHA256, replacer)
	}
	replacer.Value(run)
	return err
}
