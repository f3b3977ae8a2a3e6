package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api"
	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/access"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/config"
)

// drainTime is shorter than the 30 s after which Kubernetes kills a process.
const drainTime = 25 * time.Second

const defaultRequestRate = 500

func serveCommand(c *cli) *cobra.Command {
	var listen, role string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server: web pages, share links, REST API and MCP",
		Long: `Run the server, with its web pages, share links, REST API and MCP endpoint. It prints a
link that signs your browser in, and the variables that point other commands at it.

REPROBOX_TOKEN is its admin token. Without one, serve makes a token and keeps it in the
data folder. On SIGTERM it gives the runs under way 25 seconds to finish.

With --role it is one node of several that share a NATS JetStream queue and an S3 bucket.
An api node answers requests and holds live pages; a worker replays cards.`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			c.config.Role = cmp.Or(role, c.config.Role)
			return serve(cmd.Context(), c, cmp.Or(listen, c.config.Listen), nil)
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "", "the `address` to listen on (REPROBOX_LISTEN); default: 127.0.0.1:8420")
	cmd.Flags().StringVar(&role, "role", "", "this node's `role` in a fleet (REPROBOX_ROLE): api or worker; default: both")
	return cmd
}

// serve runs until ctx ends. first, unless it is nil, gets a client as soon as the server answers.
func serve(ctx context.Context, c *cli, address string, first func(*client.Client) error) error {
	if err := config.CheckListen(address); err != nil {
		return badInput("--listen: %w", err)
	}
	if err := checkFleet(c.config); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return badInput("%w; stop what uses that address, or choose another with --listen", err)
	}
	defer listener.Close()
	log := c.logger(zerolog.InfoLevel)
	settings := c.applianceConfig(log)
	settings.Serving, settings.Role, settings.Address = true, appliance.Role(c.config.Role), listener.Addr().String()
	// The demo shows a card that it has just made.
	if settings.Sandbox == "auto" && first == nil {
		settings.Sandbox = "require"
	}
	a, err := appliance.Open(ctx, settings)
	if err != nil {
		return err
	}
	defer a.Close()
	if err := checkAtStart(ctx, c, a, log); err != nil {
		return err
	}
	front, err := frontOf(c, a, localURL(listener.Addr().String()), log)
	if err != nil {
		return err
	}
	defer front.close()
	server := api.HTTPServer(front)
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	log.Info().Str("address", listener.Addr().String()).Str("home", settings.Home).Str("role", c.config.Role).Str("version", version()).Msg("serving")
	if first != nil {
		own, err := client.New(localURL(listener.Addr().String()), client.WithToken(front.token))
		if err == nil {
			err = first(own)
		}
		if err != nil {
			return err
		}
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	// The listener stays open meanwhile, so that callers can fetch the results.
	log.Info().Msg("draining")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if err := a.Drain(ctx); err != nil {
		log.Warn().Msg("some runs did not end in time; they start again on another worker, or with the next serve")
	}
	front.endSessions(ctx)
	if err := server.Shutdown(ctx); err != nil {
		log.Warn().Msg("some requests did not end in time")
	}
	return nil
}

// front is what a server answers requests with.
type front struct {
	http.Handler
	token       string
	endSessions func(context.Context)
	close       func()
}

func frontOf(c *cli, a *appliance.Appliance, url string, log zerolog.Logger) (f front, err error) {
	settings := api.Config{Token: c.config.Token, PublicURL: c.config.PublicURL, RequestRate: cmp.Or(c.config.RequestRate, defaultRequestRate), Log: log}
	if appliance.Role(c.config.Role) == appliance.RoleWorker {
		return front{Handler: api.ForWorker(a, settings), endSessions: func(context.Context) {}, close: func() {}}, nil
	}
	if settings.Token, err = adminToken(c, url); err != nil {
		return f, err
	}
	server := api.New(a, settings)
	// A fleet's logs are collected, and have more readers than its admin token.
	if link, err := server.SignInLink(settings.Token); err == nil && c.config.Role == "" {
		c.log.Line("To sign a browser in, open this within an hour. It works once; `reprobox signin` makes another.\n  %s", link)
	}
	f = front{Handler: server, token: settings.Token, endSessions: mountMCP(c, server, log)}
	f.close, err = server.ServePeers()
	return f, err
}

// checkAtStart logs what doctor would warn of. It refuses to serve only without the sandbox.
func checkAtStart(ctx context.Context, c *cli, a *appliance.Appliance, log zerolog.Logger) error {
	for _, probe := range a.Health.Diagnose(ctx).Probes {
		switch {
		case probe.Status == client.ProbeOK:
		case probe.Name == "sandbox" && probe.Status == client.ProbeFail:
			return errors.New(probe.Detail)
		case probe.Name == "browser" && c.config.Sandbox == "require":
			return fmt.Errorf("the sandbox is required, and the browser does not start: %s", probe.Detail)
		default:
			log.Warn().Str("part", probe.Name).Str("fix", probe.Fix).Msg(probe.Detail)
		}
	}
	return nil
}

// adminToken prints a token only when it has just made it.
func adminToken(c *cli, url string) (string, error) {
	if c.config.Token != "" {
		return c.config.Token, nil
	}
	token, path, made, err := access.AdminToken(c.config.Home)
	switch {
	case err != nil:
		return "", fmt.Errorf("keeping the admin token: %w", err)
	case made:
		c.log.Line("A new admin token is kept in %s. To use this appliance:\n  export REPROBOX_URL=%s REPROBOX_TOKEN=%s", path, url, token)
	default:
		c.log.Line("The admin token is in %s. To use this appliance:\n  export REPROBOX_URL=%s REPROBOX_TOKEN=$(cat %s)", path, url, path)
	}
	return token, nil
}
