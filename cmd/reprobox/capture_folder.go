package main

import (
	"cmp"
	"context"

	"github.com/reprobox/reprobox/api/client"
)

// updateFolder updates one card after the other, since they share a real backend.
func updateFolder(ctx context.Context, c *cli, args []string, f *captureFlags) error {
	if len(args) > 0 || f.out.path != "" || f.draft {
		return badInput("%s is a folder, whose cards are updated in place, so a scenario, -o and --draft do not apply; name one card, or leave them out", f.update)
	}
	api, err := c.connect(ctx)
	if err != nil {
		return err
	}
	return eachCard(ctx, c, api, f.update, func(path, id string) error {
		old, err := api.InspectCard(ctx, id)
		if err != nil {
			return err
		}
		req := f.request(c)
		req.Update = id
		if req.Backend, err = liveBackend(ctx, c, api, id, true, &f.backend); err != nil {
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
			return cmp.Or(api.DiscardDraft(ctx, draft.ID), printUnchanged(c, path, id))
		case f.dryRun:
			return discardUpdate(ctx, c, api, draft, inPlace(c, path))
		}
		_, err = reviewAndSave(ctx, c, api, draft, inPlace(c, path), false)
		return err
	})
}

// discardUpdate says what an update would change, and keeps nothing.
func discardUpdate(ctx context.Context, c *cli, api *client.Client, draft client.Draft, out *outFile) error {
	if err := api.DiscardDraft(ctx, draft.ID); err != nil {
		return err
	}
	summary := client.CardSummary{Name: draft.Name, URL: draft.URL, Change: draft.Change, Diff: draft.Diff, Steps: draft.Steps, Exchanges: draft.Exchanges}
	return deliverCard(ctx, c, api, savedCard{CardSummary: summary, Run: draft.Run, DryRun: true}, out)
}
