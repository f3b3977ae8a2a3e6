package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance/demo"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

const demoReplays = 3

func demoCommand(c *cli) *cobra.Command {
	var dir, listen string
	var serve bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Capture a bug in a small shop, replay it, and verify its fix",
		Long: `Capture a bug in a small built-in shop, replay it three times with the shop stopped, and
verify its fix. It needs no app of yours and no network.`,
		Example: `  reprobox demo --out demo
  reprobox demo --serve`,
		Args: takes(0, 0),
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if serve || listen != "" {
			return demoAndShare(cmd.Context(), c, listen, dir)
		}
		api, err := c.connect(cmd.Context())
		if err == nil {
			_, err = playDemo(cmd.Context(), c, api, dir)
		}
		return err
	}
	cmd.Flags().StringVar(&dir, "out", "", "keep the card, frames and fixed app in this `folder`; default: a temporary one")
	cmd.Flags().BoolVar(&serve, "serve", false, "end with a link to the bug, and serve it until interrupted")
	cmd.Flags().StringVar(&listen, "listen", "", "serve on this `address` (REPROBOX_LISTEN); default: 127.0.0.1:8420")
	return cmd
}

// playDemo returns the id of the card that it made.
func playDemo(ctx context.Context, c *cli, api *client.Client, dir string) (id string, err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "reprobox-demo-"); err != nil {
			return "", err
		}
	}
	if err := prepareOutDir(c, &dir); err != nil {
		return "", err
	}
	if id, err = demoCapture(ctx, c, api, dir); err != nil {
		return "", err
	}
	if err := demoReplay(ctx, c, api, id, dir); err != nil {
		return "", err
	}
	return id, demoVerify(ctx, c, api, id, dir)
}

func demoCapture(ctx context.Context, c *cli, api *client.Client, dir string) (string, error) {
	shop, err := demo.Start()
	if err != nil {
		return "", err
	}
	defer shop.Close()
	scenario, err := card.ParseScenario(demo.Scenario(shop.URL))
	if err != nil {
		return "", err
	}
	c.out.Line("1. Capture. A shop runs at %s. %s", shop.URL, scenario.Description)
	progress := c.progress("Capturing")
	draft, err := api.Capture(ctx, client.CaptureRequest{Scenario: scenario})
	progress.Stop()
	if err != nil {
		return "", err
	}
	saved, err := api.SaveDraft(ctx, draft.ID, client.SaveRequest{})
	if err != nil {
		return "", err
	}
	out := outFile{path: filepath.Join(dir, "shop.card"), force: true}
	if err := out.writeCard(ctx, api, saved.ID); err != nil {
		return "", err
	}
	c.out.Line("  %s    %s  %s", term.Good("saved"), c.shortPath(out.path), term.Dim(fmt.Sprintf("%s, %s, %s replaced",
		term.Count(draft.Steps, "step"), term.Count(draft.Exchanges, "exchange"), term.Count(len(draft.Review.Replaced), "secret"))))
	return saved.ID, nil
}

func demoReplay(ctx context.Context, c *cli, api *client.Client, id, dir string) error {
	c.out.Line("\n2. Replay, %v times. The shop is stopped; the card alone answers.", demoReplays)
	var runs []client.Run
	progress := c.progress("Replaying")
	err := runAll(ctx, api, []client.RunRequest{{Card: id}}, demoReplays, func(run client.Run) error {
		runs = append(runs, run)
		return nil
	})
	progress.Stop()
	if err != nil {
		return err
	}
	if err := saveEvidence(ctx, api, &runs[0], filepath.Join(dir, "bug")); err != nil {
		return err
	}
	printFindings(c.out, runs[0])
	for i, run := range runs {
		if run.Status != client.Failed || len(run.Frames) == 0 {
			return fmt.Errorf("replay %d should have failed the shop's check, and ended as %s: %s; try `reprobox doctor`", i+1, run.Status, run.Reason)
		}
		c.out.Line("  run %v    %s  %s", i+1, run.Frames[len(run.Frames)-1].SHA256, term.Dim(fmt.Sprint(run.WallMS, " ms")))
	}
	c.out.Line("  frame    %s", c.shortPath(runs[0].Frames[len(runs[0].Frames)-1].Path))
	for _, run := range runs[1:] {
		if difference := firstDifference(runs[0], run); difference != "" {
			return errors.New("the replays differ in " + difference + "; try `reprobox doctor`")
		}
	}
	c.out.Line("  %s   the frames are identical", term.Good("stable"))
	return nil
}

func demoVerify(ctx context.Context, c *cli, api *client.Client, id, dir string) error {
	c.out.Line("\n3. Verify. The same card judges a build with one line of %s changed.", demo.FixFile)
	app := filepath.Join(dir, "fixed-shop")
	if err := writeTree(app, demo.Fixed()); err != nil {
		return err
	}
	progress := c.progress("Verifying")
	v, err := api.Verify(ctx, client.VerifyRequest{Card: id, Options: client.Options{App: app}})
	progress.Stop()
	if err != nil {
		return err
	}
	c.out.Line("  %s    %s", styledVerdict(v.Verdict), v.Reason)
	if v.Verdict != client.Fixed {
		return exitBroke
	}
	if err := saveEvidence(ctx, api, &v.After, filepath.Join(dir, "fix")); err != nil {
		return err
	}
	c.out.Line("  frame    %s", c.shortPath(v.After.Frames[len(v.After.Frames)-1].Path))
	c.out.Line("\nTry it yourself:\n  reprobox verify %s --app %s\n  reprobox init --url http://localhost:5173   # for your own app",
		c.shortPath(filepath.Join(dir, "shop.card")), c.shortPath(app))
	return nil
}

// writeTree is os.CopyFS over what an earlier demo left.
func writeTree(dir string, files fs.FS) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return saveFile(filepath.Join(dir, name), file)
	})
}
