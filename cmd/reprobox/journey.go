package main

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

var diagramOfExtension = map[string]client.DiagramFormat{
	".mmd": client.DiagramMermaid, ".mermaid": client.DiagramMermaid, ".svg": client.DiagramSVG, ".png": client.DiagramPNG, ".json": client.DiagramJSON,
}

func journeyCommand(c *cli) *cobra.Command {
	var out outFile
	var asked, runID string
	cmd := &cobra.Command{
		Use:   "journey CARD...",
		Short: "Draw the pages and steps of cards as a diagram",
		Long: `Draw the pages and steps of cards as a diagram. Several cards, or a folder of them, are
merged into one.`,
		Example: "  reprobox journey checkout.card\n  reprobox journey cards/ -o journeys.svg\n  reprobox journey checkout.card --format mermaid",
		Args:    takes(1, -1),
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, refs []string) error {
		format := cmp.Or(client.DiagramFormat(asked), diagramOfExtension[strings.ToLower(filepath.Ext(out.path))], client.DiagramText)
		if c.flags.json {
			format = client.DiagramJSON
		}
		if format == client.DiagramPNG && out.path == "" && term.IsTerminal(c.stdout) {
			return badInput("a PNG cannot be shown here; name a file with -o")
		}
		if err := out.prepare(c); err != nil {
			return err
		}
		ids, err := expandFolders(c, refs)
		if err != nil {
			return err
		}
		for i, ref := range ids {
			if ids[i], err = c.resolveCard(ctx, api, ref); err != nil {
				return err
			}
		}
		diagram, err := api.Diagram(ctx, ids, runID, format)
		switch {
		case err != nil:
		case out.path != "":
			err = out.write(bytes.NewReader(diagram))
		case format == client.DiagramText:
			c.out.Block("", strings.TrimSuffix(string(diagram), "\n"))
		default:
			_, err = c.stdout.Write(diagram)
		}
		return err
	})
	out.addFlags(cmd, "write to this `file` in place of stdout")
	cmd.Flags().StringVar(&asked, "format", "", "text, mermaid, svg, png or json; default: by the file's extension, or text")
	cmd.Flags().StringVar(&runID, "run", "", "show how the steps went in this `RUN`, not in the capture")
	c.addJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return cmd
}

func validateCommand(c *cli) *cobra.Command {
	var options optionFlags
	var req client.ValidateRequest
	cmd := &cobra.Command{
		Use:   "validate CARD|DIR",
		Short: "Check that a card's steps can prove a bug and its fix",
		Long: `Replay a card, or each card in a folder, and list what is wrong with its steps: no check
that an empty page would fail, a step that is never reached, a target that matches several
elements, and more. Each problem comes with its remedy.

Exits 1 when there is a problem. A check that fails is not one: that is the bug.`,
		Example: `  reprobox validate checkout.card
  reprobox validate cards --static`,
		Args: takes(1, 1),
	}
	validate := func(ctx context.Context, api *client.Client, path, id string) error {
		progress := c.progress("Validating")
		v, err := api.Validate(ctx, id, req)
		progress.Stop()
		if err != nil {
			return err
		}
		result := struct {
			client.Validation
			Path string `json:"path,omitempty"`
		}{v, path}
		if err := c.print(result, func() {
			if path != "" {
				c.out.Line("%s", term.Dim(path))
			}
			printProblems(c, v.Problems)
		}); err != nil || len(v.Problems) == 0 {
			return err
		}
		return exitFailed
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) (err error) {
		if req.Options, err = options.resolve(c); err != nil {
			return err
		}
		if c.isFolder(args[0]) {
			return eachCard(ctx, c, api, args[0], func(path, id string) error { return validate(ctx, api, path, id) })
		}
		id, err := c.resolveCard(ctx, api, args[0])
		if err != nil {
			return err
		}
		return validate(ctx, api, "", id)
	})
	options.addFlags(cmd)
	cmd.Flags().BoolVar(&req.Static, "static", false, "do not replay; judge by how the steps went in the capture")
	cmd.Flags().StringVar(&req.Run, "run", "", "do not replay; judge by this earlier `RUN`")
	cmd.Flags().Bool("dry-run", false, "as for the commands that mend a folder; validate changes no card either way")
	cmd.MarkFlagsMutuallyExclusive("static", "run", "app")
	c.addJSONFlag(cmd)
	return cmd
}

func printProblems(c *cli, problems []client.JourneyProblem) {
	if len(problems) == 0 {
		c.out.Line("%s", term.Good("no problems"))
	}
	for _, p := range problems {
		c.out.Line("%s  %s", term.Bad(p.Code), p.Message)
		c.out.Line("  %s", p.Fix)
	}
}
