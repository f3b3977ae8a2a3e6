package main

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func gcCommand(c *cli) *cobra.Command {
	var req client.GCRequest
	var keep int
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Free space by removing old runs, dead links and unused files",
		Long: `Free space in the store by removing old runs, expired and revoked links, and the files
(blobs) that nothing uses any more. It is safe while a server is running.

Cards are never removed, nor is a run that a baseline, a working link, a finding or a note
needs. Without --keep or --older-than, the settings keep_runs (20) and run_retention apply.`,
		Example: "  reprobox gc --older-than 30d --dry-run",
		Args:    takes(0, 0),
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, _ []string) error {
		if cmd.Flags().Changed("keep") {
			req.Keep = &keep
		}
		progress := c.progress("Collecting")
		report, err := api.GC(ctx, req)
		if progress.Stop(); err != nil {
			return err
		}
		return c.print(report, func() {
			verb := "Removed"
			if report.DryRun {
				verb = "Would remove"
			}
			c.out.Line("%s %s, %s, %s and %s: %s.", verb, term.Count(report.Runs, "run"), term.Count(report.Links, "dead link"),
				term.Count(report.Blobs, "blob"), term.Count(report.Uploads, "unfinished upload"), term.Size(report.Bytes))
			if report.Young > 0 {
				c.out.Line("Kept for a later gc, because they are less than an hour old: %s.", term.Count(report.Young, "blob"))
			}
		})
	})
	cmd.Flags().IntVar(&keep, "keep", 0, "keep the newest `N` runs of each card")
	cmd.Flags().StringVar(&req.OlderThan, "older-than", "", "remove only runs that are older than this `duration`, such as 30d")
	cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, "tell what would be removed, and remove nothing")
	c.addJSONFlag(cmd)
	return cmd
}

func checkCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Look for damaged or missing data in the store",
		Long:  "Read the whole store, verify every hash, and name what is damaged or missing. Exits 1 if anything is.",
		Args:  takes(0, 0),
	}
	check := c.withAPI(func(ctx context.Context, api *client.Client, _ []string) error {
		progress := c.progress("Reading the store")
		report, err := api.CheckStore(ctx)
		if progress.Stop(); err != nil {
			return err
		}
		err = c.print(report, func() {
			for _, p := range report.Problems {
				c.out.Line("%s: %s; %s", p.Object, p.Cause, p.Fix)
			}
			c.out.Line("Read %s, %s, %s and %s (%s): %s.", term.Count(report.Cards, "card"), term.Count(report.Runs, "run"),
				term.Count(report.Blobs, "blob"), term.Count(report.Records, "record"), term.Size(report.Bytes), term.Count(len(report.Problems), "problem"))
		})
		if err == nil && len(report.Problems) > 0 {
			return exitFailed
		}
		return err
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// Connecting would make an empty store, and that has no problems.
		if _, err := os.Stat(c.config.Home); c.config.Server == "" && c.config.S3.Endpoint == "" && errors.Is(err, fs.ErrNotExist) {
			return badInput("there is no data folder %s to check; name it with --home", c.config.Home)
		}
		return check(cmd, args)
	}
	c.addJSONFlag(cmd)
	return cmd
}

func deleteCommand(c *cli) *cobra.Command {
	var allRevisions, runs bool
	cmd := &cobra.Command{
		Use:   "delete CARD...",
		Short: "Delete cards from the store, with their runs, links and notes",
		Long: `Delete cards from the store, with their runs, experiments, links and notes. It does not ask,
and cannot be undone. Your .card files are not touched. "reprobox gc" then frees the space
of the runs' pictures.`,
		Example: `  reprobox delete 3fa2c1 --all-revisions
  reprobox delete --run 4kq2`,
		Args: takes(1, -1),
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		var failures []error
		for _, ref := range args {
			if runs {
				failures = append(failures, api.DeleteRun(ctx, ref))
			} else {
				failures = append(failures, deleteCard(ctx, c, api, ref, allRevisions))
			}
		}
		return errors.Join(failures...)
	})
	cmd.Flags().BoolVar(&allRevisions, "all-revisions", false, "delete every revision of each card, and its baseline")
	cmd.Flags().BoolVar(&runs, "run", false, "delete runs, not cards: the arguments are ids from \"reprobox runs\"")
	cmd.MarkFlagsMutuallyExclusive("all-revisions", "run")
	c.addJSONFlag(cmd)
	return cmd
}

func deleteCard(ctx context.Context, c *cli, api *client.Client, ref string, allRevisions bool) error {
	id, err := c.resolveCard(ctx, api, ref)
	if err != nil {
		return err
	}
	deleted, err := api.DeleteCard(ctx, id, client.DeleteOptions{AllRevisions: allRevisions})
	if err != nil {
		return err
	}
	return c.print(deleted, func() {
		c.out.Line("Deleted %s: %s, %s, %s and %s.", short(id), term.Count(len(deleted.Cards), "revision"),
			term.Count(deleted.Runs, "run"), term.Count(deleted.Links, "link"), term.Count(deleted.Annotations, "annotation"))
	})
}
