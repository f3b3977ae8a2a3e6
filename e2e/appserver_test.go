package e2e

import (
	"archive/zip"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card"
)

// cardText is all that a card file holds, unpacked.
func cardText(t *testing.T, path string) string {
	t.Helper()
	archive, err := zip.OpenReader(path)
	must(t, err)
	defer archive.Close()
	var text strings.Builder
	for _, entry := range archive.File {
		content, err := entry.Open()
		must(t, err)
		_, err = io.Copy(&text, content)
		must(t, err)
	}
	return text.String()
}

func lacks(t *testing.T, what, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			t.Errorf("%s holds %q", what, secret)
		}
	}
}

func TestPythonServerInsideTheSeal(t *testing.T) {
	t.Parallel()
	const paymentsKey = "only-in-the-environment"
	verdicts := func(t *testing.T, as func(*user) *user) {
		api := ordersAPI(t, capturedOrder)
		p := newProject(t, pythonApp, api)
		p.user = as(p.with("PAYMENTS_KEY=" + paymentsKey))
		order := p.captureServed("order", "/login", []string{signInSteps, totalSteps})
		api.Close()
		text := cardText(t, order)
		lacks(t, "the card", text, orderPassword, orderToken, "server.py")
		contains(t, text, api.URL+"/order", `"caused_by"`, "proxy and CA variables")

		v := p.verify(order, p.serving(pythonApp.start), client.StillFailing, `got "$17.00"`)
		contains(t, v.After.Server.Output, "signed in with Bearer", "[PAYMENTS_KEY]")
		lacks(t, "the server's output", v.After.Server.Output, orderToken, paymentsKey)
		undo := p.edit(pythonApp.wrong)
		p.verify(order, p.serving(pythonApp.start), client.StillFailing, `got "$34.00"`)
		undo()
		p.edit(pythonApp.right)
		v = p.verify(order, p.serving(pythonApp.start), client.Fixed)
		var calls []string
		for _, r := range v.After.Requests {
			if r.Kind == card.KindServer {
				calls = append(calls, r.Method+" "+strings.TrimPrefix(r.URL, api.URL)+" from "+string(r.From)+" for "+filepath.Base(r.CausedBy))
			}
		}
		if got, want := strings.Join(calls, "; "), "POST /sessions from card for login; GET /order from card for order"; got != want {
			t.Errorf("the server's calls were %s, want %s", got, want)
		}
	}
	t.Run("natively", func(t *testing.T) { verdicts(t, func(u *user) *user { return u }) })
	t.Run("through the container", func(t *testing.T) {
		box := startBox(t, hardened(t))
		verdicts(t, func(u *user) *user { return u.using(box.server) })
	})
}

func TestNoProofWithoutTheSeal(t *testing.T) {
	t.Parallel()
	api := ordersAPI(t, capturedOrder)
	p := newProject(t, pythonApp, api)
	url, stop := p.unsealed(api)
	total := p.capture("total", orderScenario(url+"/login", signInSteps, totalSteps))
	guests := p.capture("guests", orderScenario(url+"/login", signInSteps, guestSteps))
	stop()
	api.Close()

	p.edit(pythonApp.wrong)
	url, _ = p.unsealed(ordersAPI(t, luckyOrder))
	app := []string{"--app", url}
	p.verify(total, app, client.StillFailing, "--serve")
	p.verify(guests, app, client.StillFailing)
	p.edit(guestsFix)
	p.verify(guests, app, client.Fixed, "the HTML pages came from the card")

	// The developer's server refuses the stand-in for the password, until it is given the real one.
	routed := append(app, "--route", "/*="+url)
	p.verify(total, routed, client.Diverged, "answered POST /login with 500")
	p.user = p.with("PASSWORD=" + orderPassword)
	v := p.verify(total, append(routed, "--fill", "2=env:PASSWORD"), client.Diverged, "not on the card's data", "--serve")
	if v.After.Status != client.Passed {
		t.Errorf("on its own data the wrong fix is %s: %s", v.After.Status, v.After.Reason)
	}
}

func TestSignedSessionOfAProfile(t *testing.T) {
	t.Parallel()
	api := ordersAPI(t, capturedOrder)
	p := newProject(t, pythonApp, api)
	p.captureServed("sign-in", "/login", []string{signInSteps}, "--profile", "ada")
	order := p.captureServed("order", "/order", []string{totalSteps}, "--profile", "ada")
	api.Close()
	lacks(t, "the card", cardText(t, order), orderToken)

	p.edit(pythonApp.right)
	p.verify(order, p.serving(pythonApp.start), client.Fixed)
	// Another appliance has only the stand-in.
	p.user = p.with("REPROBOX_HOME=" + t.TempDir())
	v := decode[client.Verification](t, p.try(append([]string{"verify", order, "--json"}, p.serving(pythonApp.start)...)...).stdout)
	contains(t, v.Reason, "answered GET /order with a redirect to /login")
}

func TestCardsTakeTurnsAtTheServer(t *testing.T) {
	t.Parallel()
	api := ordersAPI(t, capturedOrder, luckyOrder)
	p := newProject(t, pythonApp, api)
	p.captureServed("few", "/login", []string{signInSteps, totalSteps})
	p.captureServed("lucky", "/login", []string{signInSteps, totalSteps})
	api.Close()
	totals := map[string]string{"few": `got "$17.00"`, "lucky": `got "$20.50"`}
	line, url := p.at(pythonApp.start)
	p.write("reprobox.json", []byte(`{"workers": 2, "serve_command": "`+line+`"}`))
	for _, run := range p.replay(1, "few.card", "lucky.card", "--app", url, "--repeat", "2") {
		contains(t, run.Reason, totals[run.Name])
	}
}

func TestHardenReachesTheServersCalls(t *testing.T) {
	t.Parallel()
	api := ordersAPI(t, capturedOrder)
	p := newProject(t, pythonApp, api)
	p.edit(pythonApp.right)
	order := p.captureServed("order", "/login", []string{signInSteps, totalSteps})
	api.Close()
	x := decode[client.Experiment](t, p.try(append([]string{"harden", order, "--json", "--budget", "4"}, p.serving(pythonApp.start)...)...).stdout)
	if len(x.Variants) == 0 || len(x.Findings) == 0 {
		t.Fatalf("harden tried %d variants and found %d faults: %s", len(x.Variants), len(x.Findings), x.Reason)
	}
	if kind := x.Findings[0].Symptom.Kind; kind != "server_error" {
		t.Errorf("the first finding is a %s", kind)
	}
	for _, variant := range x.Variants {
		contains(t, variant.URL, api.URL)
	}
}

func TestServeCommandThatFails(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("REPROBOX_SERVE_TIMEOUT=2s")
	port := freePort(t)
	scenario := u.write("s.json", orderScenario("http://127.0.0.1:"+port, totalSteps))
	capture := func(command string) []string {
		return []string{"capture", scenario, "-o", "s.card", "--serve", command}
	}
	// The child leaves the command's session, and ignores a polite end.
	const child = `setsid sh -c 'trap "" TERM; echo $$ > child.new; mv child.new child; exec sleep 600' & until [ -e child ]; do sleep 0.05; done; `
	awaitChild := func() (pid int) {
		for deadline := time.Now().Add(patience); pid == 0 && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			text, _ := os.ReadFile(filepath.Join(u.dir, "child"))
			pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		}
		return pid
	}
	isGone := func(after string) {
		t.Helper()
		if state, _ := os.ReadFile("/proc/" + strconv.Itoa(awaitChild()) + "/stat"); len(state) > 0 && !strings.Contains(string(state), ") Z") {
			t.Errorf("after %s a child is left: %s", after, state)
		}
		must(t, os.Remove(filepath.Join(u.dir, "child")))
	}

	contains(t, u.run(3, capture(child+"echo no such module; exit 7")...).stderr, "exit status 7", "no such module")
	isGone("an exit")
	contains(t, u.run(3, capture(child+"echo waiting for the database; wait")...).stderr, "did not listen", "serve_timeout", "waiting for the database")
	isGone("a silence")

	const crashes = `python3 -c 'import socket; s = socket.create_server(("127.0.0.1", %s))
while not s.accept()[0].recv(1): pass
exit("out of memory")'`
	contains(t, u.run(3, capture(fmt.Sprintf(crashes, port))...).stderr, "during the run", "out of memory")

	interrupted := startProcess(t, u.with("REPROBOX_SERVE_TIMEOUT=1h").command(capture(child+"wait")...))
	awaitChild()
	interrupted.stop(syscall.SIGINT)
	isGone("Ctrl-C")

	taken, err := net.Listen("tcp", "127.0.0.1:"+port)
	must(t, err)
	defer taken.Close()
	contains(t, u.run(3, capture("true")...).stderr, "already listens")
	contains(t, u.run(3, "run", "s.card", "--serve", "true", "--app", "https://staging.example").stderr, "must be a URL here")
}

func TestUpdateAddsTheCallThatAFixNeeds(t *testing.T) {
	t.Parallel()
	api := ordersAPI(t, capturedOrder)
	p := newProject(t, pythonApp, api)
	order := p.captureServed("order", "/login", []string{signInSteps, totalSteps})
	p.edit(pythonApp.right)
	p.edit(edit{"server.py", `call("/order"`, `call("/order?counts=1"`})
	p.verify(order, p.serving(pythonApp.start), client.Diverged, "/order?counts=1")

	p.user = p.with("PASSWORD=" + orderPassword)
	p.run(0, append([]string{"capture", "--update", order, "-o", "updated.card", "--fill", "2=env:PASSWORD"}, p.serving(pythonApp.start)...)...)
	api.Close()
	p.verify("updated.card", p.serving(pythonApp.start), client.Fixed)
}

func TestAnAgentGetsTheUsersServer(t *testing.T) {
	t.Parallel()
	api := ordersAPI(t, capturedOrder)
	p := newProject(t, pythonApp, api)
	line, url := p.at(pythonApp.start)
	a := startAgent(t, p.command("mcp", "--serve", line))
	stage := decode[struct{ Stage string }](t, a.call("start_capture", `{"url": %q}`, url+"/login")).Stage
	a.call("act", `{"stage": %q, "steps": [%s, %s]}`, stage, signInSteps, totalSteps)
	saved := decode[struct{ Card string }](t, a.call("save_capture", `{"stage": %q, "name": "total"}`, stage)).Card
	api.Close()

	undo := p.edit(edit{"server.py", `item["cents"]`, `item["price"]`})
	contains(t, a.call("run_card", `{"card": %q, "app": %q}`, saved, url), "answered GET /order with 500", "KeyError: 'price'")
	undo()
	p.edit(pythonApp.right)
	contains(t, a.call("run_card", `{"card": %q, "app": %q}`, saved, url), `"verdict":"fixed"`)
	a.leave()
}
