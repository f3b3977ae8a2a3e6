// Package housekeeping deletes cards and runs with all that belongs to them, and collects
// what nothing needs.
package housekeeping

import (
	"context"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/annotations"
	"github.com/reprobox/reprobox/appliance/audit"
	"github.com/reprobox/reprobox/appliance/baselines"
	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/credentials"
	"github.com/reprobox/reprobox/appliance/drafts"
	"github.com/reprobox/reprobox/appliance/experiments"
	"github.com/reprobox/reprobox/appliance/findings"
	"github.com/reprobox/reprobox/appliance/illustrations"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/links"
	"github.com/reprobox/reprobox/appliance/runner"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/appliance/verdicts"
	"github.com/reprobox/reprobox/cardstore"
)

// Config is the part of the appliance's settings that a [Keeper] goes by.
type Config struct {
	// KeepRuns is how many runs of each lineage a collection keeps. With a
	// RunRetention it also keeps younger ones, and a server collects by itself.
	KeepRuns     int
	RunRetention time.Duration
}

// Keeper tidies a store.
type Keeper struct {
	config   Config
	life     *life.Life
	store    *cardstore.Store
	cards    *cards.Library
	runs     *runs.Archive
	audit    *audit.Log
	features Features
	log      zerolog.Logger
}

func New(
	config Config, life *life.Life, store *cardstore.Store, cards *cards.Library, runs *runs.Archive,
	audit *audit.Log, features Features, log zerolog.Logger,
) *Keeper {
	return &Keeper{config: config, life: life, store: store, cards: cards, runs: runs, audit: audit, features: features, log: log}
}

// Features are the parts of the appliance that keep something about a card or a run.
type Features struct {
	Annotations   *annotations.Board
	Baselines     *baselines.Keeper
	Credentials   *credentials.Keeper
	Drafts        *drafts.Folder
	Experiments   *experiments.Lab
	Findings      *findings.Register
	Illustrations *illustrations.Gallery
	Links         *links.Records
	Runner        *runner.Runner
	Verdicts      *verdicts.Verifier
}

// needed is the runs and blobs that records depend on. A feature that keeps a
// run's id or a blob's hash in a record adds itself here.
func (f Features) needed(ctx context.Context) (cardstore.Needed, error) {
	var all cardstore.Needed
	for _, add := range []func(context.Context, *cardstore.Needed) error{
		f.Baselines.Needed, f.Illustrations.Needed, f.Findings.Needed, f.Annotations.Needed, f.Verdicts.Needed, f.Experiments.Needed,
	} {
		if err := add(ctx, &all); err != nil {
			return all, err
		}
	}
	return all, nil
}

// forgetRuns removes the records about runs that are gone.
func (f Features) forgetRuns(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	gone := map[string]bool{}
	for _, id := range ids {
		gone[id] = true
	}
	return errors.Join(f.Verdicts.ForgetRuns(ctx, gone), f.Illustrations.ForgetRuns(ctx, gone), f.Findings.ForgetRuns(ctx, gone), f.Runner.ForgetRuns(ctx, gone))
}
