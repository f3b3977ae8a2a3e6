// Package runner takes a run from its request to its stored result: it plans it, queues it,
// has it played, and ends it.
package runner

import (
	"context"
	"errors"
	"sync"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/baselines"
	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/fleet"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/internal/play"
	"github.com/reprobox/reprobox/appliance/internal/queue"
	"github.com/reprobox/reprobox/appliance/internal/records"
	"github.com/reprobox/reprobox/appliance/internal/vault"
	"github.com/reprobox/reprobox/appliance/metrics"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/cardstore"
)

// Config is the part of the appliance's settings that a [Runner] goes by.
type Config struct {
	// Serving is set when the queue outlives this process.
	Serving bool
	Queue   queue.Config
	// Workers is how many runs go on at once here. With none, other nodes do the work.
	Workers int
	// MaxAttempts is how many processes may die on a run before it is set aside.
	MaxAttempts int
}

// Runner queues runs and works on them.
type Runner struct {
	config    Config
	life      *life.Life
	store     *cardstore.Store
	vault     *vault.Vault
	fleet     *fleet.Fleet
	cards     *cards.Library
	runs      *runs.Archive
	baselines *baselines.Keeper
	planner   *plan.Planner
	player    *play.Player
	metrics   *metrics.Metrics
	log       zerolog.Logger

	// queue starts with its workers when it is first needed, so that a command
	// that runs nothing does not wait for it.
	queueMu sync.Mutex
	queue   *queue.Queue

	running ids.Table[context.CancelCauseFunc]
	// quarantine is held for reading by each run, and for writing by one that must run alone.
	quarantine sync.RWMutex
}

func New(
	config Config, life *life.Life, store *cardstore.Store, vault *vault.Vault, fleet *fleet.Fleet,
	cards *cards.Library, runs *runs.Archive, baselines *baselines.Keeper, planner *plan.Planner,
	player *play.Player, metrics *metrics.Metrics, log zerolog.Logger,
) *Runner {
	return &Runner{
		config: config, life: life, store: store, vault: vault, fleet: fleet, cards: cards, runs: runs,
		baselines: baselines, planner: planner, player: player, metrics: metrics,
		log: log,
	}
}

// UnderWay counts the runs that this node is working on.
func (r *Runner) UnderWay() int { return len(r.running.All()) }

// Drain waits until ctx ends for the runs under way.
func (r *Runner) Drain(ctx context.Context) error {
	defer r.runs.StopWaiting()
	if q := r.opened(); q != nil {
		return q.Drain(ctx)
	}
	return nil
}

// Close releases the queue.
func (r *Runner) Close() {
	r.runs.StopWaiting()
	if q := r.opened(); q != nil {
		q.Close()
	}
}

// ForgetRuns removes what is kept for work on runs that are gone.
func (r *Runner) ForgetRuns(ctx context.Context, gone map[string]bool) error {
	return errors.Join(records.DeleteOfRuns(ctx, r.jobs(), gone), records.DeleteOfRuns(ctx, r.deaths(), gone))
}
