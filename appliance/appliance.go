// Package appliance wires the service together from the packages below it, each of
// which has one job. It knows no HTTP route and no MCP. Neither it nor they are for
// use outside reprobox: outside programs use api/client.
package appliance

import (
	"context"
	"errors"
	"fmt"
	"os"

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
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/journeys"
	"github.com/reprobox/reprobox/appliance/links"
	"github.com/reprobox/reprobox/appliance/metrics"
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
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Appliance is one running service. Its parts are safe for concurrent use, and
// [fault.Explain] gives each of their errors a class, a code and a message.
type Appliance struct {
	Agents        *agents.Settings
	Annotations   *annotations.Board
	Audit         *audit.Log
	Baselines     *baselines.Keeper
	Cards         *cards.Library
	Changes       *changes.Judge
	Credentials   *credentials.Keeper
	Drafts        *drafts.Folder
	Experiments   *experiments.Lab
	Findings      *findings.Register
	Fleet         *fleet.Fleet
	Health        *health.Doctor
	Housekeeping  *housekeeping.Keeper
	Illustrations *illustrations.Gallery
	Journeys      *journeys.Reader
	Links         *links.Records
	Metrics       *metrics.Metrics
	Network       *reach.Network
	Passes        *passes.Issuer
	Proxies       *proxies.Manager
	Questions     *questions.Desk
	Revisions     *revisions.Editor
	Runner        *runner.Runner
	Runs          *runs.Archive
	Sample        *sample.Shops
	Stages        *stages.Manager
	Tokens        *access.Tokens
	Verdicts      *verdicts.Verifier

	config Config
	life   *life.Life
	store  *cardstore.Store
	engine *stage.Engine
}

// Open starts an appliance.
func Open(ctx context.Context, config Config) (*Appliance, error) {
	if config.Home == "" {
		return nil, errors.New("there is no data folder; set REPROBOX_HOME")
	}
	if err := os.MkdirAll(config.Home, 0o700); err != nil {
		return nil, fmt.Errorf("the data folder cannot be made: %w; set REPROBOX_HOME to a folder that can be written", err)
	}
	config = config.withDefaults()
	a := &Appliance{config: config, Metrics: metrics.New()}
	browsers := stage.Config{
		Chromium: config.Chromium, Sandbox: config.Sandbox, Spare: config.Workers, Log: config.Log,
		JobsPerBrowser: config.JobsPerBrowser, MemoryLimitMB: config.RunMemoryMB, Restarted: a.Metrics.BrowserRestarted,
	}
	if config.Sandbox == "auto" {
		browsers.FromElsewhere = func(ctx context.Context, c *card.Card) (bool, error) { return a.store.FromElsewhere(ctx, c) }
	}
	a.engine = stage.NewEngine(browsers)
	if config.WarmBrowser {
		a.engine.Warm()
	}
	var err error
	if a.store, err = cardstore.Open(ctx, cardstore.Config{Dir: config.Home, S3: config.S3}); err != nil {
		a.engine.Close()
		return nil, err
	}
	a.life = life.Begin(ctx, config.RunTimeout, config.Log)
	a.wire()
	if config.Serving {
		if err := a.Runner.Connect(); err != nil {
			a.Close()
			return nil, err
		}
		// A fleet's workers leave the chores to the API nodes.
		if config.Role != RoleWorker {
			a.Housekeeping.StartChores()
		}
	}
	return a, nil
}

// Drain refuses new work, and waits until ctx ends for the runs under way.
// Runs that are still queued wait for the next start.
func (a *Appliance) Drain(ctx context.Context) error {
	a.life.Drain()
	return a.Runner.Drain(ctx)
}

// Close ends all work at once, and releases the browsers, the queue and the store.
func (a *Appliance) Close() {
	a.life.Drain()
	a.Stages.CloseAll()
	a.life.End()
	a.Runner.Close()
	a.life.Wait()
	a.engine.Close()
	if err := a.store.Close(); err != nil {
		a.config.Log.Warn().Err(err).Msg("closing the store")
	}
}

// Address is the host and port that the appliance listens on, if it does.
func (a *Appliance) Address() string { return a.config.Address }

// ShuttingDown tells those who wait for news that none will come.
func (a *Appliance) ShuttingDown() bool { return a.life.Draining() }
