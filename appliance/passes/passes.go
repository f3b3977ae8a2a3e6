// Package passes lets a browser without a token use one stage.
package passes

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"sync/atomic"
	"time"

	"github.com/reprobox/reprobox/appliance/access"
	"github.com/reprobox/reprobox/appliance/audit"
	"github.com/reprobox/reprobox/appliance/drafts"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/stages"
)

// Issuer holds the passes of this process.
type Issuer struct {
	stages *stages.Manager
	drafts *drafts.Folder
	tokens *access.Tokens

	open ids.Table[*pass]
}

func New(stages *stages.Manager, drafts *drafts.Folder, tokens *access.Tokens) *Issuer {
	i := &Issuer{stages: stages, drafts: drafts, tokens: tokens}
	drafts.WhenSaved(i.noteSaved)
	return i
}

// passCheck is how often a wait looks at a pass; another process may discard its draft.
const passCheck = 50 * time.Millisecond

// pass lets a browser use one stage. It lives in this process alone, like the stage.
type pass struct {
	stage string
	// keys holds a key for each token that has asked, by the token's name.
	keys     ids.Table[*Key]
	issuedAt time.Time
	// closed is closed after a capture's draft has been written.
	closed <-chan struct{}
	saved  atomic.Pointer[model.CardSummary]
}

// Key opens one stage, or its draft, for as long as the token that asked for it lasts.
type Key struct {
	Stage string
	// Check returns [access.ErrUnknownToken] once that token has ended.
	Check  func(context.Context) error
	secret string
}

func (i *Issuer) keyFor(ctx context.Context, p *pass) (*Key, error) {
	name := audit.CallerOf(ctx).Name
	if key, found := p.keys.Get(name); found && !errors.Is(key.Check(ctx), access.ErrUnknownToken) {
		return key, nil
	}
	check, err := i.tokens.Watch(ctx, name)
	if err != nil {
		return nil, err
	}
	key := &Key{Stage: p.stage, Check: check, secret: rand.Text()}
	p.keys.Add(name, key)
	return key, nil
}

// Issue returns the address of a page on which anyone who has it can use one open stage.
func (i *Issuer) Issue(ctx context.Context, id string) (model.Pass, error) {
	closed, err := i.stages.Done(id)
	if err != nil {
		return model.Pass{}, err
	}
	for _, old := range i.open.All() {
		if time.Since(old.issuedAt) > drafts.Life {
			i.open.Remove(old.stage)
		}
	}
	p, found := i.open.Get(id)
	if !found {
		p = &pass{stage: id, issuedAt: time.Now(), closed: closed}
		i.open.Add(id, p)
	}
	key, err := i.keyFor(ctx, p)
	if err != nil {
		return model.Pass{}, err
	}
	return i.view(ctx, p, key), nil
}

// Get returns a stage's pass once its recording is saved or the stage is gone, or as it stands after wait.
func (i *Issuer) Get(ctx context.Context, id string, wait time.Duration) (model.Pass, error) {
	p, found := i.open.Get(id)
	if !found {
		return model.Pass{}, fault.NotFoundf(model.CodeStageNotFound, "the stage %.80q has no pass; passes end with the appliance's process", id)
	}
	key, err := i.keyFor(ctx, p)
	if err != nil {
		return model.Pass{}, err
	}
	looks := time.NewTicker(passCheck)
	defer looks.Stop()
	for deadline := time.Now().Add(wait); ; {
		view := i.view(ctx, p, key)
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

// Find returns the key with this secret, or nil.
func (i *Issuer) Find(secret string) *Key {
	for _, p := range i.open.All() {
		for _, key := range p.keys.All() {
			if subtle.ConstantTimeCompare([]byte(key.secret), []byte(secret)) == 1 {
				return key
			}
		}
	}
	return nil
}

func (i *Issuer) view(ctx context.Context, p *pass, key *Key) model.Pass {
	view := model.Pass{Path: "/live/" + key.secret, State: model.PassOpen}
	select {
	case <-p.closed:
	default:
		return view
	}
	// A draft is removed after its card is noted, so it is looked for first.
	_, err := i.drafts.Get(ctx, p.stage)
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

func (i *Issuer) noteSaved(id string, summary model.CardSummary) {
	if p, found := i.open.Get(id); found {
		p.saved.Store(&summary)
	}
}
