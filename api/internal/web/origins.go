package web

import (
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// originView is a failed check, and the answers that hold what it found.
type originView struct {
	evidence.Check
	Leads []evidence.Lead
	// Provable is set when the appliance can replay the run on its own: it has no way to an app.
	Provable bool
}

func originsOf(run evidence.Run, journey []card.Step) (views []originView) {
	if run.Options.Live || len(run.Options.Routes) > 0 {
		return nil
	}
	for _, check := range run.Checks {
		if check.Status == evidence.Fail && check.Step >= 1 && check.Step <= len(journey) && journey[check.Step-1].FoundValue(check.Actual) {
			leads := slices.DeleteFunc(slices.Clone(run.Leads), func(l evidence.Lead) bool { return l.Step != check.Step })
			views = append(views, originView{check, leads, run.Options.App == ""})
		}
	}
	return views
}
