package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api"
	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/config"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// connect returns a client of the configured server, or else of an appliance
// that runs in this process until the command ends.
func (c *cli) connect(ctx context.Context) (*client.Client, error) {
	if c.config.Server != "" {
		return client.New(c.config.Server, client.WithToken(c.config.Token), client.WithAppServer(c.server.AppServer))
	}
	log := c.logger(zerolog.Disabled)
	a, err := appliance.Open(ctx, c.applianceConfig(log))
	if err != nil && runtime.GOOS != "linux" {
		return nil, fmt.Errorf("%w\nOn this system captures and replays need the container anyway: set REPROBOX_URL and REPROBOX_TOKEN as docs/container.md says", err)
	} else if err != nil {
		return nil, err
	}
	c.atExit(a.Close)
	token := rand.Text()
	c.inProcess = api.New(a, api.Config{Token: token, Log: log})
	httpClient, stop := api.InProcess(c.inProcess)
	c.atExit(stop)
	return client.New("http://in-process.invalid", client.WithToken(token), client.WithHTTPClient(httpClient), client.WithAppServer(c.server.AppServer))
}

func (c *cli) applianceConfig(log zerolog.Logger) appliance.Config {
	s := c.config
	return appliance.Config{
		Home: s.Home, NATSURL: s.NATSURL, SecretKey: s.SecretKey,
		S3: cardstore.S3{Endpoint: s.S3.Endpoint, Bucket: s.S3.Bucket, Region: s.S3.Region, AccessKey: s.S3.AccessKey, SecretKey: s.S3.SecretKey},

		Chromium: s.Chromium, WarmBrowser: c.needsBrowser, Sandbox: s.Sandbox, Workers: s.Workers, MaxStages: s.MaxStages,
		RunTimeout: config.Duration(s.RunTimeout), StageIdle: config.Duration(s.StageIdle),
		NATSReplicas: s.NATSReplicas, QueueLength: s.QueueLength, MaxAttempts: s.MaxAttempts, RunMemoryMB: s.RunMemoryMB,
		JobsPerBrowser: s.JobsPerBrowser, KeepRuns: s.KeepRuns, RunRetention: config.Duration(s.RunRetention),
		AllowHosts: s.AllowHosts, Redact: s.Redact, Version: version(), Log: log,
	}
}

// logger writes JSON to stderr, or plain lines to a terminal. level applies unless another is asked for.
func (c *cli) logger(level zerolog.Level) zerolog.Logger {
	level, _ = zerolog.ParseLevel(cmp.Or(c.config.LogLevel, level.String())) // The config has checked it.
	if c.flags.verbose {
		level = zerolog.DebugLevel
	}
	out := c.stderr
	if term.IsTerminal(out) {
		out = zerolog.ConsoleWriter{Out: out, TimeFormat: time.TimeOnly}
	}
	return zerolog.New(out).Level(level).With().Timestamp().Logger()
}

// withAPI is the body of a command that needs nothing before it connects.
func (c *cli) withAPI(body func(ctx context.Context, api *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		connected, err := c.connect(cmd.Context())
		if err != nil {
			return err
		}
		return body(cmd.Context(), connected, args)
	}
}

// withCard is the body of a command whose first argument is a CARD.
func (c *cli) withCard(body func(ctx context.Context, api *client.Client, id string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		connected, id, err := c.connectTo(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return body(cmd.Context(), connected, id)
	}
}

// connectTo connects, and returns the id of the card that a CARD argument names.
func (c *cli) connectTo(ctx context.Context, ref string) (*client.Client, string, error) {
	api, err := c.connect(ctx)
	if err != nil {
		return nil, "", err
	}
	id, err := c.resolveCard(ctx, api, ref)
	return api, id, err
}

func (c *cli) resolveCard(ctx context.Context, api *client.Client, ref string) (string, error) {
	if _, err := os.Lstat(c.path(ref)); err == nil || !client.IsLink(ref) && strings.ContainsAny(ref, `./\`) {
		ref = c.path(ref)
	}
	defer c.progress("Reading the card").Stop()
	return api.ResolveCard(ctx, ref)
}
