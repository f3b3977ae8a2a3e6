package e2e

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/reprobox/reprobox/api/client"
)

func TestShrinkLeavesTheThreeStepsOfTheBug(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	click := func(id string) string { return fmt.Sprintf(`{"action": "click", "selector": "#%s"}`, id) }
	noise := func(n int) []string {
		return []string{click("tip"), click("menu"), click("close"), fmt.Sprintf(`{"action": "fill", "selector": "#note", "value": "note %d"}`, n)}
	}
	steps := slices.Concat(
		noise(1), []string{click("coupon")}, noise(2), []string{click("add"), `{"action": "expect", "selector": "#total", "text": "$42"}`},
		noise(3), noise(4), []string{click("coupon")}, noise(5),
		[]string{`{"action": "expect", "name": "total", "selector": "#total", "text": "$32", "timeout_ms": 200}`}, noise(6), []string{`{"action": "capture"}`})
	if len(steps) != 30 {
		t.Fatalf("the journey has %d steps", len(steps))
	}
	long := u.experimentCard("long", steps...)

	x := decode[client.Experiment](t, u.run(0, "shrink", long, "--smallest", "-o", "short.card", "--json").stdout)
	var kept []int
	for _, step := range x.Shrunk.KeptSteps {
		kept = append(kept, step.Number)
	}
	if !slices.Equal(kept, []int{10, 20, 25}) || len(x.Shrunk.RemovedSteps) != 27 || !x.Shrunk.Minimal {
		t.Fatalf("kept the steps %v: %+v", kept, x.Shrunk)
	}
	contains(t, fmt.Sprint(x.Notes), "step 24 was removed, and it was the last action before the failure")
	if c := x.Shrunk.Card; c.Steps != 3 || c.Exchanges != 2 || c.Parent != x.Card {
		t.Errorf("want a revision with 3 steps, the page and the price: %+v, without %+v", c, x.Shrunk.RemovedExchanges)
	}
	if run := u.replay(1, "short.card")[0]; run.Checks[0].Actual != "$NaN" {
		t.Errorf("the short card fails in another way: %+v", run.Checks)
	}
	harden := u.run(0, "harden", "short.card", "--only", "data")
	contains(t, harden.stderr, "no data variants")

	u.run(0, "shrink", long, "-o", "careful.card")
	u.run(0, "verify", "careful.card", "--app", u.fixedBasket(`total - "ten"`, "total - 10"))
}

// fixedBasket is the app in testdata/experiments/long with one change.
func (u *user) fixedBasket(old, fix string) string {
	page, err := os.ReadFile("testdata/experiments/long/index.html")
	must(u.t, err)
	u.write("fixed/index.html", bytes.Replace(page, []byte(old), []byte(fix), 1))
	return "fixed"
}

func TestShrinkKeepsAStepWhoseEffectIsMissing(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	long := u.experimentCard("long",
		`{"action": "click", "selector": "#add"}`, `{"action": "expect", "selector": "#total", "text": "$42"}`, `{"action": "click", "selector": "#menu"}`,
		`{"action": "expect", "name": "total", "selector": "#total", "text": "$45", "timeout_ms": 200}`, `{"action": "click", "selector": "#tip"}`)
	if x := decode[client.Experiment](t, u.run(0, "shrink", long, "-o", "short.card", "--json").stdout); x.Shrunk.Card.Steps != 3 {
		t.Errorf("want the two clicks and the check: %+v", x.Shrunk)
	}
	// The fix also asks for data that only a step after the failure did.
	u.run(0, "verify", "short.card", "--app", u.fixedBasket(`$("nav").hidden = false;`, `fetch("/api/tip").then(() => setTotal(total + 3));`))
}
