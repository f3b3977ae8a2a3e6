package e2e

import (
	"testing"

	"github.com/reprobox/reprobox/appliance/demo"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// shopCard captures the demo shop's bug, stops the shop, and returns the card's path.
func (u *user) shopCard() string {
	u.t.Helper()
	shop, err := demo.Start()
	must(u.t, err)
	defer shop.Close()
	return u.capture("shop", demo.Scenario(shop.URL))
}

// showsShopBug demands that a run of shopCard reproduced the bug.
func showsShopBug(t *testing.T, run evidence.Run) {
	t.Helper()
	if run.Status != evidence.Failed || len(run.Checks) != 2 || len(run.Misses) != 0 {
		t.Fatalf("status %s (%s), checks %+v, misses %+v", run.Status, run.Reason, run.Checks, run.Misses)
	}
	if coupon, total := run.Checks[0], run.Checks[1]; coupon.Status != evidence.Pass || total.Actual != "Calculating…" {
		t.Errorf("checks %+v, want the coupon applied and the total still calculating", run.Checks)
	}
}

func TestShopBugReplaysWithItsSourceLine(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	runs := u.replay(1, u.shopCard(), "--repeat", "3")
	showsShopBug(t, runs[0])
	sameFrames(t, runs...)
	if console := runs[0].Console; len(console) != 1 || console[0].Source != "totals.js:23" {
		t.Errorf("console %+v, want one error at totals.js:23", console)
	}
}

func TestInstalledBinaryPassesItsDemo(t *testing.T) {
	t.Parallel()
	contains(t, newUser(t).run(0, "demo").stdout, "Calculating…", "$56.00", "totals.js:23", ".png")
}

func TestServerAndCommandLineDrawTheSameFrames(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	card, s := u.shopCard(), newUser(t).serve()
	served := s.await(s.submit(s.upload(card)))
	showsShopBug(t, served)
	sameFrames(t, served, u.replay(1, card)[0])
}
