package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/baselinedir"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func baselineCommand(c *cli) *cobra.Command {
	var folder string
	cmd := parent("baseline", "Accept screenshots that later runs must match", promoteCommand(c, &folder), baselineListCommand(c, &folder), baselineRemoveCommand(c, &folder))
	cmd.PersistentFlags().StringVar(&folder, "baselines", "", "keep baselines in this `folder`, which you can commit, and not in the store")
	return cmd
}

// openBaselines returns nil for no folder.
func openBaselines(c *cli, folder string) (*baselinedir.Dir, error) {
	if folder == "" {
		return nil, nil
	}
	dir, err := baselinedir.Open(c.path(folder))
	if err != nil {
		return nil, badInput("%w", err)
	}
	c.atExit(func() { _ = dir.Close() })
	return dir, nil
}

func promoteCommand(c *cli, folder *string) *cobra.Command {
	var pixels pixelFlags
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "promote RUN|FILE|DIR...",
		Short: "Make a run's frames the baseline of its card",
		Long: `Make a run's frames the baseline of its card and of all the card's revisions. From then on,
"reprobox run" fails when it draws other pixels.

A card file, or a folder of them, stands for each card's newest run. The --threshold and
--mask of an earlier baseline stay unless you give either.`,
		Example: `  reprobox run cards --app dist --no-baselines
  reprobox baseline promote cards --baselines baselines`,
		Args: takes(1, -1),
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		options, err := pixels.resolve(cmd)
		if err != nil {
			return err
		}
		runs, err := runsToPromote(ctx, c, api, args)
		if err != nil {
			return err
		}
		// All are tried before any is kept.
		baselines := make([]client.Baseline, len(runs))
		for i, run := range runs {
			if baselines[i], err = api.Promote(ctx, client.PromoteRequest{Run: run, Pixels: options, Detached: true}); err != nil {
				return err
			}
		}
		if dryRun {
			return printPromotions(ctx, c, api, *folder, baselines)
		}
		for _, baseline := range baselines {
			place := "the store"
			if *folder == "" {
				baseline, err = api.Promote(ctx, client.PromoteRequest{Run: baseline.Run, Pixels: options})
			} else {
				place, err = promoteInto(ctx, c, api, *folder, &baseline, options == nil)
			}
			if err != nil {
				return err
			}
			if err := c.print(baseline, func() {
				c.out.Line("%s  %s: %s of run %s, in %s", term.Good("promoted"), baseline.Name, term.Count(len(baseline.Frames), "frame"), baseline.Run, place)
			}); err != nil {
				return err
			}
		}
		return nil
	})
	pixels.addFlags(cmd)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show which frames would change, and change nothing")
	c.addJSONFlag(cmd)
	return cmd
}

func runsToPromote(ctx context.Context, c *cli, api *client.Client, args []string) ([]string, error) {
	refs, err := expandFolders(c, args)
	if err != nil {
		return nil, err
	}
	for i, ref := range refs {
		if _, err := os.Stat(c.path(ref)); err != nil && filepath.Ext(ref) == "" {
			continue
		}
		id, err := c.resolveCard(ctx, api, ref)
		if err != nil {
			return nil, err
		}
		list, err := api.ListRuns(ctx, client.RunQuery{Card: id, Page: client.Page{Limit: 1}})
		if err != nil {
			return nil, err
		}
		if len(list.Runs) == 0 {
			return nil, badInput("%s has not run yet, so it has no frames to promote; start with `reprobox run %[1]s`", ref)
		}
		refs[i] = list.Runs[0].ID
	}
	return refs, nil
}

func promoteInto(ctx context.Context, c *cli, api *client.Client, folder string, baseline *client.Baseline, keepPixels bool) (string, error) {
	names, pictures := uniqueNames{}, make([]baselinedir.Picture, len(baseline.Frames))
	for i, frame := range baseline.Frames {
		png, err := readBlob(ctx, api, frame.SHA256)
		if err != nil {
			return "", err
		}
		pictures[i] = baselinedir.Picture{Name: names.take(frame.Name), PNG: png}
	}
	if err := os.MkdirAll(c.path(folder), 0o755); err != nil {
		return "", badInput("--baselines: %w; name a folder that can be written", err)
	}
	dir, err := baselinedir.Open(c.path(folder))
	if err != nil {
		return "", badInput("%w", err)
	}
	defer dir.Close()
	if keepPixels {
		baseline.Pixels = dir.Pixels(baseline.Lineage)
	}
	place, err := dir.Save(*baseline, fileName(baseline.Name), pictures)
	return filepath.Join(folder, place), err
}

func baselineListCommand(c *cli, folder *string) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the baselines", Args: takes(0, 0)}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		baselines, err := listBaselines(cmd.Context(), c, *folder)
		if err != nil {
			return err
		}
		return c.print(map[string]any{"baselines": baselines}, func() {
			rows := [][]string{{"NAME", "LINEAGE", "FRAMES", "CHROMIUM", "PIXELS", "RUN"}}
			for _, b := range baselines {
				pixels := "exact"
				if b.Pixels.Threshold > 0 || len(b.Pixels.Masks) > 0 {
					pixels = fmt.Sprintf("threshold %v, %s", b.Pixels.Threshold, term.Count(len(b.Pixels.Masks), "mask"))
				}
				rows = append(rows, []string{term.Cut(b.Name, 40), short(b.Lineage), strconv.Itoa(len(b.Frames)), b.Renderer.Chromium + " " + b.Renderer.Arch, pixels, cmp.Or(b.Run, "-")})
			}
			c.printTable(rows, "No baselines.")
		})
	}
	c.addJSONFlag(cmd)
	return cmd
}

func listBaselines(ctx context.Context, c *cli, folder string) ([]client.Baseline, error) {
	if dir, err := openBaselines(c, folder); err != nil {
		return nil, err
	} else if dir != nil {
		return dir.List(), nil
	}
	api, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	return api.ListBaselines(ctx)
}

func baselineRemoveCommand(c *cli, folder *string) *cobra.Command {
	cmd := &cobra.Command{Use: "remove CARD", Short: "Delete the baseline of a card and its revisions", Args: takes(1, 1)}
	cmd.RunE = c.withCard(func(ctx context.Context, api *client.Client, id string) error {
		dir, err := openBaselines(c, *folder)
		if err != nil {
			return err
		} else if dir == nil {
			return api.RemoveBaseline(ctx, id)
		}
		inspection, err := api.InspectCard(ctx, id)
		if err != nil {
			return err
		}
		if found, err := dir.Remove(inspection.Lineage); found || err != nil {
			return err
		}
		return badInput("%s has no baseline for this card; see `reprobox baseline list --baselines %s`", *folder, *folder)
	})
	return cmd
}

// printBaseline says how a run compares with its baseline, if it had one.
func printBaseline(p *term.Printer, run client.Run) {
	check := run.Baseline
	if check == nil || check.Result == "" {
		return
	}
	if check.Result != client.Different {
		p.Line("  baseline %s  %s", styledLikeness(check.Result), check.Reason)
		return
	}
	for _, diff := range check.Frames {
		if diff.Result != client.Same {
			p.Line("  baseline %s  %s: %s", styledLikeness(diff.Result), diff.Name, diff.Reason)
		}
	}
}
