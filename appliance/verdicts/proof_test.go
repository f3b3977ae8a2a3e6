package verdicts

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func deliver(run *evidence.Run, from evidence.Answerer, kind card.Kind, url, content string) {
	run.Requests = append(run.Requests, evidence.Request{URL: url, Kind: kind, From: from, Status: 200, SHA256: content})
	if kind.IsCode() {
		run.Code = append(run.Code, evidence.Code{URL: url, Kind: kind, From: from, SHA256: content})
	}
}

func TestAPassWithAnotherCauseIsNoFix(t *testing.T) {
	const site = "https://app.test"
	miss := func(run *evidence.Run, kind card.Kind, url string) {
		run.Misses = append(run.Misses, evidence.Miss{URL: url, Kind: kind, Data: kind == card.KindFetch})
	}
	overlaid := func(before, after *evidence.Run, kind card.Kind) {
		before.Options.Overlays = []evidence.Overlay{{Pattern: "/a"}}
		before.Overlays, after.Overlays = []evidence.Delivery{{Pattern: "/a", Delivered: true}}, []evidence.Delivery{{Pattern: "/a"}}
		before.Requests = append(before.Requests, evidence.Request{Method: "GET", URL: site + "/a", Kind: kind, Exchange: new(7)})
	}
	for _, c := range []struct {
		name, newCode string
		change        func(before, after *evidence.Run)
		want          model.Verdict
		says          string
	}{
		{"the code is the same", "old", func(_, _ *evidence.Run) {}, model.Diverged, "identical to those that failed"},
		{"the same code gets new data from the app", "old", func(_, after *evidence.Run) {
			deliver(after, evidence.FromApp, card.KindFetch, site+"/de.json", "")
		}, model.Fixed, ""},
		{"the same code gets a picture that had failed", "old", func(before, after *evidence.Run) {
			before.Requests = append(before.Requests, evidence.Request{URL: site + "/a.png", Kind: card.KindImage, Status: 404})
			deliver(after, evidence.FromApp, card.KindImage, site+"/a.png", "")
		}, model.Fixed, ""},
		{"the same code gets another font", "old", func(before, after *evidence.Run) {
			deliver(before, evidence.FromCard, card.KindFont, site+"/a.woff2", "narrow")
			deliver(after, evidence.FromApp, card.KindFont, site+"/a.woff2", "wide")
		}, model.Fixed, "a.woff2 has changed"},
		{"the same code gets the same picture, and one more", "old", func(before, after *evidence.Run) {
			deliver(before, evidence.FromCard, card.KindImage, site+"/a.png", "a")
			deliver(after, evidence.FromApp, card.KindImage, site+"/a.png", "a")
			deliver(after, evidence.FromApp, card.KindImage, site+"/b.png", "b")
		}, model.Diverged, "identical to those that failed"},
		{"only the app's picture came whole", "old", func(before, after *evidence.Run) {
			deliver(before, evidence.FromCard, card.KindImage, site+"/a.png", "")
			deliver(after, evidence.FromApp, card.KindImage, site+"/a.png", "a")
		}, model.Diverged, "identical to those that failed"},
		{"the same code gets another policy", "old", func(_, after *evidence.Run) {
			after.ChangedHeaders = []evidence.HeaderChange{{URL: site + "/", Name: "Content-Security-Policy", Recorded: "img-src 'none'", Sent: "img-src *"}}
		}, model.Fixed, `Content-Security-Policy of https://app.test/ is now "img-src *"`},
		{"the base sends that policy too", "old", func(before, after *evidence.Run) {
			after.ChangedHeaders = []evidence.HeaderChange{{URL: site + "/", Name: "Content-Security-Policy", Sent: "img-src *"}}
			before.ChangedHeaders = after.ChangedHeaders
		}, model.Diverged, "identical to those that failed"},
		{"a page of the app came from the card", "new", func(_, after *evidence.Run) {
			after.Status, after.KeptCode = evidence.Failed, []evidence.KeptCode{{Method: "POST", URL: site + "/order"}}
		}, model.Diverged, "POST https://app.test/order came from the card"},
		{"the card lacks a script", "new", func(before, _ *evidence.Run) { miss(before, card.KindScript, site+"/chunk.js") }, model.Diverged, "chunk.js"},
		{"both lack a script", "new", func(before, after *evidence.Run) {
			miss(before, card.KindScript, site+"/chunk.js?1")
			miss(after, card.KindScript, site+"/chunk.js?2")
		}, model.Fixed, ""},
		{"the card lacks a stranger's script", "new", func(before, _ *evidence.Run) { miss(before, card.KindScript, "https://ads.test/a.js") }, model.Fixed, ""},
		{"the folder has data that the card lacks", "new", func(before, after *evidence.Run) {
			miss(before, card.KindFetch, site+"/de.json")
			deliver(after, evidence.FromApp, card.KindFetch, site+"/de.json", "")
		}, model.Diverged, "de.json"},
		{"only the bug asks for what the card lacks", "new", func(before, _ *evidence.Run) { miss(before, card.KindFetch, site+"/api/undefined") }, model.Fixed, ""},
		{"the card lacks a script that comes after the failure", "new", func(before, _ *evidence.Run) {
			before.Steps, before.Misses = runOf("fo").Steps, []evidence.Miss{{URL: site + "/chunk.js", Kind: card.KindScript, Step: 2}}
		}, model.Fixed, "step 1 passed in the capture"},
		{"the app has no page that the card lacks", "new", func(before, after *evidence.Run) {
			miss(before, card.KindDocument, site+"/ad.html")
			after.Requests = append(after.Requests, evidence.Request{URL: site + "/ad.html", Kind: card.KindDocument, From: evidence.FromApp, Status: 404})
		}, model.Fixed, ""},
		{"an overlay on code never reaches the app", "new", func(before, after *evidence.Run) { overlaid(before, after, card.KindScript) }, model.Diverged, `overlay "/a"`},
		{"the app does without an overlay's data", "new", func(before, after *evidence.Run) { overlaid(before, after, card.KindFetch) }, model.Fixed, ""},
		{"a remap leads past an overlay", "new", func(before, after *evidence.Run) {
			overlaid(before, after, card.KindFetch)
			after.Requests = append(after.Requests, evidence.Request{URL: site + "/v2/a", Kind: card.KindFetch, From: evidence.FromCard, Exchange: new(7)})
		}, model.Diverged, `overlay "/a"`},
		{"a script failed in the capture", "new", func(before, _ *evidence.Run) {
			before.Requests = append(before.Requests, evidence.Request{URL: site + "/chunk.js", Kind: card.KindScript, From: evidence.FromCard, Failed: true})
		}, model.Fixed, "chunk.js failed to load in the capture"},
		{"the app throws", "new", func(_, after *evidence.Run) {
			after.Console = []card.ConsoleEntry{{Text: "x is null", Uncaught: true}}
		}, model.Fixed, "x is null"},
	} {
		before, after := runOf("of"), runOf("oo")
		deliver(&before, evidence.FromCard, card.KindDocument, site+"/", "old")
		deliver(&after, evidence.FromApp, card.KindDocument, site+"/", c.newCode)
		c.change(&before, &after)
		if got, reason := verdictOf(criterion{HasPositiveCheck: true, Captured: statuses("of")}, before, after); got != c.want || !strings.Contains(reason, c.says) {
			t.Errorf("%s: got %q (%s), want %q with %q", c.name, got, reason, c.want, c.says)
		}
	}
}
