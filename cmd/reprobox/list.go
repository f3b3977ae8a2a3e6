package main

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func listCommand(c *cli) *cobra.Command {
	var page client.Page
	cmd := &cobra.Command{
		Use:   "list [WORD...]",
		Short: "List the stored cards, newest first",
		Long: `List the stored cards, newest first. With words, list only the cards that have all of them
in their name, URL or description.`,
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, words []string) error {
		list, err := api.ListCards(ctx, client.CardQuery{Search: strings.Join(words, " "), Page: page})
		if err != nil {
			return err
		}
		return c.print(list, func() {
			rows := [][]string{{"ID", "NAME", "STEPS", "SIZE", "ADDED", "URL"}}
			for _, s := range list.Cards {
				rows = append(rows, []string{
					short(s.ID), term.Cut(s.Name, 40), strconv.Itoa(s.Steps), term.Size(s.Size), localTime(s.AddedAt), term.Cut(s.URL, 60),
				})
			}
			c.printTable(rows, "No cards. Make one with `reprobox capture`, `import` or `demo`.")
			printNext(c.log, list.Next)
		})
	})
	addPageFlags(cmd, &page)
	c.addJSONFlag(cmd)
	return cmd
}

func addPageFlags(cmd *cobra.Command, page *client.Page) {
	cmd.Flags().IntVar(&page.Limit, "limit", 50, "list at most `N`")
	cmd.Flags().StringVar(&page.Cursor, "cursor", "", "show the next page; the list before prints this `value` when there is one")
}

func printNext(p *term.Printer, cursor string) {
	if cursor != "" {
		p.Line("There are more: add --cursor %s", cursor)
	}
}
