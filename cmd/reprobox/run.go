package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/reprobox/reprobox/api/client"
)

const (
	maxRepeat = 10_000
	// runsInFlight keeps a fleet's workers busy without filling its queue.
	runsInFlight = 32
)

type runFlags struct {
	options optionFlags
	backend backendFlags
	repeat  int
	out     string
}

func (c *cli) runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run CARD...",
		Short: "Replay cards, sealed from the network",
		Long: `Replay cards, sealed from the network. A scenario (FILE.json) in place of a card
runs live against its backend, with the same evidence and no card.

Exits 0 when all passed, 1 when a check failed or repeats differed, 2 when a step
could not run, 3 on bad input, 4 when the appliance or the browser broke.`,
		Example: `  reprobox run checkout.card --repeat 10
  reprobox run checkout.card --app http://localhost:5173 --out evidence
  reprobox run checkout.card --overlay '{"pattern": "GET /api/cart", "status": 500}'`,
		Args: takes(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args, &f) },
	}
	f.options.addFlags(cmd)
	f.backend.addFlags(cmd)
	flags, options := cmd.Flags(), &f.options.Options
	flags.BoolVar(&options.State, "state", false, "restore the saved final state in place of the journey")
	flags.BoolVar(&options.Strict, "strict", false, "fail when a request misses")
	flags.BoolVar(&options.Trace, "trace", false, "keep a picture and a DOM snapshot of each step")
	flags.BoolVar(&options.Measure, "measure", false, "measure the final page: overflow, contrast, small targets and more")
	flags.BoolVar(&options.Live, "live", false, "run the journey against the real backend")
	flags.IntVar(&f.repeat, "repeat", 1, "run each card `N` times and compare the frames")
	flags.StringVar(&f.out, "out", "", "write frames and evidence into this `folder`")
	c.addJSONFlag(cmd)
	return cmd
}

func (c *cli) run(ctx context.Context, refs []string, f *runFlags) error {
	if f.repeat < 1 || f.repeat > maxRepeat {
		return badInput("--repeat is %d; give a number from 1 to %d", f.repeat, maxRepeat)
	}
	options, err := f.options.resolve(c)
	if err != nil {
		return err
	}
	if err := c.prepareOutDir(&f.out); err != nil {
		return err
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	requests := make([]client.RunRequest, len(refs))
	for i, ref := range refs {
		if requests[i], err = c.runRequest(ctx, api, ref, options, &f.backend); err != nil {
			return err
		}
	}
	progress := c.progress("Running")
	defer progress.Stop()
	worst, ended := exitPassed, 0
	var repeats []client.Run
	err = runAll(ctx, api, requests, f.repeat, func(run client.Run) error {
		ended++
		progress.Set(fmt.Sprintf("Running, %d of %d done", ended, len(requests)*f.repeat))
		err := saveEvidence(ctx, api, &run, evidenceDir(f.out, run, len(requests)*f.repeat))
		if err != nil {
			return err
		}
		worst = max(worst, exitFor(run.Status))
		repeats = append(repeats, run)
		progress.Aside(func() {
			err = c.reportRepeat(repeats)
			if len(repeats) == f.repeat {
				worst = max(worst, c.reportStability(repeats))
				repeats = nil
			}
		})
		return err
	})
	if err != nil {
		return err
	}
	return worst
}

func (c *cli) runRequest(ctx context.Context, api *client.Client, ref string, options client.Options, flags *backendFlags) (client.RunRequest, error) {
	req := client.RunRequest{Options: options}
	var err error
	if extension := strings.ToLower(filepath.Ext(ref)); !client.IsLink(ref) && (extension == ".json" || extension == ".jsonc") {
		if req.Scenario, req.Files, err = client.ReadScenario(c.path(ref)); err != nil {
			return req, err
		}
		req.Options.Live = true
		req.Backend, err = flags.forScenario(c, req.Scenario)
		return req, err
	}
	if req.Card, err = c.resolveCard(ctx, api, ref); err != nil {
		return req, err
	}
	req.Backend, err = c.liveBackend(ctx, api, req.Card, options.Live, flags)
	return req, err
}

// liveBackend returns what a card needs to meet its real backend, if it is to.
func (c *cli) liveBackend(ctx context.Context, api *client.Client, id string, live bool, flags *backendFlags) (client.Backend, error) {
	if !live {
		if flags.profile != "" || len(flags.fills) > 0 {
			return client.Backend{}, badInput("--profile and --fill apply to a real backend, and a replay has none; add --live, or leave them out")
		}
		return client.Backend{}, nil
	}
	inspection, err := api.InspectCard(ctx, id)
	if err != nil {
		return client.Backend{}, err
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

// runAll runs each request repeat times, in parallel, and reports the runs in order.
func runAll(ctx context.Context, api *client.Client, requests []client.RunRequest, repeat int, report func(client.Run) error) error {
	group, ctx := errgroup.WithContext(ctx)
	pending := make(chan chan client.Run, runsInFlight)
	group.Go(func() error {
		defer close(pending)
		for i := range len(requests) * repeat {
			result := make(chan client.Run, 1)
			select {
			case pending <- result:
			case <-ctx.Done():
				return ctx.Err()
			}
			group.Go(func() error {
				run, err := api.Run(ctx, requests[i/repeat])
				if err == nil {
					result <- run
				}
				return err
			})
		}
		return nil
	})
	group.Go(func() error {
		for result := range pending {
			select {
			case run := <-result:
				if err := report(run); err != nil {
					return err
				}
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	return group.Wait()
}
