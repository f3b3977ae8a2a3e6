package main

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/reprobox/reprobox/api/client"
)

// runsInFlight keeps a fleet's workers busy without filling its queue.
const runsInFlight = 32

type outcome struct {
	run client.Run
	err error
}

// inOrder starts count runs in parallel, and tells of each in turn. An error from tell ends them all.
func inOrder(ctx context.Context, count int, start func(context.Context, int) (client.Run, error), tell func(int, outcome) error) error {
	group, ctx := errgroup.WithContext(ctx)
	pending := make(chan chan outcome, runsInFlight)
	group.Go(func() error {
		defer close(pending)
		for i := range count {
			result := make(chan outcome, 1)
			select {
			case pending <- result:
			case <-ctx.Done():
				return ctx.Err()
			}
			group.Go(func() error {
				run, err := start(ctx, i)
				result <- outcome{run, err}
				return nil
			})
		}
		return nil
	})
	group.Go(func() error {
		i := 0
		for result := range pending {
			if err := tell(i, <-result); err != nil {
				return err
			}
			i++
		}
		return nil
	})
	return group.Wait()
}

// runAll runs each request repeat times, and ends at the first that is refused.
func runAll(ctx context.Context, api *client.Client, requests []client.RunRequest, repeat int, report func(client.Run) error) error {
	start := func(ctx context.Context, i int) (client.Run, error) { return api.Run(ctx, requests[i/repeat]) }
	return inOrder(ctx, len(requests)*repeat, start, func(_ int, o outcome) error {
		if o.err != nil {
			return o.err
		}
		return report(o.run)
	})
}
