package compare_test

import (
	"image"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprobox/reprobox/appliance/internal/compare"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func checkout() evidence.Run {
	return evidence.Run{
		ID: "r", Card: "c", Lineage: "l", Status: evidence.Failed,
		Steps:  []evidence.Step{{Action: card.Fill, Status: card.StepOK}, {Action: card.Click, Status: card.StepOK}, {Action: card.Expect, Status: card.StepFailed}},
		Checks: []evidence.Check{{Name: "total", Status: evidence.Fail, Actual: "NaN", Step: 3}},
		Requests: []evidence.Request{
			{Method: "GET", URL: "/main-1.js", Kind: card.KindScript, Status: 200},
			{Method: "GET", URL: "/cart?a=1&b=x%20y", Kind: card.KindFetch, Status: 200},
			{Method: "POST", URL: "/orders?_=1", Kind: card.KindFetch, Status: 201, Step: 2, Exchange: new(4)},
		},
		Console: []card.ConsoleEntry{{Level: "error", Text: "boom", Source: "a.js:1", Step: 2}},
		Outline: "heading\ntext\n",
	}
}

func TestFirstDifferenceOrObstacle(t *testing.T) {
	const same, different, apart = evidence.Same, evidence.Different, evidence.NotComparable
	for name, c := range map[string]struct {
		change func(*evidence.Run)
		result evidence.Likeness
		reason string
	}{
		"nothing":    {func(*evidence.Run) {}, same, ""},
		"a revision": {func(r *evidence.Run) { r.Card = "c2" }, same, ""},
		"a new build": {func(r *evidence.Run) {
			r.Options.App, r.Requests[0].URL, r.Console[0].Source = "dist", "/main-2.js", "b.js:9"
		}, same, ""},
		"query spelling": {func(r *evidence.Run) { r.Requests[1].URL = "/cart?b=x+y&a=1" }, same, ""},
		"a minted value": {func(r *evidence.Run) { r.Requests[2].URL = "/orders?_=2" }, same, ""},

		"a POST sent twice": {func(r *evidence.Run) { r.Requests = append(r.Requests, r.Requests[2]) }, different, "step 2: POST /orders?_=1 was sent 1 time, then 2 times"},
		"a call that moved": {func(r *evidence.Run) { r.Requests[2].Step = 1 }, different, "step 1: POST /orders?_=1 was sent 0 times, then 1 time"},
		"a missing script":  {func(r *evidence.Run) { r.Options.App, r.Requests[0].Status = "dist", 404 }, different, "step 0: GET /main-1.js was sent 0 times, then 1 time"},
		"a miss":            {func(r *evidence.Run) { r.Requests[2].From = evidence.FromMiss }, different, "step 2: POST /orders?_=1 got 201, then miss"},
		"a check": {func(r *evidence.Run) {
			r.Checks[0].Status, r.Checks[0].Actual, r.Steps[2].Status = evidence.Pass, "$42", card.StepOK
		}, different, `step 3: check "total" failed with "NaN", then passed with "$42"`},
		"a stop": {func(r *evidence.Run) {
			r.Steps[1].Status, r.Steps[1].Error, r.Requests = card.StepStopped, "covered", r.Requests[:2]
		}, different, "step 2: click ok, then stopped (covered)"},
		"an error after chatter": {func(r *evidence.Run) { r.Console[0] = card.ConsoleEntry{Level: "info", Text: "hello"} }, different, `step 2: error "boom" was logged 1 time, then 0 times`},
		"chatter alone":          {func(r *evidence.Run) { r.Console = append(r.Console, card.ConsoleEntry{Level: "log", Text: "hi"}) }, different, `step 0: log "hi" was logged 0 times, then 1 time`},
		"an address":             {func(r *evidence.Run) { r.Steps[0].URL = "/login" }, different, "step 1: the page was at , then at /login"},
		"a dialog":               {func(r *evidence.Run) { r.Dialogs = []evidence.Dialog{{Type: "alert", Message: "no", Step: 1}} }, different, `step 1: alert "no" opened 0 times, then 1 time`},
		"a frame":                {func(r *evidence.Run) { r.Frames = []evidence.Frame{{Name: "end", Step: 3}} }, different, `step 3: frame "end": only the second run took it`},
		"the outline":            {func(r *evidence.Run) { r.Outline = "heading\nalert\n" }, different, "step 3: the outlines of the final page differ in 2 lines"},

		"lineage":  {func(r *evidence.Run) { r.Lineage = "other" }, apart, "the runs are of different cards"},
		"routes":   {func(r *evidence.Run) { r.Options.Routes = []evidence.Route{{Pattern: "/ads", To: "block"}} }, apart, "the runs have different routes (none, then /ads=block)"},
		"renderer": {func(r *evidence.Run) { r.Renderer = evidence.Renderer{Fingerprint: "f", Fonts: "more"} }, apart, "the runs have different renderers (their fonts differ)"},
		"state":    {func(r *evidence.Run) { r.Options.State = true }, apart, "one run restored the saved state"},
		"unended":  {func(r *evidence.Run) { r.Status = evidence.Running }, apart, "run r is still running"},
	} {
		after := checkout()
		c.change(&after)
		got, err := compare.Runs(checkout(), after, album{}.pictures(), evidence.PixelOptions{})
		if err != nil || got.Result != c.result || !strings.HasPrefix(got.Reason, c.reason) {
			t.Errorf("%s: got %s (%s), %v; want %s (%s)", name, got.Result, got.Reason, err, c.result, c.reason)
		}
	}
}

func TestTracedRunsDivergeAtTheFirstChangedPicture(t *testing.T) {
	store := album{}
	blank, dotted := store.frame(t, 5, nil), store.frame(t, 5, map[image.Point]uint8{{1, 1}: 0})
	before, after := checkout(), checkout()
	before.Frames, after.Frames = []evidence.Frame{blank}, []evidence.Frame{dotted}
	for i, picture := range []string{blank.SHA256, dotted.SHA256, dotted.SHA256} {
		before.Steps[i].Picture, after.Steps[i].Picture = blank.SHA256, picture
	}
	got, err := compare.Runs(before, after, store.pictures(), evidence.PixelOptions{})
	equal(t, "error", err, nil)
	equal(t, "divergence", got.Divergence, &evidence.Divergence{Step: 2, Kind: "pixels", Detail: "1 pixel changed, within 1 x 1 at 1, 1"})
	equal(t, "counts", []int{got.Frames[0].Changed, got.Frames[0].Total}, []int{1, 200})
}

func TestOutlineChangesTurnOneOutlineIntoTheOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		outline := rapid.SliceOfN(rapid.SampledFrom([]string{"list", "  listitem", "button", "text"}), 0, 30)
		from, to := outline.Draw(t, "from"), outline.Draw(t, "to")
		before, after := checkout(), checkout()
		before.Outline, after.Outline = strings.Join(from, "\n"), strings.Join(to, "\n")
		got, err := compare.Runs(before, after, compare.Pictures{}, evidence.PixelOptions{})
		for _, change := range slices.Backward(got.Outline) {
			if !change.Added {
				from = slices.Delete(from, change.Line-1, change.Line)
			}
		}
		for _, change := range got.Outline {
			if change.Added {
				from = slices.Insert(from, change.Line-1, change.Text)
			}
		}
		if err != nil || !slices.Equal(from, to) {
			t.Fatalf("got %q, %v", from, err)
		}
	})
}
