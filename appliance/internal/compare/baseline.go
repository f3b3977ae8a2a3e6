package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Departure says how a run's options keep a baseline from applying to it, or is "".
func Departure(baseline evidence.Baseline, options evidence.Options) string {
	switch {
	case options.Live:
		return "the run is live, and the baseline is of a replay"
	case len(options.Overlays) > 0:
		return "the run has overlays, which change the card's answers"
	case options.State != baseline.State:
		return "only one of the run and the baseline restored the saved state"
	case !slices.Equal(options.Routes, baseline.Routes):
		return fmt.Sprintf("the baseline's routes (%s) are not the run's (%s)", routes(baseline.Routes), routes(options.Routes))
	}
	return ""
}

// Baseline compares the frames of a run that has ended with a baseline's.
func Baseline(baseline evidence.Baseline, run evidence.Run, pictures Pictures) (evidence.BaselineCheck, error) {
	check := evidence.BaselineCheck{Against: baseline, Result: evidence.NotComparable}
	if check.Reason = Departure(baseline, run.Options); check.Reason != "" {
		return check, nil
	}
	const add = "look at it, then add it with `reprobox baseline promote %s --baselines DIR`"
	if len(baseline.Frames) == 0 {
		check.Result = evidence.Different
		for _, frame := range run.Frames {
			check.Frames = append(check.Frames, evidence.FrameDiff{Name: frame.Name, Result: evidence.Different, After: frame.SHA256, Reason: "it has no baseline; " + fmt.Sprintf(add, run.ID)})
			check.Reason = cmp.Or(check.Reason, fmt.Sprintf("frame %q has no baseline; "+add, frame.Name, run.ID))
		}
		return check, nil
	}
	if baseline.Renderer.Fingerprint != run.Renderer.Fingerprint {
		check.Reason = fmt.Sprintf("the baseline is from another renderer (%s), so its pixels cannot be compared; run in the container image that drew it, promote this run, or add --no-baselines",
			rendererChange(baseline.Renderer, run.Renderer))
		return check, nil
	}
	var err error
	if check.Frames, err = frameDiffs(baseline.Frames, run.Frames, pictures, baseline.Pixels); err != nil {
		return check, err
	}
	check.Result = evidence.Same
	for i, diff := range slices.Backward(check.Frames) {
		if diff.Before == "" {
			check.Frames[i].Reason = "the baseline has no such frame"
		} else if diff.After == "" {
			check.Frames[i].Reason = "the run did not take it"
		}
		if diff.Result != evidence.Same {
			check.Result, check.Reason = evidence.Different, fmt.Sprintf("frame %q differs from its baseline: %s", diff.Name, check.Frames[i].Reason)
		}
	}
	return check, nil
}
