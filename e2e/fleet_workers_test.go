package e2e

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// heldRun starts a run whose app, which a worker reaches through an API node's
// tunnel, leaves the first requests for its page unanswered.
func heldRun(t *testing.T, api *client.Client, cardID string, holds int32) (id string, held <-chan struct{}) {
	t.Helper()
	site := startCounterSite(t)
	site.holds.Store(holds)
	options := client.Options{App: site.URL}
	tunnel, err := api.Lend(t.Context(), options)
	must(t, err)
	t.Cleanup(tunnel.Close)
	id, err = api.StartRun(t.Context(), client.RunRequest{Card: cardID, Options: options, Tunnel: tunnel.ID()})
	must(t, err)
	return id, site.held
}

func TestFiftyRunsEndOnceThoughAWorkerIsKilled(t *testing.T) {
	t.Parallel()
	image(t)
	f := startFleet(t)
	api, workers := f.box("api"), []*box{f.box("worker"), f.box("worker")}
	cardID := api.upload(counterCard(t))
	var runs []string
	for range 20 {
		runs = append(runs, api.submit(cardID))
	}
	doomed, held := heldRun(t, api.client(), cardID, 1)
	for runs = append(runs, doomed); len(runs) < 50; {
		runs = append(runs, api.submit(cardID))
	}

	eventually(t, "a worker asked for the app's page", func() bool { return len(held) > 0 })
	victim := -1
	eventually(t, "a worker logged the run", func() bool {
		victim = slices.IndexFunc(workers, func(w *box) bool { return logged(w.log(), "run started", doomed) > 0 })
		return victim >= 0
	})
	if r := finish(t, exec.Command("docker", "kill", workers[victim].container.ID)); r.code != 0 {
		t.Fatal(r)
	}

	api.allPassAlike(runs)
	survivor := workers[1-victim]
	must(t, survivor.container.Stop(t.Context(), nil)) // Its log is whole after that.
	before, after := workers[victim].log(), survivor.log()
	for _, id := range runs {
		if ends := logged(before+after, "run ended", id); ends != 1 {
			t.Errorf("run %s ended %d times", id, ends)
		}
	}
	if logged(before, "run ended", "") == 0 || logged(after, "taking over", doomed) != 1 || logged(api.log(), "run started", "") != 0 {
		t.Error("want runs on both workers and none on the API node, and the killed worker's run taken over")
	}
}

func TestARunThatKeepsKillingWorkersIsSetAside(t *testing.T) {
	t.Parallel()
	f := startFleet(t)
	f.settings["REPROBOX_MAX_ATTEMPTS"], f.settings["REPROBOX_QUEUE_LENGTH"] = "2", "2"
	api := f.node("api")
	cardID := api.upload(counterCard(t))
	killer, held := heldRun(t, api.client(), cardID, 2)
	bystander := api.submit(cardID)
	contains(t, string(api.call(429, "POST", "/v1/runs", fmt.Appendf(nil, `{"card":%q}`, cardID))), "queue_length")
	contains(t, string(api.call(200, "GET", "/metrics", nil)), "reprobox_queue_depth 2")

	for deaths := range 2 {
		worker := f.node("worker")
		eventually(t, "a worker asked for the app's page", func() bool { return len(held) > deaths })
		worker.process.stop(syscall.SIGKILL)
	}
	worker := f.node("worker")
	if run := api.await(killer); run.Status != evidence.Errored || run.ErrorCode != "set_aside" {
		t.Errorf("the run is %s: %s", run.Status, run.Reason)
	}
	api.allPassAlike([]string{bystander})
	contains(t, string(worker.call(200, "GET", "/metrics", nil)), "reprobox_redeliveries_total 1")
	contains(t, string(worker.call(404, "GET", "/v1/cards", nil)), "API node")
	worker.token = ""
	worker.call(401, "GET", "/metrics", nil)
}

func TestAFullStoreRefusesWorkAndLosesNone(t *testing.T) {
	t.Parallel()
	f := startFleet(t)
	api := f.node("api")
	cardID := api.upload(counterCard(t))
	accepted := api.submit(cardID)
	f.storeFull.Store(true)
	worker := f.node("worker")
	if refusal := api.call(503, "POST", "/v1/runs", fmt.Appendf(nil, `{"card":%q}`, cardID)); !bytes.Contains(refusal, []byte("store_unavailable")) {
		t.Errorf("got %s", refusal)
	}
	api.call(200, "GET", "/v1/cards/"+cardID, nil)
	f.storeFull.Store(false)
	api.allPassAlike([]string{accepted, api.submit(cardID)})
	contains(t, string(worker.call(200, "GET", "/metrics", nil)), "reprobox_redeliveries_total 0")
}

func TestARoleNeedsWhatAFleetShares(t *testing.T) {
	u := newUser(t)
	contains(t, u.run(3, "serve", "--role", "api").stderr, "REPROBOX_NATS_URL", "REPROBOX_S3_ENDPOINT", "REPROBOX_SECRET_KEY", "REPROBOX_TOKEN")
	contains(t, u.run(3, "serve", "--role", "boss").stderr, "api, worker")
}

func TestTheComposeProfileNamesBothRoles(t *testing.T) {
	t.Parallel()
	config := composeProject(t, "REPROBOX_SECRET_KEY=shared-by-all")("--profile", "fleet", "config")
	contains(t, config, "REPROBOX_NATS_URL", "REPROBOX_SECRET_KEY: shared-by-all", "--role", "worker", "seaweedfs")
}
