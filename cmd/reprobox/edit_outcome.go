package main

import (
	"context"
	"slices"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card"
)

// bugCheck tells whether a revision still shows its bug on the captured code.
type bugCheck struct {
	// Result is shown, not_shown or unknown.
	Result string `json:"result"`
	Reason string `json:"reason"`
}

// checkBug replays a revision. The revision stands whatever becomes of that.
func checkBug(ctx context.Context, c *cli, api *client.Client, parent client.Inspection, id string) *bugCheck {
	defer c.progress("Replaying the revision").Stop()
	run, err := api.Run(ctx, client.RunRequest{Card: id, Options: client.Options{Match: c.config.Match}, Baseline: &client.BaselineChoice{}})
	hadBug := slices.ContainsFunc(parent.Outcomes, func(o card.Outcome) bool { return o.Status == card.StepFailed || o.Status == card.StepStopped })

	switch {
	case err != nil:
		return &bugCheck{"unknown", "it could not be replayed: " + err.Error()}
	case run.Status == client.Errored:
		return &bugCheck{"unknown", "its replay broke: " + run.Reason}
	case run.Status == client.Passed && hadBug:
		return &bugCheck{"not_shown", "it no longer shows its bug: the captured code passes"}
	case run.Status == client.Passed:
		return &bugCheck{"not_shown", "the captured code passes, as it did in the capture"}
	case run.Status == client.Stopped && !stoppedInCapture(parent) && !slices.ContainsFunc(run.Checks, func(c client.Check) bool { return c.Status == client.Fail }):
		return &bugCheck{"unknown", "the captured code cannot follow the new steps, which were written for newer code; name that code with `run --app` or `verify --base`"}
	}
	return &bugCheck{"shown", "it shows a bug on the captured code: " + run.Reason}
}

func stoppedInCapture(in client.Inspection) bool {
	return slices.ContainsFunc(in.Outcomes, func(o card.Outcome) bool { return o.Status == card.StepStopped })
}
