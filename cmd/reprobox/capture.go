package main

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

type captureFlags struct {
	out     outFile
	backend backendFlags
	update  string
	app     string
	draft   bool
	dryRun  bool
}

func captureCommand(c *cli) *cobra.Command {
	var f captureFlags
	cmd := &cobra.Command{
		Use:   "capture SCENARIO.json -o FILE.card",
		Short: "Run a scenario's steps on the real app, and save them as a card",
		Long: `Run a scenario's steps on the real app with its real backend, and save them as a card.
A scenario is a JSON file of steps; "reprobox init" writes a first one. Passwords and
tokens are replaced by random stand-ins before the card is saved.

With --update, capture runs an existing card's steps again and adds the answers that it
lacks. Use that when a fix asks for data that the bug did not.

Exits 0 even when a check fails, because a bug's check fails until the bug is fixed.
Exits 2 when a step cannot run. The card is then saved up to that step, and
FILE.stopped.png shows the page at that moment.`,
		Example: `  reprobox capture checkout.json -o checkout.card
  reprobox capture --update checkout.card --app http://localhost:5173 -o checkout.card --force`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return capture(cmd.Context(), c, args, &f) },
	}
	f.out.addFlags(cmd, "write the card to this `file`; it is kept in the store either way")
	f.backend.addFlags(cmd)
	cmd.Flags().StringVar(&f.update, "update", "", "add the answers that this `CARD` lacks, by running its steps or the scenario; with a folder, replace each card file that gains some")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "with --update, say what the card would gain, and save nothing")
	cmd.Flags().StringVar(&f.app, "app", "", "with --update, take the code from this dev server or build's folder (`URL|DIR`)")
	cmd.Flags().BoolVar(&f.draft, "draft", false, "show what the card would hold, and leave it as a draft for \"reprobox draft\"")
	cmd.MarkFlagsMutuallyExclusive("draft", "output")
	cmd.MarkFlagsMutuallyExclusive("draft", "dry-run")
	c.addJSONFlag(cmd)
	return cmd
}

func capture(ctx context.Context, c *cli, args []string, f *captureFlags) error {
	if len(args) == 0 && f.update == "" {
		return badInput("name a scenario: reprobox capture SCENARIO.json -o FILE.card (`reprobox init --url URL` writes a first one)")
	}
	if f.update != "" && c.isFolder(f.update) {
		return updateFolder(ctx, c, args, f)
	}
	if f.dryRun && f.update == "" {
		return badInput("--dry-run goes with --update; to look at a new capture before it is saved, use --draft")
	}
	req := f.request(c)
	var err error
	if len(args) == 1 {
		if req.Scenario, req.Files, err = client.ReadScenario(c.path(args[0])); err != nil {
			return err
		}
		if req.Backend, err = f.backend.forScenario(c, req.Scenario, c.path(args[0])); err != nil {
			return err
		}
	}
	if err := f.out.prepare(c); err != nil {
		return err
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	if f.update != "" {
		if req.Update, err = c.resolveCard(ctx, api, f.update); err != nil {
			return err
		}
	}
	if req.Scenario == nil {
		if req.Backend, err = liveBackend(ctx, c, api, req.Update, true, &f.backend); err != nil {
			return err
		}
	}
	progress := c.progress("Capturing")
	draft, err := api.Capture(ctx, req)
	progress.Stop()
	if err != nil {
		return err
	}
	if f.dryRun {
		return discardUpdate(ctx, c, api, draft, &f.out)
	}
	return finishCapture(ctx, c, api, draft, f)
}

// request gives an update the project's rules, so that it sees the misses that a run would.
func (f *captureFlags) request(c *cli) client.CaptureRequest {
	req := client.CaptureRequest{App: appAddress(c, f.app)}
	if f.update != "" {
		req.Match = c.config.Match
	}
	if req.App != "" {
		req.CodePaths, req.DataPaths = c.config.CodePaths, c.config.DataPaths
	}
	return req
}

func finishCapture(ctx context.Context, c *cli, api *client.Client, draft client.Draft, f *captureFlags) error {
	saved, err := reviewAndSave(ctx, c, api, draft, &f.out, f.draft)
	if err != nil || draft.Run.Status != client.Stopped {
		return err
	}
	if !f.draft {
		beside := c.path(fileName(saved.Name) + ".card")
		if f.out.path != "" {
			beside = f.out.path
		}
		path := strings.TrimSuffix(beside, filepath.Ext(beside)) + ".stopped.png"
		if err := savePicture(ctx, api, saved.ID, path); err != nil {
			c.log.Line("%s  no picture of the page: %v", term.Warn("warning"), err)
		} else {
			c.log.Line("The card ends at the step that stopped. The page then: %s", c.shortPath(path))
		}
	}
	return exitStopped
}

func savePicture(ctx context.Context, api *client.Client, id, path string) error {
	inspection, err := api.InspectCard(ctx, id)
	if err != nil {
		return err
	}
	if inspection.Picture == nil {
		return badInput("the card holds none")
	}
	picture, err := api.CardBlob(ctx, id, inspection.Picture.SHA256)
	if err != nil {
		return err
	}
	defer picture.Close()
	return saveFile(path, picture)
}
