package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
)

func tokenCommand(c *cli) *cobra.Command {
	revoke := &cobra.Command{Use: "revoke NAME", Short: "Make a token stop working", Args: takes(1, 1)}
	revoke.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		return api.RevokeToken(ctx, args[0])
	})
	return parent("token", "Make, list and revoke a server's access tokens", tokenCreateCommand(c), tokenListCommand(c), revoke)
}

func tokenCreateCommand(c *cli) *cobra.Command {
	var role, expires string
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a token and print it, once",
		Long: `Make an access token and print it. Only its hash is kept, so it cannot be shown again.
Its role says what it may do:

  read    look at cards and runs
  run     also capture, upload, replay and share
  admin   also delete, and manage tokens and settings
  record  only send and save recordings; for the Chrome extension`,
		Example: "  reprobox token create ci --role run --expires 90d",
		Args:    takes(1, 1),
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		token, err := api.CreateToken(ctx, client.TokenRequest{Name: args[0], Role: client.Role(role), ExpiresIn: expires})
		if err != nil {
			return err
		}
		return c.print(token, func() {
			c.log.Line("The token %s has the role %s. It is shown only this once; use it as REPROBOX_TOKEN.", token.Name, token.Role)
			c.out.Line("%s", token.Secret)
		})
	})
	cmd.Flags().StringVar(&role, "role", string(client.RoleRun), "the `role`: read, run, admin or record")
	cmd.Flags().StringVar(&expires, "expires", "", "let it expire after this `duration`, such as 90d; default: never")
	c.addJSONFlag(cmd)
	return cmd
}

func tokenListCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the named tokens", Args: takes(0, 0)}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, _ []string) error {
		tokens, err := api.ListTokens(ctx)
		if err != nil {
			return err
		}
		return c.print(tokens, func() {
			rows := [][]string{{"NAME", "ROLE", "CREATED", "BY", "EXPIRES"}}
			for _, token := range tokens {
				expires := "never"
				if !token.ExpiresAt.IsZero() {
					expires = localTime(token.ExpiresAt)
				}
				rows = append(rows, []string{token.Name, string(token.Role), localTime(token.CreatedAt), token.CreatedBy, expires})
			}
			c.printTable(rows, "No named tokens.")
		})
	})
	c.addJSONFlag(cmd)
	return cmd
}
