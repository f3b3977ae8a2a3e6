package verdicts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const addServe = "add --serve COMMAND"

// outsideTheSeal finds data that was not the card's, on which a wrong fix may happen to pass.
func outsideTheSeal(_, after evidence.Run) string {
	switch {
	case after.Pages.Unsealed != "":
		return fmt.Sprintf("the app passed, but not on the card's data: %s came from a server that reprobox did not start; "+
			"for a proof, %s to the capture and to verify", after.Pages.Unsealed, addServe)
	case after.Server != nil && len(after.Server.Outside) > 0:
		return fmt.Sprintf("the app passed, but not on the card's data: its server used %s, which a card cannot record or replay", strings.Join(after.Server.Outside, " and "))
	}
	return ""
}

// withServerFacts puts what the app's server did before the step that it broke, and says what was left untested.
func withServerFacts(verdict model.Verdict, reason string, before, after evidence.Run) string {
	if verdict != model.Fixed && verdict != model.StillFailing && verdict != model.Diverged {
		return reason
	}
	if fault := after.Pages.Fault; fault != "" {
		missed := slices.IndexFunc(after.Misses, func(m evidence.Miss) bool { return m.Kind == card.KindServer })
		if missed >= 0 && !strings.Contains(reason, after.Misses[missed].URL) {
			miss := after.Misses[missed]
			fault += fmt.Sprintf(" after it asked for %s %s, which the card lacks (%s)", miss.Method, miss.URL, miss.Reason)
		}
		reason = fault + "; " + reason
	}
	switch {
	case after.Pages.Rendered && verdict == model.Fixed && isDevServer(before) != isDevServer(after) && !strings.Contains(reason, "a build was compared"):
		return reason + "; note that a build was compared with a dev server, which also hides a bug that only builds have"
	case after.Pages.Recorded && verdict == model.Fixed:
		return reason + "; note that the HTML pages came from the card, so only the app's scripts and styles were tested"
	case after.Pages.Recorded && after.Server != nil:
		return reason + "; the HTML pages came from the card, because it holds none of the server's backend calls; to test the server's code, capture with --serve too"
	case after.Pages.Recorded:
		return reason + "; the HTML pages came from the card, so a fix on the server was not tested: " + addServe + " to the capture and to verify"
	case after.Pages.Unsealed != "" && !strings.Contains(reason, addServe):
		return reason + "; the app's server ran against its own backend, not on the card's data: " + addServe
	}
	return reason
}
