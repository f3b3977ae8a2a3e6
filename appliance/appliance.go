// Package appliance is the service: cards, captures, stages and runs, a file
// for each feature. It knows no HTTP route and no MCP. It is not for use outside
// reprobox: outside programs use api/client.
package appliance

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/internal/queue"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/internal/vault"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

// Config sets up an [Appliance]. A zero field takes its default.
type Config struct {
	// Home is the data folder.
	Home string
	S3   cardstore.S3
	// Serving is set for the one long-lived appliance of a data folder. It owns
	// the durable queue, or joins NATSURL. Any other has a private queue.
	Serving bool
	NATSURL string
	// NATSReplicas is how many servers of a cluster keep each queued run.
	NATSReplicas int
	// Role is a fleet node's part of the work; empty is all of it.
	Role Role
	// Address is the host and port of the API, which no page may reach.
	Address string

	Chromium string
	// WarmBrowser starts a browser at once, while the rest starts and the card is read.
	WarmBrowser bool
	// Sandbox is auto, require or off.
	Sandbox string
	// Workers is how many runs go on at once; the default is one for each core.
	Workers int
	// RunTimeout bounds one run, one capture, and one call to a stage.
	RunTimeout time.Duration
	// StageIdle is how long an unused stage stays open.
	StageIdle time.Duration
	MaxStages int
	// QueueLength bounds the runs that wait or are under way.
	QueueLength int
	// MaxAttempts is how many processes may die on a run before it is set aside.
	MaxAttempts int
	// RunMemoryMB bounds the browser of one run or stage, and JobsPerBrowser how many it serves.
	RunMemoryMB, JobsPerBrowser int
	// KeepRuns is how many runs of each lineage a collection keeps. With a
	// RunRetention it also keeps younger ones, and a server collects by itself.
	KeepRuns     int
	RunRetention time.Duration

	// AllowHosts are hosts that a capture's pages may open, besides the caller's loopback.
	AllowHosts []string
	Redact     model.RedactRules
	// SecretKey encrypts credentials and profiles. Without one, a key is kept in Home.
	SecretKey string

	Version string
	Log     zerolog.Logger
}

func (c Config) withDefaults() Config {
	c.Workers = cmp.Or(c.Workers, runtime.GOMAXPROCS(0))
	c.RunTimeout = cmp.Or(c.RunTimeout, 5*time.Minute)
	c.StageIdle = cmp.Or(c.StageIdle, 15*time.Minute)
	c.MaxStages = cmp.Or(c.MaxStages, 16)
	c.RunMemoryMB = cmp.Or(c.RunMemoryMB, 3072)
	c.KeepRuns = cmp.Or(c.KeepRuns, 20)
	if c.inFleet() {
		c.MaxAttempts = cmp.Or(c.MaxAttempts, 5) // Each costs a worker.
	}
	c.MaxAttempts = cmp.Or(c.MaxAttempts, 10)
	return c
}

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

// AdminToken returns the token that is kept in a data folder, and makes one if there is none.
func AdminToken(home string) (token, path string, made bool, err error) {
	path = filepath.Join(home, "token")
	token, made, err = vault.KeepSecret(path)
	return token, path, made, err
}

var idForm = regexp.MustCompile(`^[a-z2-7]{16}$`)

// newID names a run, a stage or a verification with 80 random bits.
func newID() string { return strings.ToLower(rand.Text()[:16]) }
