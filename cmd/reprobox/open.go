package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// opened is the JSON result of open.
type opened struct {
	Stage       client.Stage       `json:"stage"`
	Observation client.Observation `json:"observation"`
	Frame       string             `json:"frame"`
}

func openCommand(c *cli) *cobra.Command {
	var options optionFlags
	var headed headedFlags
	var page pageFlags
	var step int
	var out string
	cmd := &cobra.Command{
		Use:   "open CARD",
		Short: "Replay a card to its end or to a step, and show the page",
		Long: `Replay a card to its end or to a step, and show the page.

In a terminal, the page opens live in your browser, where you can click and type in it.
Elsewhere, or with --json or --out, open prints the page as text and saves a screenshot.
With --headed it opens in a Chrome window with DevTools. Exits 2 when a step cannot run.`,
		Example: `  reprobox open checkout.card
  reprobox open checkout.card --step 3 --out frames
  reprobox open checkout.card --headed --app http://localhost:5173`,
		Args: takes(1, 1),
	}
	cmd.RunE = c.withCard(func(ctx context.Context, api *client.Client, id string) (err error) {
		req := client.StageRequest{Card: id}
		if cmd.Flags().Changed("step") {
			req.Step = &step
		}
		if req.Options, err = options.resolve(c); err != nil {
			return err
		}
		if headed.on {
			return openHeaded(ctx, c, api, req, headed.chrome)
		}
		if err := prepareOutDir(c, &out); err != nil {
			return err
		}
		stage, err := openStage(ctx, c, api, req)
		if err != nil {
			return err
		}
		if page.wanted(c, cmd) {
			return page.show(ctx, c, api, stage)
		}
		return showStage(ctx, c, api, stage, out)
	})
	options.addFlags(cmd)
	cmd.Flags().IntVar(&step, "step", 0, "stop after step `N`; 0 only opens the page")
	cmd.Flags().BoolVar(&options.State, "state", false, "skip the steps, and open the page with the cookies and storage that the capture ended with")
	cmd.Flags().StringVar(&out, "out", "", "write the screenshot into this `folder`; default: a temporary one")
	c.addJSONFlag(cmd)
	headed.addFlags(c, cmd)
	page.addFlags(cmd)
	return cmd
}

// openStage opens a stage, with its tunnel, until the command ends.
func openStage(ctx context.Context, c *cli, api *client.Client, req client.StageRequest) (client.Stage, error) {
	tunnel, err := api.Lend(ctx, req.Options)
	if err != nil {
		return client.Stage{}, err
	}
	c.atExit(tunnel.Close)
	req.Tunnel = tunnel.ID()
	defer c.progress("Replaying").Stop()
	stage, err := api.OpenStage(ctx, req)
	if err == nil {
		c.atExit(func() { _ = api.CloseStage(context.WithoutCancel(ctx), stage.ID) }) // It expires otherwise.
	}
	return stage, err
}

func showStage(ctx context.Context, c *cli, api *client.Client, stage client.Stage, dir string) error {
	observation, err := api.Observe(ctx, stage.ID, client.OutlineOptions{})
	if err != nil {
		return err
	}
	frame, err := api.StageFrame(ctx, stage.ID, client.FrameOptions{})
	if err != nil {
		return err
	}
	run, err := api.StageEvidence(ctx, stage.ID)
	if err != nil {
		return err
	}
	if dir == "" {
		if dir, err = os.MkdirTemp("", "reprobox-"); err != nil {
			return err
		}
	}
	path := filepath.Join(dir, fmt.Sprintf("%s-step-%d.png", fileName(stage.Name), stage.Done))
	if err := saveFile(path, bytes.NewReader(frame)); err != nil {
		return err
	}
	err = c.print(opened{stage, observation, path}, func() {
		c.out.Line("%s after step %v of %v  %s", stage.Name, stage.Done, stage.Total, term.Dim(observation.URL))
		c.out.Block("  ", run.Outline)
		printFindings(c.out, run)
		c.out.Line("  frame    %s", c.shortPath(path))
	})
	if err == nil && stage.State != client.StageReady {
		return exitStopped
	}
	return err
}
