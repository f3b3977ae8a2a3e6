package main

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func (c *cli) listCommand() *cobra.Command {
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
			c.printNext(list.Next)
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

// printTable prints rows under the heading in the first, or says that there are none.
func (c *cli) printTable(rows [][]string, none string) {
	if len(rows) == 1 {
		c.log.Line("%s", none)
		return
	}
	c.out.Table("", rows)
}

func (c *cli) printNext(cursor string) {
	if cursor != "" {
		c.log.Line("There are more: add --cursor %s", cursor)
	}
}
