package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

type shrinkFlags struct {
	options optionFlags
	out     outFile
	fixed   string
	request client.ShrinkRequest
}

func shrinkCommand(c *cli) *cobra.Command {
	var f shrinkFlags
	cmd := &cobra.Command{
		Use:   "shrink CARD -o FILE.card",
		Short: "Remove the steps and requests that a bug does not need",
		Long: `Remove steps and recorded requests from a failing card, as long as it still fails in the
same way. The result is a revision; the original stays.

shrink also keeps what a fix might need in order to pass. If you have the fix, name it
with --fixed, and shrink can remove more.

Exits 3 when the card passes, or when two replays of it differ.`,
		Example: "  reprobox shrink long.card -o short.card\n  reprobox shrink long.card -o short.card --fixed http://localhost:5173",
		Args:    takes(1, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return shrink(cmd.Context(), c, args[0], &f) },
	}
	f.options.addFlags(cmd)
	f.out.addFlags(cmd, "write the result to this `file`; it is kept in the store either way")
	flags := cmd.Flags()
	flags.StringVar(&f.fixed, "fixed", "", "remove something only if the card still passes on the fixed code at this `URL|DIR`")
	flags.BoolVar(&f.request.Smallest, "smallest", false, "also remove what only a fix might need; the result may then fail on the fixed code")
	flags.BoolVar(&f.request.KeepAnswers, "keep-answers", false, "keep every recorded answer that the remaining steps ask for")
	flags.IntVar(&f.request.Budget, "budget", 1000, "try at most `N` removals")
	cmd.MarkFlagsMutuallyExclusive("app", "fixed")
	c.addJSONFlag(cmd)
	return cmd
}

func shrink(ctx context.Context, c *cli, ref string, f *shrinkFlags) (err error) {
	req := f.request
	if req.Budget < 1 {
		return badInput("--budget is %d; give 1 or more", req.Budget)
	}
	if req.AppIsFixed = f.fixed != ""; req.AppIsFixed {
		f.options.App = f.fixed
	}
	if req.Options, err = f.options.resolve(c); err != nil {
		return err
	}
	if err := f.out.prepare(c); err != nil {
		return err
	}
	api, id, err := c.connectTo(ctx, ref)
	if err != nil {
		return err
	}
	req.Card = id
	progress := c.progress("Shrinking")
	x, err := api.Shrink(ctx, req, func(x client.Experiment) {
		progress.Set(fmt.Sprintf("Shrinking: %s, %s tried", x.Reason, term.Count(x.Done, "cut")))
	})
	progress.Stop()
	if err != nil {
		return err
	}
	if err := f.out.writeCard(ctx, api, x.Shrunk.Card.ID); err != nil {
		return err
	}
	defer c.printNotes(x.Notes)
	return c.print(x, func() { printShrunk(c, x, f.out.path) })
}

func printShrunk(c *cli, x client.Experiment, path string) {
	section := func(title string, parts []client.Part) {
		if len(parts) > 0 {
			c.out.Line("%s", term.Dim(title))
		}
		for _, part := range parts {
			c.out.Line("  %3v  %s", part.Number, term.Cut(part.Text, 120))
		}
	}
	s := x.Shrunk
	section("Steps removed:", s.RemovedSteps)
	section("Exchanges removed:", s.RemovedExchanges)
	section("Steps kept:", s.KeptSteps)
	c.out.Line("%s %s", term.Dim("Still fails at"), s.Failure)
	name := s.Card.Name
	if path != "" {
		name = c.shortPath(path)
	}
	c.out.Line("%s  %s  %s  %s", term.Good("saved"), name, x.Reason, term.Dim(term.Count(x.Done, "cut")+" tried, id "+short(s.Card.ID)))
}
