package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

const maxRepeat = 10_000

type runFlags struct {
	options optionFlags
	backend backendFlags
	repeat  int
	out     string
	shard   string
	reports reportFlags
	bisect  bool
	changes changeFlags

	baselines   string
	noBaselines bool
}

func runCommand(c *cli) *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run CARD|DIR...",
		Short: "Replay cards without the network, and report their checks",
		Long: `Replay cards without the network, and report their checks. Each request is answered from
the card. One that the card cannot answer is a miss: it fails in the page and is listed.

A folder stands for all the cards under it, which run in parallel. A scenario (FILE.json)
in place of a card runs against its real backend, and saves no card.

Exits with the highest code of all its runs:
  0  every check passed
  1  a check failed, a frame differs from its baseline, or repeats differ; with --app also
     a new uncaught error or a new write; with --strict also a miss
  2  a step could not run
  3  the input is wrong, or the app does not answer
  4  reprobox or its browser broke`,
		Example: `  reprobox run checkout.card --repeat 10
  reprobox run checkout.card --app http://localhost:5173 --out evidence
  reprobox run cards --app dist --baselines baselines --junit junit.xml --html report.html
  reprobox run checkout.card --overlay '{"pattern": "GET /api/cart", "status": 500}'`,
		Args: takes(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error { return runCards(cmd.Context(), c, args, &f) },
	}
	f.options.addFlags(cmd)
	f.backend.addFlags(cmd)
	flags, options := cmd.Flags(), &f.options.Options
	flags.BoolVar(&options.State, "state", false, "skip the steps, and open the page with the cookies and storage that the capture ended with")
	flags.BoolVar(&options.Strict, "strict", false, "fail when the card cannot answer a request")
	flags.BoolVar(&options.Trace, "trace", false, "keep a screenshot and a DOM snapshot of each step")
	flags.BoolVar(&options.Measure, "measure", false, "look for layout faults on the final page: overflow, low contrast, small targets and more")
	flags.BoolVar(&options.Decisions, "decisions", false, "log when the clock moved and each answer was sent, to find where two runs begin to differ")
	flags.BoolVar(&options.Live, "live", false, "run the card's steps against the real backend, and not from its recorded answers")
	flags.IntVar(&f.repeat, "repeat", 1, "run each card `N` times, and fail unless all runs give the same frames")
	flags.StringVar(&f.out, "out", "", "write run.json and the frames, as PNG files, into this `folder`")
	flags.StringVar(&f.shard, "shard", "", "split the cards into n parts and run only part i (`i/n`), for parallel CI jobs")
	flags.StringVar(&f.baselines, "baselines", "", "compare frames with the baselines in this `folder`, not with those in the store")
	flags.BoolVar(&f.noBaselines, "no-baselines", false, "do not compare frames with any baseline")
	flags.BoolVar(&f.bisect, "bisect", false, "exit 125 in place of 2, 3 and 4, so that git bisect run skips the commit")
	cmd.MarkFlagsMutuallyExclusive("baselines", "no-baselines")
	cmd.MarkFlagsMutuallyExclusive("decisions", "live")
	f.reports.addFlags(cmd)
	f.changes.addFlags(cmd, options)
	c.addJSONFlag(cmd)
	return cmd
}

func runCards(ctx context.Context, c *cli, refs []string, f *runFlags) error {
	if f.repeat < 1 || f.repeat > maxRepeat {
		return badInput("--repeat is %d; give a number from 1 to %d", f.repeat, maxRepeat)
	}
	f.options.Live = f.options.Live || !slices.ContainsFunc(refs, func(ref string) bool { return !isScenario(ref) })
	options, err := f.options.resolve(c)
	if err != nil {
		return err
	}
	if refs, err = f.changes.takeFiles(c, refs); err != nil {
		return err
	}
	all, err := expandFolders(c, refs)
	if err != nil {
		return err
	}
	s := &suite{cli: c, runFlags: f}
	if len(refs) == 1 && c.isFolder(refs[0]) {
		s.folder = refs[0]
	}
	options.Coverage = options.Coverage || f.changes.files.given || !slices.Equal(all, refs)
	if refs, err = shardOf(all, f.shard); err != nil {
		return err
	} else if len(refs) == 0 {
		c.log.Line("Shard %s has nothing to run: the other shards take the %s.", f.shard, term.Count(len(all), "card"))
	}
	if s.baselines, err = openBaselines(c, f.baselines); err != nil {
		return err
	}
	if err := cmp.Or(prepareOutDir(c, &f.out), f.reports.prepare(c)); err != nil {
		return err
	}
	if s.api, err = c.connect(ctx); err != nil {
		return err
	}
	for _, ref := range refs {
		if err := s.add(ctx, ref, options); err != nil {
			return s.conclude(ctx, err)
		}
	}
	if err := s.keepAffected(ctx); err != nil {
		return s.conclude(ctx, err)
	}
	return s.conclude(ctx, s.play(ctx))
}

// forBisect turns the codes that say nothing about a commit into the one that
// `git bisect run` skips. It reads args itself, for they may not have parsed.
func forBisect(root *cobra.Command, args []string, code int) int {
	const skip = 125
	cmd, _, _ := root.Find(args)
	asked := slices.Contains(args, "--bisect") || slices.Contains(args, "--bisect=true")
	if asked && cmd != nil && cmd.Name() == "run" && code >= int(exitStopped) && code <= int(exitBroke) {
		return skip
	}
	return code
}

func runRequest(ctx context.Context, c *cli, api *client.Client, ref string, options client.Options, flags *backendFlags) (client.RunRequest, error) {
	req := client.RunRequest{Options: options}
	var err error
	if isScenario(ref) {
		if req.Scenario, req.Files, err = client.ReadScenario(c.path(ref)); err != nil {
			return req, err
		}
		req.Options.Live = true
		req.Backend, err = flags.forScenario(c, req.Scenario, c.path(ref))
		return req, err
	}
	if req.Card, err = c.resolveCard(ctx, api, ref); err != nil {
		return req, err
	}
	req.Backend, err = liveBackend(ctx, c, api, req.Card, options.Live, flags)
	return req, err
}

func isScenario(ref string) bool {
	extension := strings.ToLower(filepath.Ext(ref))
	return !client.IsLink(ref) && (extension == ".json" || extension == ".jsonc")
}

// liveBackend returns what a card needs to meet its real backend, if it is to.
func liveBackend(ctx context.Context, c *cli, api *client.Client, id string, live bool, flags *backendFlags) (client.Backend, error) {
	if !live {
		if flags.server.given() {
			return client.Backend{}, badInput("the --mcp flags name a real server, but a replay takes its answers from the card; add --live, or leave them out")
		}
		if flags.profile != "" {
			return client.Backend{}, badInput("--profile signs in to a real backend, but a replay takes its answers from the card; add --live, or leave it out")
		}
		if len(flags.fills) == 0 {
			return client.Backend{}, nil
		}
	}
	inspection, err := api.InspectCard(ctx, id)
	if err != nil {
		return client.Backend{}, err
	}
	if !live {
		// A route's server gets only what --fill names, and no variable that the card does.
		backend, err := flags.forJourney(c, make([]card.Step, len(inspection.Journey)))
		return client.Backend{Fills: backend.Fills, Env: backend.Env}, err
	}
	return flags.forJourney(c, inspection.Journey)
}

// evidenceDir gives each of several runs a folder of its own.
func evidenceDir(out string, run client.Run, runs int) string {
	if out == "" || runs == 1 {
		return out
	}
	return filepath.Join(out, fileName(run.Name)+"-"+run.ID)
}
