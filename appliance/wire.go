package appliance

import (
	"path/filepath"

	"github.com/reprobox/reprobox/appliance/access"
	"github.com/reprobox/reprobox/appliance/agents"
	"github.com/reprobox/reprobox/appliance/annotations"
	"github.com/reprobox/reprobox/appliance/audit"
	"github.com/reprobox/reprobox/appliance/baselines"
	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/changes"
	"github.com/reprobox/reprobox/appliance/credentials"
	"github.com/reprobox/reprobox/appliance/drafts"
	"github.com/reprobox/reprobox/appliance/experiments"
	"github.com/reprobox/reprobox/appliance/findings"
	"github.com/reprobox/reprobox/appliance/fleet"
	"github.com/reprobox/reprobox/appliance/health"
	"github.com/reprobox/reprobox/appliance/housekeeping"
	"github.com/reprobox/reprobox/appliance/illustrations"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/internal/play"
	"github.com/reprobox/reprobox/appliance/internal/proof"
	"github.com/reprobox/reprobox/appliance/internal/vault"
	"github.com/reprobox/reprobox/appliance/journeys"
	"github.com/reprobox/reprobox/appliance/links"
	"github.com/reprobox/reprobox/appliance/passes"
	"github.com/reprobox/reprobox/appliance/proxies"
	"github.com/reprobox/reprobox/appliance/questions"
	"github.com/reprobox/reprobox/appliance/reach"
	"github.com/reprobox/reprobox/appliance/revisions"
	"github.com/reprobox/reprobox/appliance/runner"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/appliance/sample"
	"github.com/reprobox/reprobox/appliance/stages"
	"github.com/reprobox/reprobox/appliance/verdicts"
)

// wire makes each part from those before it, so no part can call one that comes after.
func (a *Appliance) wire() {
	c, log, store := a.config, a.config.Log, a.store
	keys := vault.New(c.SecretKey, filepath.Join(c.Home, "secret.key"))

	// What is stored.
	a.Audit = audit.New(c.Home, log)
	a.Tokens = access.New(store, keys, a.Audit)
	a.Credentials = credentials.New(store, keys)
	a.Agents = agents.New(store)
	a.Links = links.New(store)
	a.Cards = cards.New(store)
	a.Revisions = revisions.New(store, a.Cards, c.Redact)
	a.Runs = runs.New(store, a.Cards)
	a.Baselines = baselines.New(store, a.Cards, a.Runs, a.Audit)
	a.Findings = findings.New(store, a.Runs)
	a.Changes = changes.New(c.Workers, store, a.Cards, a.Runs)

	// The way of a run.
	a.Fleet = fleet.New(fleet.Config{Shared: c.inFleet(), API: c.Role != RoleWorker, Address: c.Address}, log)
	a.Network = reach.New(c.network(), a.life, a.Fleet, log)
	planner := plan.New(a.Network, a.Credentials, c.Redact)
	player := play.New(a.engine, store, a.Cards, a.Network, planner, a.Credentials)
	a.Runner = runner.New(c.runner(), a.life, store, keys, a.Fleet, a.Cards, a.Runs, a.Baselines, planner, player, a.Metrics, log)

	// What is made of runs.
	a.Verdicts = verdicts.New(store, a.Cards, a.Runs, a.Runner)
	a.Illustrations = illustrations.New(store, a.Runner, a.Links)
	a.Experiments = experiments.New(c.Workers, a.life, a.engine, store, a.Cards, a.Runs, a.Network, planner, log)
	a.Questions = questions.New(c.Workers, a.life, player, a.Cards, a.Network, planner)
	a.Journeys = journeys.New(a.Cards, a.Runs, a.Experiments)

	// Browsers that stay open.
	a.Drafts = drafts.New(c.Home, store, keys, a.Fleet, planner, proof.New(a.engine, a.life, c.MaxStages), log)
	a.Stages = stages.New(stages.Config{MaxStages: c.MaxStages, StageIdle: c.StageIdle, RunTimeout: c.RunTimeout},
		a.life, a.engine, store, a.Fleet, a.Cards, a.Network, planner, a.Credentials, a.Drafts, a.Agents, log)
	a.Passes = passes.New(a.Stages, a.Drafts, a.Tokens)
	a.Annotations = annotations.New(a.life, store, a.Cards, a.Runs, a.Stages)
	a.Proxies = proxies.New(a.life, a.Cards, a.Network, planner)
	a.Sample = sample.New(a.Network, a.Stages, a.Drafts)

	// Upkeep.
	a.Housekeeping = housekeeping.New(housekeeping.Config{KeepRuns: c.KeepRuns, RunRetention: c.RunRetention}, a.life, store, a.Cards, a.Runs, a.Audit,
		housekeeping.Features{
			Annotations: a.Annotations, Baselines: a.Baselines, Credentials: a.Credentials, Drafts: a.Drafts, Experiments: a.Experiments,
			Findings: a.Findings, Illustrations: a.Illustrations, Links: a.Links, Runner: a.Runner, Verdicts: a.Verdicts,
		}, log)
	a.Health = health.New(health.Config{Version: c.Version, Workers: c.Workers, AllowHosts: c.AllowHosts}, a.life, a.engine, store, a.Runner, log)
	a.Metrics.Gauge("queue_depth", "Runs that wait or are under way, on all nodes.", a.Runner.Depth)
	a.Metrics.Gauge("runs_under_way", "Runs that this node is working on.", counted(a.Runner.UnderWay))
	a.Metrics.Gauge("stages_open", "Stages and captures that are open on this node.", counted(a.Stages.Browsers))
	a.Metrics.Gauge("tunnels_open", "Tunnels that end on this node.", counted(a.Network.Tunnels))
}

func counted(count func() int) func() float64 {
	return func() float64 { return float64(count()) }
}
