package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

type askFlags struct {
	options  optionFlags
	question client.Question
	step     int
	against  string
}

func askCommand(c *cli) *cobra.Command {
	var f askFlags
	cmd := &cobra.Command{
		Use:   "ask CARD",
		Short: "Debug a replay: log a value, inspect an element, or trace a text to its source",
		Long: `Replay a card and answer one question about it, with no change to the app's code.
Give one of --log, --element, --lines and --origin.

FILE is a source file's path, or the end of it. SELECTOR is CSS, or step:N for the
element that step N uses. Exits 0 when it has an answer, even if the card fails.`,
		Example: `  reprobox ask bug.card --log 'cart.js:4=item.price'
  reprobox ask bug.card --element '#pay' --step 3
  reprobox ask bug.card --lines cart.js --app dist --against bug.card
  reprobox ask bug.card --origin '#total'`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("step") {
				f.question.Step = &f.step
			}
			return ask(cmd.Context(), c, args[0], &f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.question.Log, "log", "", "print an expression's value each time a line is about to run: `FILE:LINE=EXPRESSION`; in minified code write FILE:LINE:COLUMN")
	flags.StringVar(&f.question.Element, "element", "", "show the HTML, size, listeners and styles of the element at this `SELECTOR`, and what hides or covers it")
	flags.StringVar(&f.question.Lines, "lines", "", "list the lines of this `FILE` that ran, and how often")
	flags.StringVar(&f.question.Origin, "origin", "", "find the response fields that the text at this `SELECTOR` comes from, and the line that wrote it")
	flags.IntVar(&f.step, "step", 0, "ask only about step `N`, or the page after it; 0 is the page load")
	flags.StringVar(&f.against, "against", "", "with --lines, list only the lines that ran more or less often than in this `RUN|CARD`")
	flags.IntVar(&f.question.Replays, "replays", 0, "with --origin, replay at most `N` times (default 10)")
	cmd.MarkFlagsOneRequired("log", "element", "lines", "origin")
	cmd.MarkFlagsMutuallyExclusive("log", "element", "lines", "origin")
	f.options.addFlags(cmd)
	c.addJSONFlag(cmd)
	return cmd
}

func ask(ctx context.Context, c *cli, ref string, f *askFlags) (err error) {
	q := f.question
	if q.Options, err = f.options.resolve(c); err != nil {
		return err
	}
	api, id, err := c.connectTo(ctx, ref)
	if err != nil {
		return err
	}
	if q.Card = id; f.against != "" {
		q.Against = new(client.OtherReplay)
		if run, err := api.GetRun(ctx, f.against, 0); err == nil {
			q.Against.Card, q.Against.Options = run.Card, run.Options
		} else if _, q.Against.Card, err = c.connectTo(ctx, f.against); err != nil {
			return fmt.Errorf("--against is neither a run nor a card: %w", err)
		}
	}
	progress := c.progress("Asking the replay")
	reply, err := api.Ask(ctx, q)
	progress.Stop()
	if err != nil {
		return err
	}
	defer c.printNotes(reply.Notes)
	return c.print(reply, func() {
		switch {
		case q.Log != "":
			printHits(c.out, reply)
		case q.Element != "":
			printElement(c.out, reply)
		case q.Origin != "":
			printOrigin(c.out, reply)
		default:
			printLines(c.out, reply, q.Against != nil)
		}
	})
}

func printHits(p *term.Printer, reply client.Reply) {
	p.Line("%s  %s", reply.Source, term.Dim(reply.Code))
	for _, hit := range reply.Hits {
		when := fmt.Sprintf("step %d, %6.0f ms", hit.Step, hit.TimeMS)
		if hit.Column > 0 {
			when += fmt.Sprint(", column ", hit.Column)
		}
		p.Line("  %s  %s", term.Dim(when), hit.Value)
	}
	if len(reply.Hits) == 0 {
		p.Line("  The line did not run.")
	}
}

func printLines(p *term.Printer, reply client.Reply, against bool) {
	rows := [][]string{{"LINE", "RAN", "CODE"}}
	if against {
		rows[0] = []string{"LINE", "RAN", "AGAINST", "CODE"}
	}
	for _, l := range reply.Lines {
		row := []string{strconv.Itoa(l.Line), strconv.Itoa(l.Count)}
		if l.Line == 0 {
			row = []string{fmt.Sprintf("(%d)", l.AgainstLine), "-"}
		}
		if l.Against != nil {
			row = append(row, strconv.Itoa(*l.Against))
		} else if against {
			row = append(row, "-")
		}
		rows = append(rows, append(row, l.Code))
	}
	switch p.Line("%s", reply.Source); {
	case len(rows) > 1:
		p.Table("  ", rows)
	case against:
		p.Line("  Each line ran as often in both.")
	default:
		p.Line("  No line ran.")
	}
}

func printElement(p *term.Printer, reply client.Reply) {
	p.Line("%s", reply.HTML)
	p.Line("%s %v × %v at %v, %v", term.Dim("Box:"), reply.Box.Width, reply.Box.Height, reply.Box.X, reply.Box.Y)
	if reply.MadeAt != "" {
		p.Line("%s %s", term.Dim("Made at"), reply.MadeAt)
	}
	section := func(title, name string, styles map[string]client.Style) {
		if name == "" && len(styles) == 0 {
			return
		}
		p.Line("%s %s", term.Dim(title), name)
		var rows [][]string
		for _, property := range slices.Sorted(maps.Keys(styles)) {
			style := styles[property]
			rows = append(rows, []string{property, term.Cut(style.Value, 32), style.Source, style.Rule})
		}
		p.Table("  ", rows)
	}
	section("Hidden by", reply.HiddenBy, reply.HideStyles)
	section("Covered by", strings.TrimSpace(reply.CoveredBy+"  "+reply.CoverMadeAt), reply.CoverStyles)
	section("Clipped by", reply.ClippedBy, reply.ClipStyles)
	section("Styles:", "", reply.Styles)
	if len(reply.Listeners) > 0 {
		p.Line("%s", term.Dim("Listeners:"))
	}
	for _, l := range reply.Listeners {
		p.Line("  %s on %s  %s  %s", l.Type, cmp.Or(l.On, "itself"), l.Source, term.Dim(l.Code))
	}
}

func printOrigin(p *term.Printer, reply client.Reply) {
	if p.Line("%s", quote(*reply.Text)); reply.WrittenAt != "" {
		p.Line("%s %s  %s", term.Dim("Written at"), reply.WrittenAt, term.Dim(reply.WrittenCode))
	}
	for i, f := range reply.Answers {
		if i == 0 || reply.Answers[i-1].Exchange != f.Exchange {
			p.Line("%s %s %s  %s", term.Dim("From"), f.Method, f.URL, term.Dim(fmt.Sprint("exchange ", f.Exchange)))
		}
		read := ""
		if f.ReadAt != "" {
			read = "read at " + f.ReadAt
		}
		p.Line("  %s = %s  %s", cmp.Or(f.Pointer, "the answer"), f.Value, term.Dim(read))
	}
	for _, a := range reply.Unsettled {
		p.Line("%s %s in %s", term.Warn("Unsettled:"), term.Count(a.Fields, "field"), a.URL)
	}
	if len(reply.Answers)+len(reply.Unsettled) == 0 {
		p.Line("This text does not depend on any field of a recorded answer.")
	}
}

// printLocals lists the variables at an error, under it.
func printLocals(p *term.Printer, locals map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(locals)) {
		p.Line("           %s %s", term.Dim(name+" ="), locals[name])
	}
}

// printLeads names the answers that a failed check's value may come from, under it.
func printLeads(p *term.Printer, leads []client.Lead, step int) {
	for _, lead := range leads {
		if lead.Step == step {
			p.Line("           %s %s %s %s", term.Dim("likely from"), lead.Method, term.Cut(lead.URL, maxText), term.Cut(lead.Fields, maxText))
		}
	}
}
