package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func findingCommand(c *cli) *cobra.Command {
	return parent("finding", "Attach observations to a run, each backed by its evidence", findingAddCommand(c), findingListCommand(c), findingRemoveCommand(c))
}

func findingAddCommand(c *cli) *cobra.Command {
	var req client.FindingRequest
	var citations []string
	cmd := &cobra.Command{
		Use:   "add RUN TITLE --cite KIND=REF...",
		Short: "Attach a finding to a run",
		Long: `Attach a finding to a run. It must cite evidence, and is refused unless the run really
holds that evidence. Each --cite is one of:

  step=N                           a step, by its number
  check=NAME                       a check
  frame=NAME[:X,Y,WIDTH,HEIGHT]    a frame, or an area of it
  measurement=NAME[:SELECTOR]      a result of "run --measure"
  console=TEXT                     a console message that contains TEXT
  request=TEXT, miss=TEXT          a request, or one without an answer, that contains TEXT
  outline=TEXT                     text on the final page`,
		Example: `  reprobox finding add 4kq2 "The order is sent twice" --cite "request=POST https://shop.example/api/orders"`,
		Args:    takes(2, 2),
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		req.Title = args[1]
		for _, text := range citations {
			citation, err := parseCitation(text)
			if err != nil {
				return err
			}
			req.Evidence = append(req.Evidence, citation)
		}
		finding, err := api.AddFinding(ctx, args[0], req)
		if err != nil {
			return err
		}
		return c.print(finding, func() { printFinding(c.out, finding) })
	})
	cmd.Flags().StringArrayVar(&citations, "cite", nil, "cite this evidence of the run, as `KIND=REF`; may be given several times")
	cmd.Flags().StringVar(&req.Detail, "detail", "", "a longer description")
	cmd.Flags().StringVar((*string)(&req.Severity), "severity", "info", "info, minor or major")
	c.addJSONFlag(cmd)
	return cmd
}

func parseCitation(text string) (client.Citation, error) {
	kind, ref, found := strings.Cut(text, "=")
	citation := client.Citation{Kind: client.EvidenceKind(kind), Ref: ref}
	switch area, isArea := parseArea(ref); {
	case !found:
		return citation, badInput("--cite %q: write KIND=REF, such as check=total or console=TypeError", text)
	case kind == "frame" && isArea:
		citation.Ref, citation.Box = area.Frame, &area.Box
	case kind == "measurement":
		citation.Ref, citation.Selector, _ = strings.Cut(ref, ":")
	}
	return citation, nil
}

func findingListCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "list RUN", Short: "List a run's findings", Args: takes(1, 1)}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		findings, err := api.ListFindings(ctx, args[0])
		if err != nil {
			return err
		}
		return c.print(map[string]any{"findings": findings}, func() {
			for _, finding := range findings {
				printFinding(c.out, finding)
			}
			if len(findings) == 0 {
				c.log.Line("No findings.")
			}
		})
	})
	c.addJSONFlag(cmd)
	return cmd
}

func findingRemoveCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "remove RUN FINDING", Short: "Delete a finding", Args: takes(2, 2)}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		return api.RemoveFinding(ctx, args[0], args[1])
	})
	return cmd
}

func printFinding(p *term.Printer, finding client.Finding) {
	p.Line("%s  %s  %s", string(finding.Severity), finding.Title, term.Dim(finding.ID))
	if finding.Detail != "" {
		p.Block("  ", finding.Detail)
	}
	for _, cited := range finding.Evidence {
		p.Line("  %s %s: %s", string(cited.Kind), quote(cited.Ref), term.Dim(cited.Fact))
	}
}
