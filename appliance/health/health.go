// Package health checks each part of the appliance.
package health

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/internal/pool"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/runner"
	"github.com/reprobox/reprobox/cardstore"
)

// Config is the part of the appliance's settings that a [Doctor] goes by.
type Config struct {
	Version    string
	Workers    int
	AllowHosts []string
}

// Doctor probes the browser, the store and the queue.
type Doctor struct {
	config Config
	life   *life.Life
	engine *stage.Engine
	store  *cardstore.Store
	runner *runner.Runner
	log    zerolog.Logger

	health browserHealth
}

func New(config Config, life *life.Life, engine *stage.Engine, store *cardstore.Store, runner *runner.Runner, log zerolog.Logger) *Doctor {
	return &Doctor{config: config, life: life, engine: engine, store: store, runner: runner, log: log}
}

// browserHealth remembers a good probe for a while, because anyone may ask for
// readiness and a probe starts a browser.
type browserHealth struct {
	mu     sync.Mutex
	until  time.Time
	health stage.Health
	err    error
}

func (d *Doctor) probeBrowser() (stage.Health, error) {
	const good, bad, patience = 30 * time.Second, 2 * time.Second, time.Minute
	h := &d.health
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Now().After(h.until) {
		ctx, cancel := context.WithTimeout(d.life.Context(), patience)
		defer cancel()
		h.health, h.err = d.engine.Probe(ctx)
		if h.until = time.Now().Add(good); h.err != nil {
			h.until = time.Now().Add(bad)
		}
	}
	return h.health, h.err
}

// Ready returns nil when the store, the queue and the browser work. Its error
// is shown without a token, so it names the part and leaves the cause to the log.
func (d *Doctor) Ready(ctx context.Context) error {
	if err := d.life.Accepting(); err != nil {
		return err
	}
	for _, probe := range d.Diagnose(ctx).Probes {
		if probe.Status == model.ProbeFail {
			d.log.Warn().Str("part", probe.Name).Str("cause", probe.Detail).Msg("not ready")
			return fault.New(fault.Unavailable, model.CodeNotReady, "the %s does not work; `reprobox doctor` says why", probe.Name)
		}
	}
	return nil
}

// Diagnose checks each part, and names the fix for what is wrong.
func (d *Doctor) Diagnose(ctx context.Context) model.Diagnosis {
	probes := d.browserProbes()
	probes = append(probes, probeOf("store", d.store.Location(), d.store.Ping(ctx),
		"check the s3 settings, or that the data folder can be written and has room"))
	probes = append(probes, probeOf("queue", fmt.Sprintf("%d runs at a time", d.config.Workers), d.runner.Ping(ctx),
		"check nats_url, or that the data folder can be written and has room"))
	hosts := model.Probe{Name: "hosts", Status: model.ProbeOK,
		Detail: "captures may open the caller's loopback and a scenario's own host; list more in allow_hosts"}
	if len(d.config.AllowHosts) > 0 {
		hosts.Detail = "captures may open the caller's loopback, a scenario's own host, and " + strings.Join(d.config.AllowHosts, ", ")
	}
	return model.Diagnosis{Version: d.config.Version, Probes: append(probes, hosts)}
}

func probeOf(name, detail string, err error, fix string) model.Probe {
	if err != nil {
		return model.Probe{Name: name, Status: model.ProbeFail, Detail: err.Error(), Fix: fix}
	}
	return model.Probe{Name: name, Status: model.ProbeOK, Detail: detail}
}

var fontPackages = map[string]string{"latin": "fonts-liberation", "emoji": "fonts-noto-color-emoji", "cjk": "fonts-noto-cjk"}

func (d *Doctor) browserProbes() []model.Probe {
	health, err := d.probeBrowser()
	if refusal, is := errors.AsType[*stage.Error](err); is && refusal.Code == stage.CodeNoSandbox {
		return []model.Probe{probeOf("sandbox", "", err, "")}
	}
	fix := "install Chromium's headless shell (on Debian: apt-get install chromium-headless-shell), name it with REPROBOX_CHROMIUM, or use the container with --server"
	if runtime.GOOS != "linux" {
		fix = "use the container; docs/container.md has the steps"
	}
	browser := probeOf("browser", fmt.Sprintf("Chromium %s at %s, renderer %s", health.Renderer.Chromium, health.Path, health.Renderer.Fingerprint), err, fix)
	if err != nil {
		return []model.Probe{browser}
	}
	fonts := model.Probe{Name: "fonts", Status: model.ProbeOK, Detail: "Latin, emoji and CJK"}
	if missing := health.MissingFonts; len(missing) > 0 {
		fonts.Status, fonts.Detail = model.ProbeWarn, "there is no font for "+strings.Join(missing, ", ")+", so such text is drawn as boxes"
		fonts.Fix = "apt-get install " + strings.Join(lists.Map(missing, func(script string) string { return fontPackages[script] }), " ")
	}
	sandbox := model.Probe{Name: "sandbox", Status: model.ProbeOK, Detail: "Chromium's sandbox is on"}
	if !health.Sandboxed {
		sandbox.Status, sandbox.Detail = model.ProbeWarn, "Chromium's sandbox is off, so replay only cards that you trust"
		sandbox.Fix = "set REPROBOX_SANDBOX=auto"
	}
	if cause := health.SandboxFailure; cause != nil {
		sandbox.Detail = fmt.Sprintf("Chromium's sandbox does not start (%v), so `serve` and cards that were not captured here are refused", cause)
		sandbox.Fix = pool.SandboxFix
	}
	return []model.Probe{browser, fonts, sandbox}
}
