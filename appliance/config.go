package appliance

import (
	"cmp"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/internal/guard"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/queue"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/reach"
	"github.com/reprobox/reprobox/appliance/runner"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/evidence"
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
	// Sandbox is auto, require or off. Empty is auto that trusts every card, for tests.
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

// CheckRedactRules returns an error unless rules can stand in a [Config].
func CheckRedactRules(rules model.RedactRules) error { return redact.CheckRules(rules) }

// CheckHost returns an error unless entry can stand in a list of allowed hosts.
func CheckHost(entry string) error {
	_, err := guard.New(guard.Config{Allowed: []string{entry}})
	return err
}

// Role is a node's part of a fleet's work.
type Role string

// The roles of a node. One with neither does both.
const (
	// RoleAPI answers requests, and holds the stages that they open.
	RoleAPI Role = "api"
	// RoleWorker takes runs from the queue.
	RoleWorker Role = "worker"
)

// CheckPattern returns an error unless text is a pattern for requests.
func CheckPattern(text string) error {
	_, err := match.ParsePattern(text)
	return err
}

// CheckMatchRules returns an error unless a run can follow the rules.
func CheckMatchRules(rules evidence.MatchRules) error {
	_, err := match.ParseRules(rules)
	return err
}

func (c Config) inFleet() bool { return c.Serving && c.NATSURL != "" }

func (c Config) runner() runner.Config {
	config := runner.Config{Serving: c.Serving, Queue: queue.Config{MaxLength: c.QueueLength}, MaxAttempts: c.MaxAttempts}
	if c.inFleet() {
		config.Queue.URL, config.Queue.Replicas = c.NATSURL, c.NATSReplicas
	} else if c.Serving {
		config.Queue.Dir = filepath.Join(c.Home, "queue")
	}
	if c.Role != RoleAPI {
		config.Workers = c.Workers
	}
	return config
}

func (c Config) network() reach.Config {
	return reach.Config{AllowHosts: c.AllowHosts, Own: append(strings.Split(c.NATSURL, ","), c.Address, c.S3.Endpoint)}
}
