package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance/desktop"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// headedFlags are the flags of open that put the page in a window.
type headedFlags struct {
	on     bool
	chrome string
}

func (h *headedFlags) addFlags(c *cli, cmd *cobra.Command) {
	cmd.Flags().BoolVar(&h.on, "headed", false, "show the page in a local Chrome with DevTools, in real time")
	cmd.Flags().StringVar(&h.chrome, "chrome", "", "with --headed, the browser's `program` (REPROBOX_CHROME)")
	cmd.MarkFlagsMutuallyExclusive("headed", "json")
	cmd.MarkFlagsMutuallyExclusive("headed", "out")
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		if !h.on {
			return nil
		}
		if h.chrome == "" {
			h.chrome = os.Getenv("REPROBOX_CHROME")
		}
		c.needsBrowser = false
		if h.chrome, err = desktop.FindChrome(c.program(h.chrome)); err != nil {
			return badInput("%w", err)
		}
		return nil
	}
}

func openHeaded(ctx context.Context, c *cli, api *client.Client, req client.StageRequest, chrome string) error {
	inspection, err := api.InspectCard(ctx, req.Card)
	if err != nil {
		return err
	}
	desktop := desktop.Window{Step: -1, State: req.Options.State, Chrome: chrome, Sandbox: c.config.Sandbox}
	if req.Step != nil {
		if desktop.Step = *req.Step; desktop.State || desktop.Step < 0 || desktop.Step > len(inspection.Journey) {
			return badInput("--step %d cannot be reached; give 0 to %d, and leave out --state", desktop.Step, len(inspection.Journey))
		}
	}
	if desktop.CardFile, err = localCopy(ctx, c, api, req.Card); err != nil {
		return err
	}
	proxy, err := api.OpenProxy(ctx, client.ProxyRequest{Card: req.Card, Options: req.Options})
	if err != nil {
		return err
	}
	defer proxy.Close()
	desktop.Proxy, desktop.TrustedKey = proxy.Address(), proxy.TrustedKey
	code := exitPassed
	desktop.Ready = func(done int, obstacle string, warnings []string) {
		place := fmt.Sprintf("after step %d of %d", done, len(inspection.Journey))
		if desktop.State {
			place = "in its saved state"
		}
		c.out.Line("%s is open %s. Close the window or press Ctrl-C to end.", inspection.Name, place)
		printFindings(c.out, client.Run{Warnings: warnings})
		if obstacle != "" {
			c.out.Line("  %s  %s", term.Bad("stopped"), obstacle)
			code = exitStopped
		}
	}
	if err := desktop.Show(ctx); err != nil {
		return err
	}
	traffic, err := proxy.Traffic(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	if printTraffic(c.log, traffic); traffic.Error != "" {
		return exitBroke
	}
	return code
}

// localCopy downloads a card to a file that lasts until the command ends.
func localCopy(ctx context.Context, c *cli, api *client.Client, id string) (string, error) {
	dir, err := c.tempDir()
	if err != nil {
		return "", err
	}
	file, err := api.CardFile(ctx, id)
	if err != nil {
		return "", err
	}
	defer file.Close()
	path := filepath.Join(dir, "open.card")
	return path, saveFile(path, file)
}
