package main

import (
	"cmp"
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
)

type exporter func(api *client.Client, ctx context.Context, id string) (io.ReadCloser, error)

var exporters = map[string]exporter{
	"card":     (*client.Client).CardFile,
	"har":      (*client.Client).ExportHAR,
	"scenario": (*client.Client).ExportScenario,
}

var formatOfExtension = map[string]string{".card": "card", ".har": "har", ".json": "scenario"}

func (c *cli) exportCommand() *cobra.Command {
	var out outFile
	var format string
	formats := strings.Join(slices.Sorted(maps.Keys(exporters)), ", ")
	cmd := &cobra.Command{
		Use:     "export CARD -o FILE",
		Short:   "Write a card as a card file, as HAR, or as a scenario to edit",
		Example: "  reprobox export 3fa2c1 -o checkout.card\n  reprobox export checkout.card -o checkout.har",
		Args:    takes(1, 1),
	}
	cmd.RunE = c.withCard(func(ctx context.Context, api *client.Client, id string) error {
		export := exporters[cmp.Or(format, formatOfExtension[strings.ToLower(filepath.Ext(out.path))])]
		if export == nil {
			return badInput("name a file that ends in .card, .har or .json with -o, or give --format: %s", formats)
		}
		if err := out.prepare(c); err != nil {
			return err
		}
		content, err := export(api, ctx, id)
		if err != nil {
			return err
		}
		defer content.Close()
		if out.path != "" {
			return out.write(content)
		}
		_, err = io.Copy(c.stdout, content)
		return err
	})
	out.addFlags(cmd, "write to this `file` in place of stdout")
	cmd.Flags().StringVar(&format, "format", "", "one of "+formats+"; default: by the file's extension")
	return cmd
}
