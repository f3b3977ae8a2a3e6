package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/report"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func compareCommand(c *cli) *cobra.Command {
	var pixels pixelFlags
	var out string
	var files reportFlags
	cmd := &cobra.Command{
		Use:   "compare RUN RUN",
		Short: "Show how two runs of a card differ",
		Long: `Show how the second run differs from the first: the first step with a difference, then
checks, requests, console messages, the page's text and its pixels.

Exits 0 when they are the same, 1 when they differ, and 2 when they cannot be compared,
such as runs of different cards or from different browsers.`,
		Example: `  reprobox compare 4kq2 x7fm --out diffs --mask 0,0,200,40`,
		Args:    takes(2, 2),
	}
	cmd.RunE = c.withAPI(func(ctx context.Context, api *client.Client, args []string) error {
		options, err := pixels.resolve(cmd)
		if err := cmp.Or(err, prepareOutDir(c, &out), files.prepare(c)); err != nil {
			return err
		}
		comparison, err := api.Compare(ctx, client.CompareRequest{Before: args[0], After: args[1], Pixels: *cmp.Or(options, &client.PixelOptions{})})
		if err != nil {
			return err
		}
		paths, err := saveDiffs(ctx, api, comparison.Frames, out)
		if err := cmp.Or(err, reportComparison(ctx, api, comparison, &files)); err != nil {
			return err
		}
		if err := c.print(comparison, func() { printComparison(c, comparison, paths) }); err != nil {
			return err
		}
		return map[client.Likeness]exitCode{client.Different: exitFailed, client.NotComparable: exitStopped}[comparison.Result]
	})
	pixels.addFlags(cmd)
	cmd.Flags().StringVar(&out, "out", "", "write both pictures and a diff image of each changed frame into this `folder`")
	cmd.Flags().StringVar(&files.html.path, "html", "", "write a self-contained HTML report to this `file`")
	c.addJSONFlag(cmd)
	return cmd
}

func reportComparison(ctx context.Context, api *client.Client, comparison client.Comparison, files *reportFlags) error {
	if !files.wanted() {
		return nil
	}
	run, err := api.GetRun(ctx, comparison.After, 0)
	if err != nil {
		return err
	}
	return files.write(ctx, api, []report.Entry{{Run: run, Comparison: &comparison}})
}

// saveDiffs writes NAME.before.png, NAME.after.png and NAME.diff.png for each
// frame that differs, and returns the paths of the diff images by their hashes.
func saveDiffs(ctx context.Context, api *client.Client, diffs []client.FrameDiff, dir string) (map[string]string, error) {
	paths, names := map[string]string{}, uniqueNames{}
	for _, diff := range diffs {
		if dir == "" || diff.Result == client.Same {
			continue
		}
		base := filepath.Join(dir, names.take(diff.Name))
		for role, sha256 := range map[string]string{"before": diff.Before, "after": diff.After, "diff": diff.Diff} {
			if sha256 == "" {
				continue
			}
			if err := saveBlob(ctx, api, sha256, base+"."+role+".png"); err != nil {
				return nil, err
			}
		}
		if diff.Diff != "" {
			paths[diff.Diff] = base + ".diff.png"
		}
	}
	return paths, nil
}

// uniqueNames makes file names that stay apart where case does not count.
type uniqueNames map[string]bool

func (taken uniqueNames) take(name string) string {
	free := fileName(name)
	for n := 2; taken[strings.ToLower(free)]; n++ {
		free = fmt.Sprint(fileName(name), "-", n)
	}
	taken[strings.ToLower(free)] = true
	return free
}

func styledLikeness(result client.Likeness) term.Styled {
	switch result {
	case client.Same:
		return term.Good(string(result))
	case client.Different:
		return term.Bad(string(result))
	default:
		return term.Warn(string(result))
	}
}

func printComparison(c *cli, comparison client.Comparison, paths map[string]string) {
	p := c.out
	p.Line("%s  %s", styledLikeness(comparison.Result),
		term.Dim(fmt.Sprintf("run %s (%s), then %s (%s)", comparison.Before, comparison.BeforeStatus, comparison.After, comparison.AfterStatus)))
	if comparison.Reason != "" {
		p.Line("  %s", comparison.Reason)
	}
	for _, note := range comparison.Notes {
		p.Line("  %s", term.Dim(note))
	}
	for _, change := range comparison.Checks {
		p.Line("  check    %s: %s, then %s", change.Name, checkOutcome(change.Before), checkOutcome(change.After))
	}
	for _, change := range comparison.Requests {
		p.Line("  request  step %v, %s %s: %s, then %s", change.Step, change.Method, term.Cut(change.URL, maxText),
			calls(change.Before, change.BeforeAnswers), calls(change.After, change.AfterAnswers))
	}
	for _, change := range comparison.Console {
		p.Line("  console  %s %s: %s, then %v", change.Level, quote(change.Text), term.Count(change.Before, "time"), change.After)
	}
	const outlineLines = 20
	shown := comparison.Outline[:min(len(comparison.Outline), outlineLines)]
	for _, change := range shown {
		sign := term.Bad("-")
		if change.Added {
			sign = term.Good("+")
		}
		p.Line("  outline  %s %s", sign, term.Cut(strings.TrimSpace(change.Text), maxText))
	}
	if more := len(comparison.Outline) - len(shown) + comparison.OutlineOmitted; more > 0 {
		p.Line("           %s", term.Dim(fmt.Sprintf("and %d more; see --json", more)))
	}
	for _, diff := range comparison.Frames {
		p.Line("  frame    %s: %s  %s", diff.Name, cmp.Or(diff.Reason, string(diff.Result)), c.shortPath(paths[diff.Diff]))
	}
}

func checkOutcome(check *client.Check) string {
	if check == nil {
		return "not reached"
	}
	return fmt.Sprintf("%s with %s", check.Status, quote(check.Actual))
}

func calls(count int, answers []string) string {
	if len(answers) == 0 {
		return term.Count(count, "call")
	}
	return fmt.Sprintf("%s (%s)", term.Count(count, "call"), term.Cut(strings.Join(answers, ", "), maxText))
}
