package experiments

import (
	"context"
	"errors"
	"slices"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/internal/symptom"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func watchJourney(ctx context.Context, st *stage.Stage, s setup, t *symptom.Trial) error {
	done := 0
	for until := 0; until <= len(s.card.Journey); until++ {
		if err := st.Play(ctx, until, nil); err != nil && !errors.Is(err, stage.ErrManual) {
			return err
		}
		if done, _ = st.Position(); done < until {
			break
		}
		if err := look(ctx, st, done, t); err != nil {
			return err
		}
	}
	// An answer that was held may come after the last check has passed.
	rest := []card.Step{{Action: card.Wait, MS: restMS(s.options.Overlays)}}
	if rest[0].MS > lingerMS {
		rest = append(rest, card.Step{Action: card.Capture, Name: "at rest"})
	}
	for _, step := range rest {
		if _, err := st.Act(ctx, step); err != nil {
			return err
		}
	}
	return look(ctx, st, done, t)
}

// restMS is how long a page may take to come to rest after its last step.
func restMS(overlays []evidence.Overlay) int {
	heldMS := 0
	for _, overlay := range overlays {
		heldMS = max(heldMS, overlay.DelayMS)
	}
	return heldMS + lingerMS
}

// look measures the page only when its outline has changed, which spares most steps.
func look(ctx context.Context, st *stage.Stage, step int, t *symptom.Trial) error {
	seen, err := st.Observe(ctx, page.OutlineOptions{MaxNodes: sightNodes, MaxText: 2000})
	if err != nil {
		return err
	}
	sight, last := symptom.Sight{Step: step, URL: seen.URL, Nodes: seen.Nodes}, t.Last()
	if len(t.Sights) > 0 && last.URL == sight.URL && last.Step != step && slices.Equal(last.Lines(), sight.Lines()) {
		sight.Measurements = last.Measurements
	} else if sight.Measurements, err = st.Measure(ctx); err != nil && fault.Is[*stage.Error](err) {
		return err // Any other error is a page that left meanwhile.
	}
	t.Sights = append(t.Sights, sight)
	return nil
}

// withoutExtraSteps counts the wait after a journey to its last step.
func withoutExtraSteps(run *evidence.Run, steps int) {
	run.Steps = run.Steps[:min(len(run.Steps), steps)]
	for i := range run.Frames {
		run.Frames[i].Step = min(run.Frames[i].Step, steps)
	}
	for i := range run.Console {
		run.Console[i].Step = min(run.Console[i].Step, steps)
	}
	for i := range run.Requests {
		run.Requests[i].Step = min(run.Requests[i].Step, steps)
	}
	for i := range run.Misses {
		run.Misses[i].Step = min(run.Misses[i].Step, steps)
	}
}
