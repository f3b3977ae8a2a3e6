// Package appliance is the service: cards, captures, stages and runs, a file
// for each feature. It knows no HTTP route and no MCP. It is not for use outside
// reprobox: outside programs use api/client.
package appliance

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/internal/queue"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/internal/vault"
	"github.com/reprobox/reprobox/cardstore"
)

// Appliance is one running service. Its methods are safe for concurrent use.
// [Explain] gives each of their errors a class, a code and a message.
type Appliance struct {
	config Config
	log    zerolog.Logger
	store  *cardstore.Store
	engine *stage.Engine
	vault  *vault.Vault

	// queue starts with its workers when it is first needed, so that a command
	// that runs nothing does not wait for it.
	queueMu sync.Mutex
	queue   *queue.Queue

	// fleet is nil unless the queue is shared. It is set before any run starts.
	fleet *fleet

	tunnels registry[Tunnel]
	proxies registry[*sealedProxy]
	stages  registry[*liveStage]
	passes  registry[*pass]
	// browsers counts the open stages and unattended captures.
	browsers atomic.Int64
	running  registry[context.CancelCauseFunc]
	endings  endings
	lab      lab
	health   browserHealth
	metrics  *metrics
	// quarantine is held for reading by each run, and for writing by one that must run alone.
	quarantine sync.RWMutex

	// life ends when the appliance closes; background holds what must end before that returns.
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup
	draining   atomic.Bool
}

// Open starts an appliance.
func Open(ctx context.Context, config Config) (*Appliance, error) {
	if config.Home == "" {
		return nil, errors.New("there is no data folder; set REPROBOX_HOME")
	}
	if err := os.MkdirAll(config.Home, 0o700); err != nil {
		return nil, fmt.Errorf("the data folder cannot be made: %w; set REPROBOX_HOME to a folder that can be written", err)
	}
	a := &Appliance{config: config.withDefaults(), log: config.Log}
	a.metrics = newMetrics(a)
	a.engine = stage.NewEngine(stage.Config{
		Chromium: config.Chromium, Sandbox: config.Sandbox, Spare: a.config.Workers, Log: config.Log,
		JobsPerBrowser: config.JobsPerBrowser, MemoryLimitMB: a.config.RunMemoryMB, Restarted: a.metrics.browserRestarted,
	})
	if config.WarmBrowser {
		a.engine.Warm()
	}
	var err error
	if a.store, err = cardstore.Open(ctx, cardstore.Config{Dir: config.Home, S3: config.S3}); err != nil {
		a.engine.Close()
		return nil, err
	}
	a.life, a.end = context.WithCancel(context.WithoutCancel(ctx))
	a.vault = vault.New(config.SecretKey, filepath.Join(config.Home, "secret.key"))
	if config.Serving {
		if _, err := a.runQueue(); err != nil {
			a.Close()
			return nil, err
		}
		a.startChores()
	}
	return a, nil
}

// Drain refuses new work, and waits until ctx ends for the runs under way.
// Runs that are still queued wait for the next start.
func (a *Appliance) Drain(ctx context.Context) error {
	a.draining.Store(true)
	a.queueMu.Lock()
	q := a.queue
	a.queueMu.Unlock()
	var err error
	if q != nil {
		err = q.Drain(ctx)
	}
	a.endings.release()
	return err
}

// Close ends all work at once, and releases the browsers, the queue and the store.
func (a *Appliance) Close() {
	a.draining.Store(true)
	a.closeStages()
	a.end()
	a.endings.release()
	a.queueMu.Lock()
	q := a.queue
	a.queueMu.Unlock()
	if q != nil {
		q.Close()
	}
	a.background.Wait()
	a.engine.Close()
	if err := a.store.Close(); err != nil {
		a.log.Warn().Err(err).Msg("closing the store")
	}
}

// accepting is asked before new work is taken on.
func (a *Appliance) accepting() error {
	if a.draining.Load() {
		return errShuttingDown
	}
	return nil
}

var idForm = regexp.MustCompile(`^[a-z2-7]{16}$`)

// newID names a run, a stage or a verification with 80 random bits.
func newID() string { return strings.ToLower(rand.Text()[:16]) }

// Address is the host and port that the appliance listens on, if it does.
func (a *Appliance) Address() string { return a.config.Address }

// ShuttingDown tells those who wait for news that none will come.
func (a *Appliance) ShuttingDown() bool { return a.draining.Load() }
