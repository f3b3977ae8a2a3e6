package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
)

func importCommand(c *cli) *cobra.Command {
	var files client.ImportFiles
	var options client.ImportOptions
	var out outFile
	var stay bool
	cmd := &cobra.Command{
		Use:   "import FILE.har -o FILE.card",
		Short: "Make a card from a HAR file, or add a card to the store",
		Long: `Make a card from a HAR file, such as one saved from the Network panel of DevTools. A HAR
holds no steps, so the card only opens its page unless you add them with --journey.
Passwords and tokens are replaced by random stand-ins.

Given a .card file or a share link, import adds that card to the store unchanged.`,
		Example: `  reprobox import ticket.har -o ticket.card
  reprobox import ticket.har --journey recording.json --storage state.json -o ticket.card`,
		Args: takes(1, 1),
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		if err := out.prepare(c); err != nil {
			return err
		}
		if client.IsLink(args[0]) || strings.EqualFold(filepath.Ext(args[0]), ".card") {
			if files != (client.ImportFiles{}) || options.URL+options.Name != "" || stay {
				return badInput("these flags are for a HAR file, and a card is stored as it is; leave them out, and change it with `reprobox edit`")
			}
			return importCard(ctx, c, api, args[0], &out)
		}
		options.Redact = c.config.Redact
		progress := c.progress("Importing")
		draft, err := api.Import(ctx, client.ImportFiles{HAR: c.path(args[0]), Journey: c.path(files.Journey), Storage: c.path(files.Storage)}, options)
		progress.Stop()
		if err != nil {
			return err
		}
		_, err = reviewAndSave(ctx, c, api, draft, &out, stay)
		return err
	})
	flags := cmd.Flags()
	flags.StringVar(&files.Journey, "journey", "", "take the steps from this `file`: a scenario, or a flow from the Recorder panel of DevTools")
	flags.StringVar(&files.Storage, "storage", "", "start with the cookies and storage in this `file`: a Playwright storage state or a cookie export")
	flags.StringVar(&options.URL, "url", "", "open this `URL` first; default: the HAR's first HTML page that has a body")
	flags.StringVar(&options.Name, "name", "", "the card's name")
	flags.BoolVar(&stay, "draft", false, "show what the card would hold, and leave it as a draft for \"reprobox draft\"")
	out.addFlags(cmd, "write the card to this `file`; it is kept in the store either way")
	cmd.MarkFlagsMutuallyExclusive("draft", "output")
	c.addJSONFlag(cmd)
	return cmd
}

func importCard(ctx context.Context, c *cli, api *client.Client, ref string, out *outFile) error {
	id, err := uploadCard(ctx, c, api, ref)
	if err != nil {
		return err
	}
	inspection, err := api.InspectCard(ctx, id)
	if err != nil {
		return err
	}
	return deliverCard(ctx, c, api, savedCard{CardSummary: inspection.CardSummary}, out)
}

// uploadCard sends a file even when the appliance has it, which mends a damaged copy.
func uploadCard(ctx context.Context, c *cli, api *client.Client, ref string) (string, error) {
	if client.IsLink(ref) {
		return c.resolveCard(ctx, api, ref)
	}
	file, err := os.Open(c.path(ref))
	if err != nil {
		return "", badInput("%w", err)
	}
	defer file.Close()
	defer c.progress("Reading the card").Stop()
	id, err := api.UploadCard(ctx, file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", file.Name(), err)
	}
	return id, nil
}
