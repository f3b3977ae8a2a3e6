package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func execCommand(c *cli) *cobra.Command {
	var options optionFlags
	cmd := &cobra.Command{
		Use:   "exec CARD -- COMMAND...",
		Short: "Run your own browser tests with a card as their backend",
		Long: `Run a command, such as your Playwright tests, beside a proxy that answers every request from
a card. Point the browser at the proxy with these environment variables:

  REPROBOX_PLAYWRIGHT     JSON options for a Playwright context: proxy, storage and viewport
  REPROBOX_PROXY          the proxy's URL; send localhost through it too
  REPROBOX_PROXY_KEY      the value for Chromium's --ignore-certificate-errors-spki-list
  REPROBOX_STORAGE_STATE  the card's cookies and storage, as a Playwright storage-state file
  REPROBOX_PAGE           the URL to open
  REPROBOX_TIME           the date and time of the capture

Exits with the command's code. If that is 0, it still exits 4 when the app or a route's
server failed, 3 when a --route matched no request, and 1 when --strict is not met.`,
		Example: `  reprobox exec checkout.card --app dist -- npx playwright test`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 1 || len(args) < 2 {
				return errors.New("name one card, then -- and the command; write: reprobox exec CARD -- COMMAND")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return execWithProxy(cmd.Context(), c, args[0], args[1:], &options)
		},
	}
	options.addFlags(cmd)
	cmd.Flags().BoolVar(&options.State, "state", false, "start with the cookies, storage and answers that the capture ended with")
	cmd.Flags().BoolVar(&options.Strict, "strict", false, "fail when the card cannot answer a request, or when no request reaches the proxy")
	return cmd
}

func execWithProxy(ctx context.Context, c *cli, ref string, command []string, flags *optionFlags) error {
	options, err := flags.resolve(c)
	if err != nil {
		return err
	}
	program, err := exec.LookPath(c.program(command[0]))
	if err != nil {
		return badInput("the command cannot be run: %w", err)
	}
	c.needsBrowser = false
	api, id, err := c.connectTo(ctx, ref)
	if err != nil {
		return err
	}
	proxy, err := api.OpenProxy(ctx, client.ProxyRequest{Card: id, Options: options})
	if err != nil {
		return err
	}
	defer proxy.Close()
	for _, warning := range proxy.Warnings {
		c.log.Line("%s  %s", term.Warn("warning"), warning)
	}
	settings, err := proxySettings(c, proxy)
	if err != nil {
		return err
	}
	code, err := runChild(ctx, c, program, command[1:], settings)
	if err != nil {
		return err
	}
	traffic, err := proxy.Traffic(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	printTraffic(c.log, traffic)
	switch {
	case code != exitPassed:
		return code
	case traffic.Error != "":
		return exitBroke
	case len(traffic.UnusedRoutes) > 0:
		return exitBadInput
	case options.Strict && (traffic.Missed > 0 || traffic.Requests == 0):
		return exitFailed
	}
	return nil
}

// proxySettings writes the storage state, and returns the command's variables.
func proxySettings(c *cli, proxy *client.Proxy) ([]string, error) {
	dir, err := c.tempDir()
	if err != nil {
		return nil, err
	}
	state, server, env := filepath.Join(dir, "storage-state.json"), "http://"+proxy.Address(), proxy.Environment
	if err := saveFile(state, bytes.NewReader(proxy.StorageState)); err != nil {
		return nil, err
	}
	options := map[string]any{
		"proxy": map[string]string{"server": server, "bypass": "<-loopback>"}, "ignoreHTTPSErrors": true,
		"storageState": state, "baseURL": proxy.URL,
		"viewport": env.Viewport, "locale": env.Locale, "timezoneId": env.TimeZone, "colorScheme": env.ColorScheme,
	}
	if env.UserAgent != "" {
		options["userAgent"] = env.UserAgent
	}
	playwright, err := json.Marshal(options)
	return []string{
		"REPROBOX_PLAYWRIGHT=" + string(playwright), "REPROBOX_PROXY=" + server, "REPROBOX_PROXY_KEY=" + proxy.TrustedKey,
		"REPROBOX_STORAGE_STATE=" + state, "REPROBOX_PAGE=" + proxy.URL, "REPROBOX_TIME=" + proxy.Time.UTC().Format(time.RFC3339Nano),
	}, err
}

// runChild returns the code that a shell would give for the command.
func runChild(ctx context.Context, c *cli, program string, args, settings []string) (exitCode, error) {
	const grace, signalled = 10 * time.Second, 128
	child := exec.CommandContext(ctx, program, args...)
	child.Dir, child.Stdin, child.Stdout, child.Stderr = c.workDir, c.stdin, c.stdout, c.stderr
	child.Env = append(child.Environ(), settings...)
	child.Cancel, child.WaitDelay = func() error { return child.Process.Signal(os.Interrupt) }, grace
	if err := child.Run(); child.ProcessState == nil {
		return 0, badInput("the command cannot be run: %w", err)
	}
	if status, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitCode(signalled + int(status.Signal())), nil
	}
	if child.ProcessState.Success() {
		return exitPassed, ctx.Err()
	}
	return exitCode(child.ProcessState.ExitCode()), nil
}

func printTraffic(p *term.Printer, t client.ProxyTraffic) {
	p.Line("reprobox: %s through the proxy, %v missed", term.Count(t.Requests, "request"), t.Missed)
	for _, miss := range t.Misses {
		p.Line("  %s     %s %s: %s", term.Warn("miss"), miss.Method, term.Cut(miss.URL, maxText), term.Cut(miss.Reason, maxText))
	}
	if t.Missed > len(t.Misses) {
		p.Line("           %s", term.Dim("equal misses are listed once; a browser may try a failed request again by itself"))
	}
	printFindings(p, client.Run{Overlays: t.Overlays})
	if t.Requests == 0 && t.Error == "" {
		p.Line("  %s  nothing used the card; give the browser the proxy in REPROBOX_PROXY, for loopback addresses too", term.Warn("warning"))
	}
	for _, pattern := range t.UnusedRoutes {
		p.Line("  %s    the route %s matched no request; compare it with `reprobox inspect CARD --exchanges`", term.Bad("error"), quote(pattern))
	}
	if t.Error != "" {
		p.Line("  %s    %s", term.Bad("error"), t.Error)
	}
}
