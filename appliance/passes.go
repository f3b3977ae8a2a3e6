package appliance

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"sync/atomic"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
)

// passCheck is how often a wait looks at a pass; another process may discard its draft.
const passCheck = 50 * time.Millisecond

// pass lets a browser use one stage. It lives in this process alone, like the stage.
type pass struct {
	key, stage string
	issuedAt   time.Time
	// closed is closed after a capture's draft has been written.
	closed <-chan struct{}
	saved  atomic.Pointer[model.CardSummary]
}

// IssuePass returns the address of a page on which anyone who has it can use one open stage.
func (a *Appliance) IssuePass(ctx context.Context, id string) (model.Pass, error) {
	s, found := a.stages.get(id)
	if !found {
		return model.Pass{}, stageNotFound(id)
	}
	for _, old := range a.passes.all() {
		if time.Since(old.issuedAt) > draftLife {
			a.passes.remove(old.stage)
		}
	}
	p, found := a.passes.get(id)
	if !found {
		p = &pass{key: rand.Text(), stage: id, issuedAt: time.Now(), closed: s.Done()}
		a.passes.add(id, p)
	}
	return a.passView(ctx, p), nil
}

// Pass returns a stage's pass once its recording is saved or the stage is gone, or as it stands after wait.
func (a *Appliance) Pass(ctx context.Context, id string, wait time.Duration) (model.Pass, error) {
	p, found := a.passes.get(id)
	if !found {
		return model.Pass{}, notFound(model.CodeStageNotFound, "the stage %.80q has no pass; passes end with the appliance's process", id)
	}
	looks := time.NewTicker(passCheck)
	defer looks.Stop()
	for deadline := time.Now().Add(wait); ; {
		view := a.passView(ctx, p)
		if view.State.Ended() || !time.Now().Before(deadline) {
			return view, nil
		}
		select {
		case <-looks.C:
		case <-ctx.Done():
			return view, ctx.Err()
		}
	}
}

// StageOfPass returns the stage, or the draft, that a pass's key is for.
func (a *Appliance) StageOfPass(key string) (id string, found bool) {
	for _, p := range a.passes.all() {
		if subtle.ConstantTimeCompare([]byte(p.key), []byte(key)) == 1 {
			return p.stage, true
		}
	}
	return "", false
}

func (a *Appliance) passView(ctx context.Context, p *pass) model.Pass {
	view := model.Pass{Path: "/live/" + p.key, State: model.PassOpen}
	select {
	case <-p.closed:
	default:
		return view
	}
	// A draft is removed after its card is noted, so it is looked for first.
	_, err := a.Draft(ctx, p.stage)
	switch view.Card = p.saved.Load(); {
	case view.Card != nil:
		view.State = model.PassSaved
	case err == nil:
		view.State = model.PassInReview
	default:
		view.State = model.PassClosed
	}
	return view
}

func (a *Appliance) noteSaved(id string, summary model.CardSummary) {
	if p, found := a.passes.get(id); found {
		p.saved.Store(&summary)
	}
}
