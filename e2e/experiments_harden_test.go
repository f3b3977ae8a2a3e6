package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// experimentCard captures steps on a folder of testdata/experiments.
func (u *user) experimentCard(site string, steps ...string) string {
	u.t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(filepath.Join("testdata/experiments", site))))
	for path, body := range map[string]string{"orders": `[{"note": "Two ferns"}, {"note": "A cactus"}]`, "price": "42", "tip": "Water less", "visit": "ok"} {
		mux.HandleFunc("/api/"+path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	}
	mux.HandleFunc("/api/search", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "Found ", r.FormValue("q")) })
	backend := httptest.NewServer(mux)
	defer backend.Close()
	return u.capture(site, fmt.Appendf(nil, `{"name": %q, "url": %q, "viewport": {"width": 400, "height": 320}, "steps": [%s]}`, site, backend.URL, strings.Join(steps, ",")))
}

func (u *user) ordersCard() string {
	return u.experimentCard("planted",
		`{"action": "fill", "selector": "#search", "value": "f"}`,
		`{"action": "fill", "selector": "#search", "value": "fern"}`,
		`{"action": "expect", "name": "result", "selector": "#result", "text": "Found fern"}`,
		`{"action": "expect", "name": "latest", "selector": "#latest", "text": "Latest: Two ferns"}`)
}

func correctedApp(t *testing.T) string {
	dir, err := filepath.Abs("testdata/experiments/corrected")
	must(t, err)
	return dir
}

func variantNamed(t *testing.T, x client.Experiment, name string) client.Variant {
	t.Helper()
	i := slices.IndexFunc(x.Variants, func(v client.Variant) bool { return v.Name == name })
	if i < 0 {
		t.Fatalf("no variant %q among %+v", name, x.Variants)
	}
	return x.Variants[i]
}

func TestHardenFindsThreePlantedFaults(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	orders := u.ordersCard()
	x := decode[struct {
		client.Experiment
		Saved []struct {
			Path  string
			Fails bool
		}
	}](t, u.run(1, "harden", orders, "--json", "--save", "bugs").stdout)

	var found []string
	for _, f := range x.Findings {
		found = append(found, fmt.Sprint(f.Symptom.Kind, " ", f.Symptom.Source, " ", f.Variants))
	}
	want := []string{
		"failed_check  [order: GET /api/search?q=f after GET /api/search?q=fern]",
		"uncaught_error app.js:20 [empty list: GET /api/orders $]",
		"uncaught_error app.js:23 [null: GET /api/orders $[*].note left out: GET /api/orders $[*].note]",
	}
	if !slices.Equal(found, want) {
		t.Fatalf("findings:\n%s\nwant:\n%s", strings.Join(found, "\n"), strings.Join(want, "\n"))
	}
	long := variantNamed(t, x.Experiment, "long text: GET /api/orders $[*].note")
	if run := decode[evidence.Run](t, u.run(0, "show", long.Run, "--json").stdout); run.Status != evidence.Failed || !long.Delivered || !long.Consumed || long.Broke || !long.Inferred {
		t.Errorf("changed data that only fails a text check: %+v, in a run that %s", long, run.Status)
	}
	if listed := decode[client.RunList](t, u.run(0, "runs", "--json").stdout); len(listed.Runs) != len(x.Saved) {
		t.Errorf("%d runs are listed, want only one for each saved card", len(listed.Runs))
	}
	for _, saved := range x.Saved {
		if v := decode[client.Verification](t, u.run(0, "verify", saved.Path, "--app", correctedApp(t), "--json").stdout); !saved.Fails || v.Verdict != client.Fixed {
			t.Errorf("%s: fails %v, verdict %s", saved.Path, saved.Fails, v.Verdict)
		}
	}

	twin := decode[client.Experiment](t, u.run(0, "harden", orders, "--json", "--app", correctedApp(t)).stdout)
	if len(twin.Variants) != len(x.Variants) || slices.ContainsFunc(twin.Variants, func(v client.Variant) bool { return v.Broke || !v.Delivered }) {
		t.Errorf("on the corrected twin every variant should be delivered and none break: %+v", twin.Variants)
	}
}

func TestHardenTakesAContractAndOwnVariants(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := u.serve()
	u = u.using(s)
	orders := u.ordersCard()
	contract := u.write("openapi.yaml", []byte(`
openapi: 3.0.3
info: {title: orders, version: "1"}
paths:
  /orders:
    get:
      responses:
        "200":
          description: ok
          content:
            application/json:
              schema: {type: array, minItems: 1, items: {type: object, required: [note], properties: {note: {type: string}}}}
`))
	own := u.write("own.json", []byte(`[
		{"name": "a number", "overlays": [{"pattern": "/api/orders", "body": "[{\"note\": 7}]"}]},
		{"name": "junk", "overlays": [{"pattern": "/api/search?q=fern", "body": "NaN results", "delay_ms": 100}]},
		{"name": "a long word", "overlays": [{"pattern": "/api/search*", "body": "`+strings.Repeat("w", 200)+`"}]}]`))
	r := u.run(1, "harden", orders, "--json", "--openapi", contract, "--variants", own, "--only", "supplied,data", "--budget", "4")
	x := decode[client.Experiment](t, r.stdout)
	contains(t, r.stderr, "left 3 variants untried")
	for name, kind := range map[string]model.SymptomKind{"a number": model.UncaughtError, "junk": model.JunkText, "a long word": model.NewMeasurement} {
		if v := variantNamed(t, x, name); !v.Broke || v.Symptoms[0].Kind != kind || !strings.Contains(v.URL, "/api/") {
			t.Errorf("%+v, want %s", v, kind)
		}
	}
	if v := variantNamed(t, x, "one item: GET /api/orders $"); v.Inferred || v.Broke {
		t.Errorf("within the contract: %+v", v)
	}

	// The check at which the junk showed fails on the new data and goes, and the card must still wait for the answer.
	saved := decode[client.SavedFinding](t, s.call(http.StatusCreated, "POST", "/v1/experiments/"+x.ID+"/findings/2/card", nil))
	if run := u.replay(1, saved.Card.ID)[0]; !saved.Fails || !strings.Contains(run.Reason, "no junk text") {
		t.Errorf("%+v: %s", saved, run.Reason)
	}
	s.call(http.StatusNotFound, "POST", "/v1/experiments/"+x.ID+"/findings/9/card", nil)

	contains(t, u.run(3, "harden", orders, "--openapi", own).stderr, "OpenAPI")
	contains(t, u.run(3, "harden", orders, "--only", "everything").stderr, "no kind of variant")
	contains(t, u.run(3, "shrink", orders, "-o", "small.card").stderr, "the card passes")
}

func TestAnExperimentCanBeCancelled(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := u.serve()
	id := decode[client.Inspection](t, u.using(s).run(0, "inspect", u.ordersCard(), "--json").stdout).ID
	started := decode[model.Created](t, s.call(http.StatusAccepted, "POST", "/v1/experiments/harden", fmt.Appendf(nil, `{"card": %q}`, id)))
	s.call(http.StatusNoContent, "POST", "/v1/experiments/"+started.ID+"/cancel", nil)
	if x := decode[client.Experiment](t, s.call(http.StatusOK, "GET", "/v1/experiments/"+started.ID+"?wait=1m", nil)); x.ErrorCode != model.CodeCancelled {
		t.Errorf("%+v", x)
	}
	contains(t, string(s.call(http.StatusOK, "GET", "/v1/experiments?card="+id, nil)), started.ID)
}

func TestHardenRefusesAnUnstableCard(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	orders := u.ordersCard()
	var asked atomic.Int64
	restless := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Found ", asked.Add(1)) }))
	defer restless.Close()
	contains(t, u.run(3, "harden", orders, "--route", "/api/search*="+restless.URL).stderr, "unstable")
}
