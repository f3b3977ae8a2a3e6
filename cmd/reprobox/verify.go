package main

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

var verdictExits = map[client.Verdict]exitCode{
	client.Fixed:         exitPassed,
	client.StillFailing:  exitFailed,
	client.Diverged:      exitStopped,
	client.NotReproduced: exitStopped,
	client.NoCriterion:   exitBadInput,
	"":                   exitBroke,
}

func verifyCommand(c *cli) *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "verify CARD --app URL|DIR",
		Short: "Prove that your code fixes a card's bug",
		Long: `Prove that your code fixes a card's bug. The card is replayed twice: before, on the code
that it captured, and after, on --app. Both get their data from the card.

The verdict sets the exit code:
  0  fixed           it failed before; after, every check passes and nothing new went wrong
  1  still_failing   the app fails a check, stops at a step, throws a new error or sends a new write
  2  not_reproduced  it passes before too, so the card shows no bug
  2  diverged        the two runs differ in more than the code, so they prove nothing;
                     the reason says what to do
  3  no_criterion    the card has no check that an empty page would fail
  4  (no verdict)    one of the runs broke`,
		Example: "  reprobox verify checkout.card --app http://localhost:5173\n  reprobox verify checkout.card --app dist --base main-dist",
		Args:    takes(1, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return verify(cmd.Context(), c, args[0], &f) },
	}
	f.options.addFlags(cmd)
	f.backend.addFlags(cmd)
	cmd.Flags().StringVar(&f.changes.base, "base", "", "run \"before\" on this code (`URL|DIR`), not on the captured code; use it when the card holds a build and --app is a dev server")
	cmd.Flags().BoolVar(&f.options.Live, "live", false, "also run the app against the real backend; that run does not change the verdict")
	cmd.Flags().BoolVar(&f.options.Trace, "trace", false, "keep a screenshot and a DOM snapshot of each step")
	cmd.Flags().StringVar(&f.out, "out", "", "write each run's run.json and frames into this `folder`, under before/ and after/")
	c.addJSONFlag(cmd)
	return cmd
}

func verify(ctx context.Context, c *cli, ref string, f *runFlags) error {
	options, err := f.options.resolve(c)
	if err != nil {
		return err
	}
	if options.App == "" {
		return badInput("verify needs the code under test; add --app with a dev server's URL or a build's folder")
	}
	if err := prepareOutDir(c, &f.out); err != nil {
		return err
	}
	api, id, err := c.connectTo(ctx, ref)
	if err != nil {
		return err
	}
	backend, err := liveBackend(ctx, c, api, id, options.Live, &f.backend)
	if err != nil {
		return err
	}
	progress := c.progress("Running the captured code and the app")
	v, err := api.Verify(ctx, client.VerifyRequest{Card: id, Options: options, Base: appAddress(c, f.changes.base), Backend: backend})
	progress.Stop()
	if err != nil {
		return err
	}
	for name, run := range map[string]*client.Run{"before": &v.Before, "after": &v.After, "live": v.Live} {
		if run == nil || f.out == "" {
			continue
		}
		if err := saveEvidence(ctx, api, run, filepath.Join(f.out, name)); err != nil {
			return err
		}
	}
	if err := c.print(v, func() { printVerification(c, v) }); err != nil {
		return err
	}
	if code, known := verdictExits[v.Verdict]; known {
		return code
	}
	return exitBroke
}

func printVerification(c *cli, v client.Verification) {
	section := func(title string, run client.Run) {
		c.out.Line("%s", term.Dim(title))
		printRun(c, run)
		c.out.Line("")
	}
	section("Before, on "+cmp.Or(c.shortPath(v.Before.Options.App), "the captured code")+":", v.Before)
	section("After, on "+c.shortPath(v.After.Options.App)+":", v.After)
	if v.Live != nil {
		section("Live, against the real backend (no part of the verdict):", *v.Live)
	}
	listSome(c.out, v.Changed, func(file string) { c.out.Line("  %s  %s", term.Dim("differs"), file) })
	c.out.Line("%s  %s", styledVerdict(v.Verdict), v.Reason)
}

func styledVerdict(verdict client.Verdict) term.Styled {
	switch verdict {
	case client.Fixed:
		return term.Good(string(verdict))
	case "":
		return term.Bad("no verdict")
	default:
		return term.Bad(string(verdict))
	}
}
