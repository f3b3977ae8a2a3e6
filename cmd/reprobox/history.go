package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
)

func historyCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "history CARD", Short: "List a card's revisions, newest first", Args: takes(1, 1)}
	cmd.RunE = c.withCard(func(ctx context.Context, api *client.Client, id string) error {
		revisions, err := api.ListRevisions(ctx, id)
		if err != nil {
			return err
		}
		return c.print(client.CardList{Cards: revisions}, func() {
			rows := [][]string{{"ID", "PARENT", "ADDED", "CHANGE"}}
			for _, r := range revisions {
				rows = append(rows, []string{short(r.ID), cmp.Or(short(r.Parent), "-"), localTime(r.AddedAt), cmp.Or(r.Change, "first revision")})
			}
			c.printTable(rows, "No revisions.")
		})
	})
	c.addJSONFlag(cmd)
	return cmd
}
