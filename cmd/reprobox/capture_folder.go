package main

import (
	"cmp"
	"context"

	"github.com/reprobox/reprobox/api/client"
)

// updateFolder updates one card after the other, since they share a real backend.
func (c *cli) updateFolder(ctx context.Context, args []string, f *captureFlags) error {
	if len(args) > 0 || f.out.path != "" || f.draft {
		return badInput("%s is a folder, whose cards are updated in place, so a scenario, -o and --draft do not apply; name one card, or leave them out", f.update)
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	return c.eachCard(ctx, api, f.update, func(path, id string) error {
		old, err := api.InspectCard(ctx, id)
		if err != nil {
			return err
		}
		req := f.request(c)
		req.Update = id
		if req.Backend, err = c.liveBackend(ctx, api, id, true, &f.backend); err != nil {
			return err
		}
		progress := c.progress("Updating " + path)
		draft, err := api.Capture(ctx, req)
		progress.Stop()
		switch {
		case err != nil:
			return err
		case draft.Run != nil && draft.Run.Status == client.Stopped && !stoppedInCapture(old):
			c.log.Line("%s  %s is left as it is: %s", styledStatus(client.Stopped), path, draft.Run.Reason)
			return cmp.Or[error](api.DiscardDraft(ctx, draft.ID), exitStopped)
		case draft.Exchanges == old.Exchanges:
			return cmp.Or(api.DiscardDraft(ctx, draft.ID), c.unchanged(path, id))
		case f.dryRun:
			return c.discardUpdate(ctx, api, draft, c.inPlace(path))
		}
		_, err = c.reviewAndSave(ctx, api, draft, c.inPlace(path), false)
		return err
	})
}

// discardUpdate says what an update would change, and keeps nothing.
func (c *cli) discardUpdate(ctx context.Context, api *client.Client, draft client.Draft, out *outFile) error {
	if err := api.DiscardDraft(ctx, draft.ID); err != nil {
		return err
	}
	summary := client.CardSummary{Name: draft.Name, URL: draft.URL, Change: draft.Change, Diff: draft.Diff, Steps: draft.Steps, Exchanges: draft.Exchanges}
	return c.deliverCard(ctx, api, savedCard{CardSummary: summary, Run: draft.Run, DryRun: true}, out)
}
