package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/cardtext"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func inspectCommand(c *cli) *cobra.Command {
	var exchanges, asText bool
	cmd := &cobra.Command{
		Use:   "inspect CARD",
		Short: "Show what a card holds and how well it can replay",
		Long: `Show what a card holds: its description, its steps and how each went in the capture, its
console errors, and anything that keeps it from replaying exactly.`,
		Example: `  reprobox inspect checkout.card
  reprobox inspect checkout.card --exchanges`,
		Args: takes(1, 1),
	}
	inspect := c.withCard(func(ctx context.Context, api *client.Client, id string) error {
		if exchanges {
			list, err := api.ListExchanges(ctx, id)
			if err != nil {
				return err
			}
			return c.print(list, func() { printExchanges(c, list) })
		}
		inspection, err := api.InspectCard(ctx, id)
		if err != nil {
			return err
		}
		return c.print(inspection, func() { printInspection(c.out, inspection) })
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if asText {
			return printCardText(c, args[0])
		}
		return inspect(cmd, args)
	}
	cmd.Flags().BoolVar(&asText, "text", false, "print a card file's steps, requests and answers as plain lines, for git diff")
	cmd.Flags().BoolVar(&exchanges, "exchanges", false, "list the recorded requests, with the numbers that --remap and --overlay take")
	c.addJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("text", "exchanges")
	cmd.MarkFlagsMutuallyExclusive("text", "json")
	return cmd
}

// printCardText needs no appliance, and stores nothing: git calls it for every version of every card.
func printCardText(c *cli, name string) error {
	file, err := card.Open(c.path(name))
	if err != nil {
		return badInput("--text reads a card file: %w", err)
	}
	defer file.Close()
	text, err := cardtext.Of(file.Card, file)
	if err != nil {
		return badInput("%s: %w", name, err)
	}
	_, err = io.WriteString(c.stdout, text)
	return err
}

func printInspection(p *term.Printer, in client.Inspection) {
	env := in.Environment
	var rows [][]string
	add := func(label, value string) {
		if value != "" {
			rows = append(rows, []string{label, value})
		}
	}
	add("id", in.ID)
	if in.Parent != "" {
		add("revises", short(in.Parent)+": "+in.Change)
	}
	add("bug", in.Bug.Description)
	add("observed", in.Bug.Observed)
	add("expected", in.Bug.Expected)
	if in.MCP != nil {
		add("mcp server", cmp.Or(in.MCP.URL, "stdio; a live run needs --mcp-command"))
	} else {
		add("url", in.URL)
	}
	add("made", fmt.Sprintf("%s by %s", localTime(in.StartTime), in.Source))
	add("browser", fmt.Sprintf("%d x %d, %s, %s, %s", env.Viewport.Width, env.Viewport.Height, env.Locale, env.TimeZone, env.ColorScheme))
	holds := []string{term.Count(in.Exchanges, "exchange"), term.Count(len(in.Redactions), "replaced secret")}
	if in.HasState {
		holds = append(holds, "the final state")
	}
	add("holds", strings.Join(append(holds, term.Size(in.Size)), ", "))
	for _, remap := range in.Remaps {
		add("remap", fmt.Sprintf("%s is answered by exchange %d", remap.Pattern, remap.Exchange))
	}
	if proof := in.Support.Proof; proof != nil {
		add("replay", string(in.Support.Level)+"; "+proof.String())
	} else {
		add("replay", string(in.Support.Level))
	}
	for _, reason := range in.Support.Reasons {
		if reason.Code != card.CodeDiffers {
			add("", reason.Detail)
		}
	}
	if !in.HasPositiveCheck {
		add("verify", "no positive check (one that an empty page would fail), so this card cannot prove a fix; add an expect step with `reprobox edit`")
	}
	add("journey", string(in.Support.Journey))

	p.Line("%s", in.Name)
	p.Table("  ", rows)
	for i, step := range in.Journey {
		p.Line("  %4s  %s%s", i+1, term.Cut(step.String(), maxText), outcomeNote(in.Outcomes, i))
		for _, call := range in.Calls {
			if call.Step == i+1 {
				p.Line("          %s", term.Dim(describeCall(call)))
			}
		}
	}
	printErrors(p, in.Console)
}

func describeCall(call client.Call) string {
	const most = 100
	asked := strings.TrimSpace(fmt.Sprintf("%s %s %s", call.Kind, term.Cut(call.Name, most), term.Cut(string(call.Arguments), most)))
	switch {
	case call.Error != "":
		return asked + " -> error " + term.Cut(call.Error, most)
	case call.Kind == evidence.WidgetCall:
		return asked + " -> drawn"
	case call.OK:
		return asked + " -> ok " + term.Cut(string(call.Result), most)
	}
	return asked + " -> isError " + term.Cut(string(call.Result), most)
}

func outcomeNote(outcomes []card.Outcome, i int) term.Styled {
	switch {
	case i >= len(outcomes) || outcomes[i].Status == card.StepSkipped:
		return term.Dim("  not captured")
	case outcomes[i].Status == card.StepOK:
		return term.Dim("")
	case outcomes[i].Found != nil:
		return term.Bad("  failed: found " + quote(*outcomes[i].Found))
	default:
		return term.Bad(strings.TrimSuffix("  "+string(outcomes[i].Status)+": "+outcomes[i].Error, ": "))
	}
}

func printExchanges(c *cli, exchanges []card.Exchange) {
	rows := [][]string{{"N", "STEP", "KIND", "STATUS", "SIZE", "REQUEST"}}
	for i, e := range exchanges {
		step, status, size := "-", string(e.Ending), ""
		if e.Start.Step != card.NoStep {
			step = strconv.Itoa(e.Start.Step)
		}
		if e.Response != nil {
			status = strconv.Itoa(e.Response.Status)
			if e.Response.Body != nil {
				size = term.Size(e.Response.Body.Size)
			}
		}
		rows = append(rows, []string{strconv.Itoa(i), step, string(e.Kind), status, size, e.Request.Method + " " + term.Cut(e.Request.URL, maxText)})
	}
	c.printTable(rows, "The card has no exchanges.")
}
