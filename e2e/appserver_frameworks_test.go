package e2e

import (
	"testing"

	"github.com/reprobox/reprobox/api/client"
)

// Each framework is built twice, and every verdict is given with the API stopped.
func TestFrameworksInsideTheSeal(t *testing.T) {
	for _, kind := range []appKind{nextApp, svelteKitApp, reactRouterApp} {
		t.Run(kind.folder, func(t *testing.T) {
			t.Parallel()
			api := ordersAPI(t, capturedOrder)
			p := newProject(t, kind, api)
			p.build()
			sealed := p.captureServed("sealed", "/login", []string{signInSteps, totalSteps, guestSteps})
			url, stop := p.unsealed(api)
			staging := p.capture("staging", orderScenario(url+"/login", signInSteps, guestSteps))
			stop()
			api.Close()

			p.verify(sealed, p.serving(kind.start), client.StillFailing, `got "$17.00"`)
			// An answer that the last run or the capture had cached would give $17.00 again.
			overlaid := p.replay(1, append(p.serving(kind.start), sealed, "--overlay", `{"pattern": "GET `+api.URL+`/order", "merge": {"items": [{"cents": 99}]}}`)...)
			contains(t, overlaid[0].Reason, `got "$0.99"`)

			p.edit(guestsFix)
			undo := p.edit(kind.wrong)
			p.verify(sealed, p.serving(kind.dev), client.StillFailing, `got "$34.00"`)
			undo()
			p.edit(kind.right)
			p.verify(sealed, p.serving(kind.dev), client.Fixed)
			p.build()
			p.verify(sealed, p.serving(kind.start), client.Fixed)

			url, _ = p.unsealed(api)
			p.verify(staging, []string{"--app", url}, client.Fixed, "the HTML pages came from the card")
			p.verify(sealed, []string{"--app", url}, client.StillFailing, "--serve")
		})
	}
}
