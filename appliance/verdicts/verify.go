// Package verdicts says whether an app fixes the bug that a card shows.
package verdicts

import (
	"context"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/internal/records"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/runner"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Verifier starts verifications, and judges their runs.
type Verifier struct {
	store  *cardstore.Store
	cards  *cards.Library
	runs   *runs.Archive
	runner *runner.Runner
}

func New(store *cardstore.Store, cards *cards.Library, runs *runs.Archive, runner *runner.Runner) *Verifier {
	return &Verifier{store: store, cards: cards, runs: runs, runner: runner}
}

// Needed is the runs of those that have no verdict yet.
func (vf *Verifier) Needed(ctx context.Context, n *cardstore.Needed) error {
	pending, err := vf.store.PendingRunIDs(ctx)
	if err != nil || len(pending) == 0 {
		return err
	}
	records, err := vf.records().List(ctx, "")
	for _, record := range records {
		if slices.ContainsFunc(record.Value.Runs, func(id string) bool { return slices.Contains(pending, id) }) {
			n.Runs = append(n.Runs, record.Value.Runs...)
		}
	}
	return err
}

// verification names its runs. The verdict is worked out from them when asked for.
type verification struct {
	Criterion criterion `json:"criterion"`
	// Runs holds the ids of before, after and perhaps live.
	Runs []string `json:"runs"`
}

func (vf *Verifier) records() cardstore.Collection[verification] {
	return cardstore.Records[verification](vf.store, "verifications")
}

// Start queues a card's run on its captured code, and one on the app.
func (vf *Verifier) Start(ctx context.Context, req model.VerifyRequest) (model.Created, error) {
	switch {
	case req.Options.App == "":
		return model.Created{}, fault.Invalidf(model.CodeBadOptions, "a verification needs the code under test; name it as options.app")
	case req.Base == req.Options.App:
		return model.Created{}, fault.Invalidf(model.CodeBadOptions, "the base and the app are both %s; name the code before the fix as the base", req.Base)
	case req.Options.State || req.Options.Strict:
		return model.Created{}, fault.Invalidf(model.CodeBadOptions, "a verification always runs every step and judges misses itself; leave out state and strict")
	}
	opened, err := vf.cards.Open(ctx, req.Card)
	if err != nil {
		return model.Created{}, err
	}
	defer opened.Close()

	// All are checked before any is queued.
	var runs []runner.Planned
	for i, j := range verificationJobs(opened.Card, req) {
		planned, err := vf.runner.Plan(ctx, j)
		if err != nil {
			return model.Created{}, err
		}
		if i == 0 {
			planned.ShareRoutes()
		}
		runs = append(runs, planned)
	}
	record := verification{Criterion: criterionOf(opened.Card)}
	for _, planned := range runs {
		if err := vf.runner.Enqueue(ctx, planned); err != nil {
			return model.Created{}, err
		}
		record.Runs = append(record.Runs, planned.Run.ID)
	}
	id := ids.New()
	return model.Created{ID: id}, vf.records().Put(ctx, id, record)
}

// verificationJobs makes the app the only difference between before and after,
// so that nothing else can be taken for the fix.
func verificationJobs(c *card.Card, req model.VerifyRequest) []model.RunRequest {
	after := model.RunRequest{Card: req.Card, Options: req.Options, Tunnel: req.Tunnel}
	after.Options.Live, after.Options.Sources = false, true
	before := after
	if before.Options = before.Options.OnCapturedCode(); req.Base != "" {
		before.Options, before.Tunnel = after.Options, req.BaseTunnel
		before.Options.App, before.Options.Serve = req.Base, false
	}
	before.Options.NoTimeline = c.Timeline
	// The developer's own server is code under test too, and after alone signs in there.
	before.Options.Routes = slices.DeleteFunc(slices.Clone(req.Options.Routes), func(r evidence.Route) bool { return answer.LeadsToOwnServer(c, req.Options.Routes, r) })
	if len(before.Options.Routes) < len(req.Options.Routes) {
		after.Fills, after.Env = req.Fills, req.Env
	}
	if !req.Options.Live {
		return []model.RunRequest{before, after}
	}
	live := after
	live.Backend, live.Options.Live, live.Options.Sources = req.Backend, true, false
	live.Options.Routes, live.Options.Overlays, live.Options.Remaps = nil, nil, nil
	return []model.RunRequest{before, after, live}
}

// Get returns a verification once its runs have ended, or as it stands after wait.
func (vf *Verifier) Get(ctx context.Context, id string, wait time.Duration) (model.Verification, error) {
	record, err := vf.records().Get(ctx, id)
	if err != nil {
		return model.Verification{}, fault.OrNotFound(err, model.CodeNotFound, "no verification has the id %.80q", id)
	}
	deadline := time.Now().Add(wait)
	runs := make([]evidence.Run, len(record.Runs))
	for i, runID := range record.Runs {
		if runs[i], err = vf.runs.Get(ctx, runID, time.Until(deadline)); err != nil {
			return model.Verification{}, err
		}
	}
	v := model.Verification{ID: id, Before: runs[0], After: runs[1], Reason: "the runs have not ended"}
	if len(runs) > 2 {
		v.Live = &runs[2]
	}
	if v.Before.Status.Ended() && v.After.Status.Ended() {
		v.Verdict, v.Reason = verdictOf(record.Criterion, v.Before, v.After)
		v.Changed = differenceOf(v.Before, v.After).files()
		v.Reason = withServerFacts(v.Verdict, v.Reason, v.Before, v.After)
	}
	return v, nil
}

// ForgetRuns removes the verifications of runs that are gone.
func (vf *Verifier) ForgetRuns(ctx context.Context, gone map[string]bool) error {
	_, err := records.DeleteWhere(ctx, vf.records(), func(v verification) bool {
		return slices.ContainsFunc(v.Runs, func(id string) bool { return gone[id] })
	})
	return err
}
