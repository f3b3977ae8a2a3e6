package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func runsCommand(c *cli) *cobra.Command {
	var page client.Page
	cmd := &cobra.Command{Use: "runs [CARD]", Short: "List runs, newest first", Args: takes(0, 1)}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) (err error) {
		var id string
		if len(args) == 1 {
			if id, err = c.resolveCard(ctx, api, args[0]); err != nil {
				return err
			}
		}
		list, err := api.ListRuns(ctx, client.RunQuery{Card: id, Page: page})
		if err != nil {
			return err
		}
		return c.print(list, func() {
			rows := [][]string{{"RUN", "STATUS", "CARD", "NAME", "STARTED", "REASON"}}
			for _, r := range list.Runs {
				rows = append(rows, []string{r.ID, string(r.Status), short(r.Card), term.Cut(r.Name, 40), localTime(r.CreatedAt), term.Cut(r.Reason, 60)})
			}
			c.printTable(rows, "No runs.")
			printNext(c.log, list.Next)
		})
	})
	addPageFlags(cmd, &page)
	c.addJSONFlag(cmd)
	return cmd
}

func showCommand(c *cli) *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "show RUN",
		Short: "Show the result of an earlier run, or save its frames",
		Args:  takes(1, 1),
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		run, err := api.GetRun(ctx, args[0], 0)
		if err != nil {
			return err
		}
		if err := prepareOutDir(c, &out); err != nil {
			return err
		}
		if err := saveEvidence(ctx, api, &run, out); err != nil {
			return err
		}
		return c.print(run, func() { printRun(c, run) })
	})
	cmd.Flags().StringVar(&out, "out", "", "write run.json and the frames, as PNG files, into this `folder`")
	c.addJSONFlag(cmd)
	return cmd
}
