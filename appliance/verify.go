package appliance

import (
	"context"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// verification names its runs. The verdict is worked out from them when asked for.
type verification struct {
	Criterion criterion `json:"criterion"`
	// Runs holds the ids of before, after and perhaps live.
	Runs []string `json:"runs"`
}

func (a *Appliance) verifications() cardstore.Collection[verification] {
	return cardstore.Records[verification](a.store, "verifications")
}

// StartVerification queues a card's run on its captured code, and one on the app.
func (a *Appliance) StartVerification(ctx context.Context, req model.VerifyRequest) (model.Created, error) {
	switch {
	case req.Options.App == "":
		return model.Created{}, invalid(model.CodeBadOptions, "a verification needs the code under test; name it as options.app")
	case req.Options.State || req.Options.Strict:
		return model.Created{}, invalid(model.CodeBadOptions, "a verdict needs the whole journey and has its own rule for misses; leave out state and strict")
	}
	opened, err := a.openCard(ctx, req.Card)
	if err != nil {
		return model.Created{}, err
	}
	defer opened.Close()

	// All are checked before any is queued.
	var runs []plannedRun
	for i, j := range verificationJobs(req) {
		planned, err := a.planRun(ctx, j)
		if err != nil {
			return model.Created{}, err
		}
		planned.job.SharedRoutes = i == 0
		runs = append(runs, planned)
	}
	record := verification{Criterion: criterionOf(opened.Card)}
	for _, planned := range runs {
		if err := a.enqueue(ctx, planned); err != nil {
			return model.Created{}, err
		}
		record.Runs = append(record.Runs, planned.run.ID)
	}
	id := newID()
	return model.Created{ID: id}, a.verifications().Put(ctx, id, record)
}

// verificationJobs makes the app the only difference between before and after,
// so that nothing else can be taken for the fix.
func verificationJobs(req model.VerifyRequest) []model.RunRequest {
	after := model.RunRequest{Card: req.Card, Options: req.Options, Tunnel: req.Tunnel}
	after.Options.Live = false
	before := after
	before.Options.App, before.Options.CodePaths, before.Options.DataPaths = "", nil, nil
	if !req.Options.Live {
		return []model.RunRequest{before, after}
	}
	live := after
	live.Backend, live.Options.Live = req.Backend, true
	live.Options.Routes, live.Options.Overlays, live.Options.Remaps = nil, nil, nil
	return []model.RunRequest{before, after, live}
}

// Verification returns a verification once its runs have ended, or as it stands after wait.
func (a *Appliance) Verification(ctx context.Context, id string, wait time.Duration) (model.Verification, error) {
	record, err := a.verifications().Get(ctx, id)
	if err != nil {
		return model.Verification{}, orNotFound(err, model.CodeNotFound, "no verification has the id %.80q", id)
	}
	deadline := time.Now().Add(wait)
	runs := make([]evidence.Run, len(record.Runs))
	for i, runID := range record.Runs {
		if runs[i], err = a.Run(ctx, runID, time.Until(deadline)); err != nil {
			return model.Verification{}, err
		}
	}
	v := model.Verification{ID: id, Before: runs[0], After: runs[1], Reason: "the runs have not ended"}
	if len(runs) > 2 {
		v.Live = &runs[2]
	}
	if v.Before.Status.Ended() && v.After.Status.Ended() {
		v.Verdict, v.Reason = verdictOf(record.Criterion, v.Before, v.After)
	}
	return v, nil
}
