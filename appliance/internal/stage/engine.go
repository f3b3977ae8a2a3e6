package stage

import (
	"context"
	"net"

	"github.com/reprobox/reprobox/appliance/internal/pool"
	"github.com/reprobox/reprobox/appliance/internal/stage/warmup"
)

// Config sets up an [Engine], and Health is what its probe found.
type (
	Config = pool.Config
	Health = pool.Health
)

// Dialer opens connections to real servers.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// Engine opens stages, each in a browser from its pool.
type Engine struct{ browsers *pool.Pool }

// NewEngine returns an engine that has started no browser yet.
func NewEngine(config Config) *Engine {
	config.WarmUp = warmup.Run
	return &Engine{pool.New(config)}
}

// Warm starts a browser in the background, for a stage that is about to be needed.
func (e *Engine) Warm() { e.browsers.Warm() }

// Close ends every browser.
func (e *Engine) Close() { e.browsers.Close() }

// Probe checks that a browser starts and answers.
func (e *Engine) Probe(ctx context.Context) (Health, error) {
	health, err := e.browsers.Probe(ctx)
	return health, explain(withSandboxCode(err))
}
