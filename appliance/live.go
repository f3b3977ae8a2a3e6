package appliance

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/guard"
	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// liveRequest is what captures and live runs have in common.
type liveRequest struct {
	model.Backend
	// scenario, when there is one, takes the place of the card's journey.
	scenario *card.Scenario
	files    map[string][]byte
	options  evidence.Options
	tunnel   string
}

func liveRequestOf(req model.RunRequest) liveRequest {
	return liveRequest{Backend: req.Backend, scenario: req.Scenario, files: req.Files, options: req.Options, tunnel: req.Tunnel}
}

// livePlan is a stage that is ready to open on a real backend. Its journey holds real secrets.
type livePlan struct {
	options stage.CaptureOptions
	reach   *reach
	known   []redact.Secret
	rules   redact.Rules
}

// planLive resolves secrets, files and hosts. base is nil for a scenario alone.
// The caller closes the plan's reach.
func (a *Appliance) planLive(ctx context.Context, req liveRequest, base *cardstore.OpenedCard, blobs card.BlobStore) (*livePlan, error) {
	if o := req.options; o.State || len(o.Routes)+len(o.Overlays)+len(o.Remaps) > 0 {
		return nil, invalid(model.CodeBadOptions, "state, routes, overlays and remaps change a replay, and this talks to the real backend; leave them out")
	}
	p := &livePlan{rules: joinRules(a.config.Redact, req.Redact), options: stage.CaptureOptions{Blobs: blobs, Run: req.options}}
	if err := redact.CheckRules(p.rules); err != nil {
		return nil, invalid(model.CodeBadOptions, "%v", err)
	}
	o, held := &p.options, &card.Card{}
	if base != nil {
		held, o.Blobs = base.Card, card.Layered{Top: blobs, Base: base}
		o.URL, o.Environment, o.Journey, o.Initial = held.URL, held.Environment, held.Journey, held.Initial
		o.AppOrigin, o.AppExchanges = held.Origin, held.Exchanges
	}
	if s := req.scenario; s != nil {
		if err := s.Validate(); err != nil {
			return nil, invalid(model.CodeBadScenario, "scenario: %v", err)
		}
		if base != nil && (s.MCP == nil) != (held.MCP == nil) {
			return nil, invalid(model.CodeBadScenario, "only one of the scenario and the card is an MCP app's; capture the scenario as a new card")
		}
		if base != nil && s.MCP == nil && originOf(s.URL) != originOf(held.URL) {
			return nil, invalid(model.CodeBadScenario, "the scenario opens %s, and the card can use only answers from %s; open that, and bring other code with --app",
				originOf(s.URL), originOf(held.URL))
		}
		o.URL, o.Journey, o.AppOrigin = s.URL, s.Steps, cmp.Or(o.AppOrigin, originOf(s.URL))
		if base == nil {
			o.Environment = s.Environment()
		}
	}
	err := aimAtMCP(o, req, held)
	if err != nil {
		return nil, err
	}
	if o.Files, err = withFiles(held.Files, blobs, req.files); err != nil {
		return nil, err
	}
	if err := checkSteps(o.Journey, o.Files); err != nil {
		return nil, err
	}
	if o.Journey, p.known, err = a.withRealText(ctx, o.Journey, req.Backend); err != nil {
		return nil, err
	}
	if req.Profile != "" {
		if o.Initial, err = a.loadProfile(ctx, req.Profile); err != nil {
			return nil, err
		}
	}
	if err := refuseStandIns(held, o); err != nil {
		return nil, err
	}
	return p, a.connectLive(ctx, p, req)
}

func (a *Appliance) connectLive(ctx context.Context, p *livePlan, req liveRequest) (err error) {
	if p.reach, err = a.reachFor(req.tunnel, req.options, req.AllowHosts); err != nil {
		return err
	}
	p.reach.pageOrigins = req.PageOrigins
	o := &p.options
	o.Dial, o.Proxy, o.AllowPage, o.App = p.reach.dial, p.reach.policy.Proxy, p.reach.mayOpen, p.reach.app
	if o.MCP != nil {
		err = p.bridge(req.MCP)
	} else {
		err = p.reach.mayOpen(o.URL)
	}
	if err == nil {
		err = p.reach.probe(ctx, req.options)
	}
	if err != nil {
		p.reach.close()
	}
	return err
}

// waits is the real time that a journey spends on purpose.
func (p *livePlan) waits() (total time.Duration) {
	for _, step := range p.options.Journey {
		total += time.Duration(step.MS+step.PauseMS+step.TimeoutMS) * time.Millisecond
	}
	return total
}

func joinRules(a, b redact.Rules) redact.Rules {
	return redact.Rules{
		Names: slices.Concat(a.Names, b.Names), Patterns: slices.Concat(a.Patterns, b.Patterns),
		KeepNames: slices.Concat(a.KeepNames, b.KeepNames), KeepValues: slices.Concat(a.KeepValues, b.KeepValues),
		KeepKinds: slices.Concat(a.KeepKinds, b.KeepKinds),
	}
}

// runLive plays a journey against the real backend, and keeps its evidence without the secrets.
func (a *Appliance) runLive(ctx context.Context, req model.RunRequest) (_ evidence.Run, err error) {
	var base *cardstore.OpenedCard
	if req.Card != "" {
		if base, err = a.openCard(ctx, req.Card); err != nil {
			return evidence.Run{}, err
		}
		defer base.Close()
	}
	blobs, err := card.NewTempBlobs()
	if err != nil {
		return evidence.Run{}, err
	}
	defer blobs.Close()
	plan, err := a.planLive(ctx, liveRequestOf(req), base, blobs)
	if err != nil {
		return evidence.Run{}, err
	}
	defer plan.reach.close()
	defer func() { err = withoutSecrets(err, plan.rules, plan.known) }()
	if base != nil && base.Card.MCP != nil {
		if plan.options.Recording, err = mcpapp.NewRecording(base.Card, base); err != nil {
			return evidence.Run{}, err
		}
	}
	ctx, stop := a.bounded(ctx, plan.reach, plan.waits())
	defer stop()
	st, err := a.engine.Capture(ctx, plan.options)
	if err != nil {
		return evidence.Run{}, plan.reach.blame(withCause(ctx, err))
	}
	defer st.Close()

	// Without the recording, the secrets in the evidence are not known; so a run that broke keeps none.
	run, err := playThrough(ctx, st)
	if err != nil {
		return evidence.Run{}, plan.reach.blame(err)
	}
	recording, err := st.Card(ctx)
	if err == nil {
		err = a.saveProfile(ctx, req.Profile, recording)
	}
	if err != nil {
		return evidence.Run{}, withCause(ctx, err)
	}
	replacer, err := redact.Find(recording, plan.options.Blobs, plan.rules, plan.known)
	if err == nil {
		err = a.keepEvidence(ctx, &run, blobs, replacer)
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
	clean := *Explain(err)
	replacer, err := redact.ForText(rules, known, clean.Message)
	if err != nil {
		return err
	}
	clean.Message = guard.MaskText(replacer.Text(clean.Message))
	return &clean
}

// keepEvidence takes the secrets out of a live run, and moves its blobs to the store.
func (a *Appliance) keepEvidence(ctx context.Context, run *evidence.Run, blobs card.Blobs, replacer *redact.Replacer) (err error) {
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
		stored, err = a.store.PutBlob(ctx, bytes.NewReader(scrub.Bytes(data)))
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
