package e2e

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// released names what a release made, beside its files.
type released struct{ Run, Verification, Experiment, Token, Link string }

// withRelease1 is a user with what the first release wrote: orders.card, shapes.card,
// the MCP app's cart.card, the folder baselines, and a data folder. Only the dates on which things
// expire and the path of an app were edited. The fixture is never written again.
func withRelease1(t *testing.T) (*user, released) {
	archive, err := zip.OpenReader("testdata/release1.zip")
	must(t, err)
	defer archive.Close()
	u := newUser(t)
	must(t, os.CopyFS(u.dir, archive))
	names, err := os.ReadFile(filepath.Join(u.dir, "names.json"))
	must(t, err)
	return u.with("REPROBOX_HOME=" + filepath.Join(u.dir, "home")), decode[released](t, names)
}

func TestTheFirstReleasesCardsAndBaselinesReplay(t *testing.T) {
	t.Parallel()
	u, _ := withRelease1(t)
	// The order holds a UUID, a random number, the time and a password's stand-in.
	run := u.replay(1, "orders.card", "--strict", "--baselines", "baselines")[0]
	sameLines(t, "the failed checks", failedChecks(run), "total: 42, then 402")
	if len(run.Misses) != 0 || run.Baseline == nil || len(run.Baseline.Against.Frames) != 1 || run.Baseline.Against.Frames[0].Name != "ordered" {
		t.Errorf("misses %+v, baseline %+v", run.Misses, run.Baseline)
	}
	// Its text is drawn alike only by the renderer that drew the baseline.
	if same := run.Baseline.Against.Renderer == run.Renderer; same != (run.Baseline.Result == evidence.Same) {
		t.Errorf("on the renderer %+v: %+v", run.Renderer, run.Baseline)
	}
	sameLines(t, "the checks on the saved state", failedChecks(u.replay(1, "orders.card", "--state")[0]), "total: 42, then 402")
	// The card holds the host's script of that release.
	if calls := u.replay(0, "cart.card", "--strict")[0].Calls; len(calls) != 4 || calls[3].Name != "add_item" {
		t.Errorf("the calls are %q", callLines(calls))
	}
}

// The page of shapes.card has no text, only boxes whose sizes and colours follow the clock, the frames,
// a timer, a random number and a slow answer. So any renderer must draw the pixels of its baseline.
func TestTheFirstReleasesPixelsHold(t *testing.T) {
	t.Parallel()
	u, _ := withRelease1(t)
	now := u.replay(0, "shapes.card", "--no-baselines")[0].Renderer
	indexes, err := fs.Glob(os.DirFS(u.dir), "baselines/shapes-*/baseline.json")
	must(t, err)
	index := decode[map[string]any](t, u.contentOf(indexes[0]))
	index["renderer"] = now
	text, err := json.Marshal(index)
	must(t, err)
	u.write(indexes[0], text)
	if check := u.replay(0, "shapes.card", "--baselines", "baselines")[0].Baseline; check.Result != evidence.Same || len(check.Frames) != 3 {
		t.Errorf("got %+v", check)
	}
}

func TestTheFirstReleasesDataFolderOpens(t *testing.T) {
	t.Parallel()
	u, old := withRelease1(t)
	contains(t, u.run(0, "check").stdout, "3 cards", "0 problems")
	s := u.serve()
	admin := s.token
	s.token = old.Token
	for path, want := range map[string]string{
		"/v1/cards":                             `"name":"orders"`,
		"/v1/runs":                              old.Run,
		"/v1/runs/" + old.Run:                   `"actual":"402"`,
		"/v1/runs/" + old.Run + "/findings":     "joined, not added",
		"/v1/verifications/" + old.Verification: `"verdict":"fixed"`,
		"/v1/experiments/" + old.Experiment:     `"status":"done"`,
		"/v1/baselines":                         `"name":"ordered"`,
		"/v1/annotations":                       "This should be 42",
		"/v1/settings/agents":                   `"save_unasked":true`,
	} {
		contains(t, string(s.call(http.StatusOK, "GET", path, nil)), want)
	}
	s.token = ""
	contains(t, string(s.call(http.StatusOK, "GET", old.Link, nil)), "orders", "402")
	if file, _ := os.ReadFile(filepath.Join(u.dir, "orders.card")); string(s.call(http.StatusOK, "GET", old.Link+"/card", nil)) != string(file) {
		t.Error("the link gives another file")
	}
	s.token = admin
	drafts := decode[struct{ Drafts []client.Draft }](t, s.call(http.StatusOK, "GET", "/v1/drafts", nil)).Drafts
	s.call(http.StatusCreated, "POST", "/v1/drafts/"+drafts[0].ID+"/save", nil)

	// A capture that fails only for want of its server has read the credential and the profile.
	scenario := u.write("sealed.json", []byte(`{"url": "http://127.0.0.1:`+freePort(t)+`", "steps": [{"action": "fill", "selector": "input", "credential": "password"}]}`))
	if said := u.using(s).run(3, "capture", scenario, "--profile", "shopper").stderr; !strings.Contains(said, "nothing listens") {
		t.Errorf("the capture said: %s", said)
	}
}
