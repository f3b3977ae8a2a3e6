package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func shareCommand(c *cli) *cobra.Command {
	var req client.ShareRequest
	cmd := &cobra.Command{
		Use:   "share CARD",
		Short: "Make a link that opens a card in any browser",
		Long: `Make a link that opens a card in any browser, with nothing installed. Whoever has the link
can see, replay and download that revision of the card, and nothing else.

A link needs a running "reprobox serve", named with --server or REPROBOX_URL.`,
		Example: `  reprobox share checkout.card --label 'Support desk' --expires 1d
  reprobox share list`,
		Args:    takes(1, 1),
		PreRunE: needServer(c),
	}
	cmd.RunE = c.withCard(func(ctx context.Context, api *client.Client, id string) error {
		link, err := api.CreateShare(ctx, id, req)
		if err != nil {
			return err
		}
		return c.print(link, func() { printLink(c, link) })
	})
	cmd.Flags().StringVar(&req.ExpiresIn, "expires", "7d", "how long the link lasts: a `duration` such as 2h or 1d, 30d at most")
	cmd.Flags().StringVar(&req.Run, "run", "", "show this `RUN` on the link's page")
	cmd.Flags().StringVar(&req.Label, "label", "", "a `text` that tells this link from others in \"share list\", such as who it is for")
	c.addJSONFlag(cmd)
	cmd.AddCommand(shareListCommand(c), shareRevokeCommand(c))
	return cmd
}

func needServer(c *cli) func(*cobra.Command, []string) error {
	return func(*cobra.Command, []string) error {
		if c.config.Server != "" {
			return nil
		}
		return badInput("a link needs a server to answer it, and none is named; start one with `reprobox serve`, " +
			"then set REPROBOX_URL (or --server) and REPROBOX_TOKEN as it says")
	}
}

func printLink(c *cli, link client.Share) {
	c.log.Line("%s", term.Dim("Until "+localTime(link.ExpiresAt)+". To end it sooner: reprobox share revoke "+link.ID))
	if link.LocalOnly {
		c.log.Line("%s", term.Dim("It opens on this machine only. For others, give the server a REPROBOX_PUBLIC_URL that they can reach."))
	}
	c.out.Line("%s", link.URL)
}

func shareListCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "list [CARD]", Short: "List the links that still work", Args: takes(0, 1)}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) (err error) {
		var id string
		if len(args) > 0 {
			if id, err = c.resolveCard(ctx, api, args[0]); err != nil {
				return err
			}
		}
		links, err := api.ListShares(ctx, id)
		if err != nil {
			return err
		}
		return c.print(map[string]any{"shares": links}, func() {
			rows := [][]string{{"ID", "CARD", "NAME", "EXPIRES", "LABEL", "MADE BY", "LAST USED"}}
			for _, link := range links {
				used := "never"
				if !link.LastUsedAt.IsZero() {
					used = localTime(link.LastUsedAt)
				}
				rows = append(rows, []string{link.ID, short(link.Card), term.Cut(link.Name, 40), localTime(link.ExpiresAt), term.Cut(link.Label, 30), link.CreatedBy, used})
			}
			c.printTable(rows, "No links. Make one with `reprobox share CARD`.")
		})
	})
	c.addJSONFlag(cmd)
	return cmd
}

func shareRevokeCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "revoke ID|LINK",
		Short: "Make a link stop working, also in tabs that have it open",
		Args:  takes(1, 1),
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		if err := api.RevokeShare(ctx, args[0]); err != nil {
			return err
		}
		c.log.Line("The link is revoked.")
		return nil
	})
	return cmd
}

func signinCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "signin",
		Short: "Print a link that signs a browser in to the server's pages",
		Long: `Print a link that signs a browser in to the pages of a running "reprobox serve", with the
rights of your token. The link works once.`,
		Args:    takes(0, 0),
		PreRunE: needServer(c),
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, _ []string) error {
		link, err := api.SignInLink(ctx, "")
		if err != nil {
			return err
		}
		return c.print(link, func() { c.out.Line("%s", link.URL) })
	})
	c.addJSONFlag(cmd)
	return cmd
}
