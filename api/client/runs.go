package client

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/reprobox/reprobox/api/client/internal/rest"
	"github.com/reprobox/reprobox/appliance/model"
)

// Asking for runs, and lists of them.
type (
	RunRequest = model.RunRequest
	RunSummary = model.RunSummary
	RunList    = model.RunList
)

const (
	// longPoll is short enough for the proxies that may stand before an appliance.
	longPoll    = 30 * time.Second
	cancelGrace = 3 * time.Second
)

// Run starts a run and waits for its end; it cancels the run when ctx ends
// first. Unless req names a tunnel, it lends what the options name on this machine.
func (c *Client) Run(ctx context.Context, req RunRequest) (Run, error) {
	lent := req.Options
	lent.Live = lent.Live || req.Scenario != nil
	release, err := c.lendWith(ctx, &req.Tunnel, lent, &req.Backend)
	if err != nil {
		return Run{}, err
	}
	defer release()
	id, err := c.StartRun(ctx, req)
	if err != nil {
		return Run{}, err
	}
	run, err := c.WaitRun(ctx, id)
	c.cancelAbandoned(ctx, id)
	return run, err
}

// cancelAbandoned cancels runs if their caller has given up on them.
func (c *Client) cancelAbandoned(ctx context.Context, ids ...string) {
	if ctx.Err() == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelGrace)
	defer cancel()
	for _, id := range ids {
		_ = c.CancelRun(ctx, id) // The run's own deadline ends it otherwise.
	}
}

// StartRun queues a run and returns its id.
func (c *Client) StartRun(ctx context.Context, req RunRequest) (string, error) {
	created, err := decode[model.Created](c.rest.StartRun(ctx, req))
	return created.ID, err
}

// GetRun returns a run once it has ended, or as it stands after wait.
func (c *Client) GetRun(ctx context.Context, id string, wait time.Duration) (Run, error) {
	return decode[Run](c.rest.GetRun(ctx, id, &rest.GetRunParams{Wait: wait.String()}))
}

// WaitRun returns a run once it has ended. A run outlives its server, so WaitRun
// waits up to a minute for one that is away.
func (c *Client) WaitRun(ctx context.Context, id string) (run Run, err error) {
	err = poll(ctx, func() (bool, error) {
		run, err = c.GetRun(ctx, id, longPoll)
		return run.Status.Ended(), err
	})
	if isOutage(err) {
		err = fmt.Errorf("%w\nThe run is kept; `reprobox show %s` gives its result once the appliance is back", err, id)
	}
	return run, err
}

// CancelRun ends a run with the error code cancelled, unless it has ended already.
func (c *Client) CancelRun(ctx context.Context, id string) error {
	return discard(c.rest.CancelRun(ctx, id))
}

// RunQuery selects runs. Its zero value is the first page of all.
type RunQuery struct {
	// Card is an id, or the start of one.
	Card string
	Page
}

// ListRuns returns the runs that fit a query, newest first.
func (c *Client) ListRuns(ctx context.Context, query RunQuery) (RunList, error) {
	return decode[RunList](c.rest.ListRuns(ctx, &rest.ListRunsParams{Card: query.Card, Limit: query.Limit, Cursor: query.Cursor}))
}

// Blob streams a frame, a snapshot or a download that a run names by its hash.
func (c *Client) Blob(ctx context.Context, sha256 string) (io.ReadCloser, error) {
	return stream(c.rest.GetBlob(ctx, sha256))
}
