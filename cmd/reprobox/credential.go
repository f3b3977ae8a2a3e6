package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func credentialCommand(c *cli) *cobra.Command {
	var expires string
	set := &cobra.Command{
		Use:   "set NAME",
		Short: "Store a credential, read from stdin",
		Long: `Store a password or another secret, read from stdin. A fill step with "credential": "NAME"
then types it, so that it stands in no scenario and no card.`,
		Example: `  printenv SHOP_PASSWORD | reprobox credential set shop-password`,
		Args:    takes(1, 1),
	}
	set.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		value, err := readSecret(ctx, c)
		if err != nil {
			return err
		}
		status, err := api.SetCredential(ctx, args[0], client.CredentialRequest{Value: value, ExpiresIn: expires})
		if err != nil {
			return err
		}
		return c.print(status, func() {
			c.out.Line(`Stored until %s. Use it in a fill step as "credential": %s.`, localTime(status.ExpiresAt), quote(status.Name))
		})
	})
	set.Flags().StringVar(&expires, "expires", "", "delete it after this `duration`, such as 30d; default: 7d")
	c.addJSONFlag(set)
	return parent("credential", "Store passwords for captures to type, encrypted and outside cards", set,
		secretListCommand(c, "credential", (*client.Client).ListCredentials),
		secretDeleteCommand(c, "credential", (*client.Client).DeleteCredential))
}

func profileCommand(c *cli) *cobra.Command {
	return parent("profile", "List and delete the sign-ins (cookies and storage) that --profile saved",
		secretListCommand(c, "profile", (*client.Client).ListProfiles),
		secretDeleteCommand(c, "profile", (*client.Client).DeleteProfile))
}

func readSecret(ctx context.Context, c *cli) (string, error) {
	if term.IsTerminal(c.stdin) {
		return term.AskSecret(ctx, c.stdin, c.stderr, "Value (not shown): ")
	}
	const maxSecret = 1 << 20
	value, err := io.ReadAll(io.LimitReader(c.stdin, maxSecret))
	return strings.TrimSuffix(strings.TrimSuffix(string(value), "\n"), "\r"), err
}

func secretListCommand(c *cli, noun string, list func(*client.Client, context.Context) ([]client.SecretStatus, error)) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List each " + noun + "'s name and expiry", Args: takes(0, 0)}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, _ []string) error {
		items, err := list(api, ctx)
		if err != nil {
			return err
		}
		return c.print(items, func() {
			rows := [][]string{{"NAME", "UPDATED", "EXPIRES"}}
			for _, item := range items {
				rows = append(rows, []string{item.Name, localTime(item.UpdatedAt), localTime(item.ExpiresAt)})
			}
			c.printTable(rows, "No "+noun+"s.")
		})
	})
	c.addJSONFlag(cmd)
	return cmd
}

func secretDeleteCommand(c *cli, noun string, remove func(*client.Client, context.Context, string) error) *cobra.Command {
	cmd := &cobra.Command{Use: "delete NAME", Short: "Delete a " + noun, Args: takes(1, 1)}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error { return remove(api, ctx, args[0]) })
	return cmd
}
