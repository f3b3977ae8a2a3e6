package play

import (
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/harm"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// judgeHarm fails a run on an app that throws or writes what the capture did not. A card may not
// know all that its own code does, as when it was imported or is played with overlays. So what
// looks new is looked for in a run of the captured code too, which control plays.
func judgeHarm(c *card.Card, options evidence.Options, run *evidence.Run, control func() (evidence.Run, error)) error {
	suspects := harm.Suspects(c, *run)
	if len(suspects) == 0 {
		return nil
	}
	// A route's server would get every write twice.
	if !reachesServer(options) {
		captured, err := control()
		if err != nil && fault.Explain(err).Code != stage.CodePageHung {
			return err
		}
		suspects = harm.Without(suspects, captured)
	}
	if run.Harm = suspects; len(suspects) > 0 && run.Status == evidence.Passed {
		run.Status, run.Reason = evidence.Failed, suspects[0].String()
	}
	return nil
}
