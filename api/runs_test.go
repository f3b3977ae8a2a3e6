package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// stuckApp is a dev server that takes a request and never answers it.
func stuckApp(t *testing.T) (url string, asked <-chan struct{}) {
	signal := make(chan struct{})
	tell := sync.OnceFunc(func() { close(signal) })
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		tell()
		select {
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, signal
}

func TestVerifyJudgesFoldersAndDevServers(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{}), newSite(t, buggyTotal)
	id := b.save(client.CaptureRequest{Scenario: b.scenario(s.URL, cartSteps)})
	devServer := newSite(t, fixedTotal)
	devServer.prices.Store(`["live data must not be used"]`)
	for app, want := range map[string]client.Verdict{
		devServer.URL:                       client.Fixed,
		build(t, sitePage(buggyTotal)):      client.StillFailing,
		build(t, "<!doctype html><body>"):   client.Diverged,
		build(t, sitePage(totalWithTheFee)): client.Diverged,
	} {
		if v := must(b.Verify(b.ctx, client.VerifyRequest{Card: id, Options: client.Options{App: app}}))(t); v.Verdict != want {
			t.Errorf("got %s (%s), want %s", v.Verdict, v.Reason, want)
		}
	}

	s.prices.Store(`["1", "1"]`)
	v := must(b.Verify(b.ctx, client.VerifyRequest{Card: id, Options: client.Options{App: build(t, sitePage(fixedTotal)), Live: true}}))(t)
	if v.Verdict != client.Fixed || v.Live.Status != client.Failed || v.Live.Checks[0].Actual != "2" {
		t.Errorf("got %s (%s) with the live run %+v", v.Verdict, v.Reason, v.Live)
	}

	// An overlay that hides the bug hides it before, too.
	hide := client.Options{App: build(t, sitePage(buggyTotal)), Overlays: []client.Overlay{{Pattern: "/api/cart", Merge: json.RawMessage(`{"prices": [2, 3]}`)}}}
	if v := must(b.Verify(b.ctx, client.VerifyRequest{Card: id, Options: hide}))(t); v.Verdict != client.NotReproduced || !v.After.Overlays[0].Delivered {
		t.Errorf("got %s (%s)", v.Verdict, v.Reason)
	}
}

// The bug needs a script that comes after the data, as it did in the capture.
func TestAFasterScriptIsNotAFix(t *testing.T) {
	t.Parallel()
	const page = `<!doctype html><link rel=icon href="data:,"><p id=total></p><script async src=/sum-%s.js></script>
<script>fetch('/api/cart').then((r) => r.json()).then((cart) => { total.textContent = window.sum ? sum(cart) : 'no sum'; fetch('/api/shown'); });</script>`
	const sum = "sum = (cart) => cart[0] + cart[1];"
	shown := make(chan struct{})
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			fmt.Fprintf(w, page, "Aa11Bb22")
		case "/api/cart":
			fmt.Fprint(w, "[2, 3]")
		case "/api/shown":
			close(shown)
		default:
			select {
			case <-shown:
				fmt.Fprint(w, sum)
			case <-r.Context().Done():
			}
		}
	}))
	defer s.Close()
	b := newTestbed(t, appliance.Config{})
	id := b.save(client.CaptureRequest{Scenario: b.scenario(s.URL, checkTotal)})
	app := build(t, fmt.Sprintf(page, "Cc33Dd44"))
	if err := os.WriteFile(filepath.Join(app, "sum-Cc33Dd44.js"), []byte(sum+" // reworded"), 0o644); err != nil {
		t.Fatal(err)
	}
	if v := must(b.Verify(b.ctx, client.VerifyRequest{Card: id, Options: client.Options{App: app}}))(t); v.Verdict != client.StillFailing {
		t.Errorf("got %s (%s)", v.Verdict, v.Reason)
	}
}

func TestAnotherPictureIsAFix(t *testing.T) {
	t.Parallel()
	const page = `<!doctype html><link rel=icon href="data:,"><p id=total></p><img src=/logo.svg onload="total.textContent = this.width">`
	withLogo := func(width int) string {
		dir := build(t, page)
		logo := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="9"/>`, width)
		if err := os.WriteFile(filepath.Join(dir, "logo.svg"), logo, 0o644); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	s := httptest.NewServer(http.FileServer(http.Dir(withLogo(500))))
	defer s.Close()
	b := newTestbed(t, appliance.Config{})
	id := b.save(client.CaptureRequest{Scenario: b.scenario(s.URL, checkTotal)})
	v := must(b.Verify(b.ctx, client.VerifyRequest{Card: id, Options: client.Options{App: withLogo(5)}}))(t)
	if v.Verdict != client.Fixed || !strings.Contains(v.Reason, "/logo.svg has changed") {
		t.Errorf("got %s (%s)", v.Verdict, v.Reason)
	}
}

// totalWithTheFee is a fix that needs an answer which the card lacks.
const totalWithTheFee = fixedTotal + ` + Number(await fetch('/api/fee?_=' + Date.now()).then((r) => r.text(), () => 0))`

func TestRoutesAndRemaps(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{}), newSite(t, buggyTotal)
	id := b.save(client.CaptureRequest{Scenario: b.scenario(s.URL, cartSteps)})
	s.Close()

	backend := newSite(t, "")
	backend.prices.Store(`[2, 3]`)
	b.run(client.Passed, client.RunRequest{Card: id, Options: client.Options{Routes: []client.Route{{Pattern: "GET /api/cart", To: backend.URL}}}})
	unused := b.run(client.Errored, client.RunRequest{Card: id, Options: client.Options{Routes: []client.Route{{Pattern: "/api/kart", To: client.Block}}}})
	if unused.ErrorCode != model.CodeUnusedPattern {
		t.Errorf("got %s: %s", unused.ErrorCode, unused.Reason)
	}

	renamed := client.Options{App: build(t, strings.Replace(sitePage(fixedTotal), "/api/cart", "/api/cart?v=2", 1))}
	miss := b.run(client.Stopped, client.RunRequest{Card: id, Options: renamed}).Misses[0]
	remaps := []card.Remap{{Pattern: "GET /api/cart?v=2", Exchange: *miss.NearestExchange}}
	revision := must(b.ReviseCard(b.ctx, id, client.RevisionRequest{Remaps: remaps}))(t)
	b.run(client.Passed, client.RunRequest{Card: revision.ID, Options: renamed})
	renamed.Remaps = remaps
	b.run(client.Passed, client.RunRequest{Card: id, Options: renamed})

	for detail, options := range map[string]client.Options{
		"cannot be reached": {App: s.URL},
		"the route to":      {Routes: []client.Route{{Pattern: "/api/*", To: s.URL}}},
		"no index.html":     {App: t.TempDir()},
	} {
		b.refused(errorOf(b.Run(b.ctx, client.RunRequest{Card: id, Options: options})), model.CodeAppDown, detail)
	}
	for _, options := range []client.Options{
		{Overlays: []client.Overlay{{Pattern: "/api/cart", Patch: json.RawMessage(`[{"op": "remove", "path": "/none"}]`)}}},
		{Overlays: []client.Overlay{{Pattern: "/api/kart", Status: 500}}},
		{Remaps: []card.Remap{{Pattern: "/x", Exchange: 99}}},
		{App: "/a/folder/of/the/appliance"},
	} {
		b.refused(errorOf(b.StartRun(b.ctx, client.RunRequest{Card: id, Options: options})), model.CodeBadOptions)
	}
}

func TestARunThatBreaksEndsAloneAndTheNextWorks(t *testing.T) {
	t.Parallel()
	b, s := newTestbed(t, appliance.Config{Workers: 1}), newSite(t, fixedTotal)
	id := b.save(client.CaptureRequest{Scenario: b.scenario(s.URL, cartSteps)})
	start := func() (run string, tunnel *client.Tunnel, asked <-chan struct{}) {
		var options client.Options
		options.App, asked = stuckApp(t)
		tunnel = must(b.Lend(b.ctx, options))(t)
		t.Cleanup(tunnel.Close)
		return must(b.StartRun(b.ctx, client.RunRequest{Card: id, Options: options, Tunnel: tunnel.ID()}))(t), tunnel, asked
	}
	endsWith := func(id, code string) {
		t.Helper()
		if run := must(b.WaitRun(b.ctx, id))(t); run.Status != client.Errored || run.ErrorCode != code {
			t.Errorf("got %s %s (%s), want %s", run.Status, run.ErrorCode, run.Reason, code)
		}
	}

	dropped, tunnel, asked := start()
	<-asked
	queued, goneBeforeItsRun, _ := start()
	if run := must(b.GetRun(b.ctx, queued, 0))(t); run.Status != client.Queued {
		t.Errorf("with the only worker busy, a run is %s", run.Status)
	}
	goneBeforeItsRun.Close()
	tunnel.Close()
	endsWith(dropped, model.CodeTunnelGone)
	endsWith(queued, model.CodeTunnelGone)

	cancelled, _, asked := start()
	<-asked
	if err := b.CancelRun(b.ctx, cancelled); err != nil {
		t.Fatal(err)
	}
	endsWith(cancelled, model.CodeCancelled)
	b.run(client.Passed, client.RunRequest{Card: id})

	hasty := newTestbed(t, appliance.Config{Home: b.home, RunTimeout: time.Second})
	app, _ := stuckApp(t)
	if run := hasty.run(client.Errored, client.RunRequest{Card: id, Options: client.Options{App: app}}); run.ErrorCode != model.CodeRunDeadline {
		t.Errorf("got %s: %s", run.ErrorCode, run.Reason)
	}
}

func TestQueuedRunsOutliveTheServer(t *testing.T) {
	t.Parallel()
	config := appliance.Config{Home: t.TempDir(), Serving: true, Workers: 1}
	b, s := newTestbed(t, config), newSite(t, fixedTotal)
	id := b.save(client.CaptureRequest{Scenario: b.scenario(s.URL, cartSteps)})
	var options client.Options
	var asked <-chan struct{}
	options.App, asked = stuckApp(t)
	tunnel := must(b.Lend(b.ctx, options))(t)
	defer tunnel.Close()
	blocker := must(b.StartRun(b.ctx, client.RunRequest{Card: id, Options: options, Tunnel: tunnel.ID()}))(t)
	<-asked
	waiting := must(b.StartRun(b.ctx, client.RunRequest{Card: id}))(t)
	b.close()

	b = newTestbed(t, config)
	got := fmt.Sprint(must(b.WaitRun(b.ctx, blocker))(t).ErrorCode, " ", must(b.WaitRun(b.ctx, waiting))(t).Status)
	if got != "tunnel_gone passed" {
		t.Errorf("after the restart: %s", got)
	}
	if err := b.appliance.Drain(b.ctx); err != nil {
		t.Fatal(err)
	}
	b.refused(errorOf(b.StartRun(b.ctx, client.RunRequest{Card: id})), model.CodeShuttingDown)
}
