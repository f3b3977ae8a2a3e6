package plan

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/cardedit"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/reach"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// Live is what captures and live runs have in common.
type Live struct {
	model.Backend
	// Scenario, when there is one, takes the place of the card's journey.
	Scenario *card.Scenario
	Files    map[string][]byte
	Options  evidence.Options
	Tunnel   string
}

// LiveOf is the part of a run's request that a live run goes by.
func LiveOf(req model.RunRequest) Live {
	return Live{Backend: req.Backend, Scenario: req.Scenario, Files: req.Files, Options: req.Options, Tunnel: req.Tunnel}
}

// LivePlan is a stage that is ready to open on a real backend. Its journey holds real secrets.
type LivePlan struct {
	Options stage.CaptureOptions
	Reach   *reach.Reach
	Known   []redact.Secret
	Rules   redact.Rules
	// server is where the app's own server listens, if it is started.
	server string
}

// Live resolves secrets, files and hosts. base is nil for a scenario alone.
// The caller closes the plan's reach.
func (pl *Planner) Live(ctx context.Context, req Live, base *cardstore.OpenedCard, blobs card.BlobStore) (*LivePlan, error) {
	if o := req.Options; o.State || len(o.Routes)+len(o.Overlays)+len(o.Remaps) > 0 {
		return nil, fault.Invalidf(model.CodeBadOptions, "state, routes, overlays and remaps work only in a replay, and this run uses the real backend; leave them out")
	}
	p := &LivePlan{Rules: pl.Rules(req.Redact), Options: stage.CaptureOptions{Blobs: blobs, Run: req.Options}}
	if err := redact.CheckRules(p.Rules); err != nil {
		return nil, fault.Invalidf(model.CodeBadOptions, "%v", err)
	}
	o, held := &p.Options, &card.Card{}
	if base != nil {
		held, o.Blobs = base.Card, card.Layered{Top: blobs, Base: base}
		o.URL, o.Environment, o.Journey, o.Initial = held.URL, held.Environment, held.Journey, held.Initial
		o.AppOrigin, o.AppExchanges = held.Origin, held.Exchanges
	}
	if s := req.Scenario; s != nil {
		if err := s.Validate(); err != nil {
			return nil, fault.Invalidf(model.CodeBadScenario, "scenario: %v", err)
		}
		if err := cardedit.CheckAllow(s.Allow); err != nil {
			return nil, err
		}
		if base != nil && (s.MCP == nil) != (held.MCP == nil) {
			return nil, fault.Invalidf(model.CodeBadScenario, "the scenario and the card must both be of an MCP app, or neither; capture the scenario as a new card")
		}
		if base != nil && s.MCP == nil && weburl.Origin(s.URL) != weburl.Origin(held.URL) {
			return nil, fault.Invalidf(model.CodeBadScenario, "the scenario opens %s, and the card can use only answers from %s; open that, and bring other code with --app",
				weburl.Origin(s.URL), weburl.Origin(held.URL))
		}
		o.URL, o.Journey, o.AppOrigin = s.URL, s.Journey(), cmp.Or(o.AppOrigin, weburl.Origin(s.URL))
		if base == nil {
			o.Environment = s.Environment()
		}
	}
	err := aimAtMCP(o, req, held)
	if err != nil {
		return nil, err
	}
	if o.Files, err = cardedit.WithFiles(held.Files, blobs, req.Files); err != nil {
		return nil, err
	}
	logins := Logins{}
	o.URL, o.Journey, o.Logins = logins.From(o.URL), logins.FromSteps(o.Journey), logins
	if o.Certificates, err = certificatesByOrigin(req.ClientCertificates); err != nil {
		return nil, err
	}
	if err := cardedit.CheckSteps(o.Journey, o.Files); err != nil {
		return nil, err
	}
	if o.Journey, p.Known, err = pl.credentials.WithRealText(ctx, o.Journey, req.Backend); err != nil {
		return nil, err
	}
	p.Known = append(p.Known, logins.Secrets()...)
	if req.Profile != "" {
		if o.Initial, err = pl.credentials.LoadProfile(ctx, req.Profile); err != nil {
			return nil, err
		}
	}
	if err := refuseStandIns(held, o); err != nil {
		return nil, err
	}
	p.aimAtServer(&req)
	return p, pl.connect(ctx, p, req)
}

func (pl *Planner) connect(ctx context.Context, p *LivePlan, req Live) (err error) {
	if p.Reach, err = pl.network.For(req.Tunnel, req.Options, req.AllowHosts); err != nil {
		return err
	}
	p.Reach.PageOrigins = req.PageOrigins
	o := &p.Options
	o.Dial, o.Proxy, o.AllowPage, o.App = p.Reach.Dial, p.Reach.ProxyForPages(o.URL, o.Journey), p.Reach.MayOpen, p.Reach.App
	if o.MCP != nil {
		err = p.bridge(req.MCP)
	} else {
		err = p.Reach.MayOpen(o.URL)
	}
	if err == nil {
		err = p.Reach.Probe(ctx, req.Options)
	}
	if err != nil {
		p.Reach.Close()
	}
	return err
}

// Waits is the real time that a journey spends on purpose.
func (p *LivePlan) Waits() (total time.Duration) {
	for _, step := range p.Options.Journey {
		total += time.Duration(step.MS+step.PauseMS+step.TimeoutMS) * time.Millisecond
	}
	return total
}

// Rules joins the appliance's rules for secrets with a request's.
func (pl *Planner) Rules(asked redact.Rules) redact.Rules {
	a, b := pl.rules, asked
	return redact.Rules{
		Names: slices.Concat(a.Names, b.Names), Patterns: slices.Concat(a.Patterns, b.Patterns),
		KeepNames: slices.Concat(a.KeepNames, b.KeepNames), KeepValues: slices.Concat(a.KeepValues, b.KeepValues),
		KeepKinds: slices.Concat(a.KeepKinds, b.KeepKinds),
	}
}
