package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestAnMCPAppIsRecordedCheckedLiveAndReplayedFrozen(t *testing.T) {
	for _, transport := range []string{"http", "stdio"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			o := newCartOwner(t)
			named, variant := fmt.Sprintf(`"url": %q,`, o.url("plain")), func(name string) []string { return []string{"--mcp", o.url(name)} }
			if transport == "stdio" {
				// The appliance is another process, so only the tunnel can lead to the command.
				o.user = o.using(newUser(t).serve())
				named, variant = fmt.Sprintf(`"command": [%q],`, o.program), func(name string) []string { return []string{"--mcp-command", o.stdio("-variant " + name)} }
			}
			path := o.capture("cart", cartScenario(named, showCart, fillItem, clickAdd, twoItems))
			cardLacks(t, path, "live-secret-", "cart-server")
			calls := []string{
				`1 tool show_cart {"owner":"Sam"} true ui://shop/cart.html`, "1 widget ui://shop/cart.html true",
				"2 resource shop://stock true", `3 tool add_item {"item":"jam"} true`,
			}
			recorded := decode[client.Inspection](t, o.run(0, "inspect", path, "--json").stdout).Calls
			sameLines(t, "the card's calls", callLines(recorded), calls...)
			contains(t, string(recorded[3].Result), `"items":["tea","jam"]`, `"total":8`, `"content":[`)

			live := func(code int, name string) evidence.Run {
				return o.replay(code, append([]string{path, "--live"}, variant(name)...)...)[0]
			}
			unchanged := live(0, "plain")
			sameLines(t, "the live calls", callLines(unchanged.Calls), calls...)
			if len(unchanged.Checks) != 8 || strings.Contains(string(unchanged.Calls[0].Result), "live-secret-") {
				t.Errorf("want 4 counts, 3 results and the expect, and no secret: %+v %s", unchanged.Checks, unchanged.Calls[0].Result)
			}
			dearer := live(1, "dearer")
			sameLines(t, "a changed result", failedChecks(dearer), "step 3: result of tool add_item: structuredContent.total is 8, then structuredContent.total is 9")
			twice := live(1, "twice")
			sameLines(t, "a double call", failedChecks(twice), "step 3: calls of tool add_item: 1, then 2")
			if contains(t, twice.Reason, "step 3"); twice.Steps[2].Status != card.StepFailed {
				t.Errorf("step 3 is %s", twice.Steps[2].Status)
			}

			o.server.stop(syscall.SIGTERM)
			frozen := o.replay(0, path, "--strict", "--repeat", "3")
			sameFrames(t, frozen...)
			sameLines(t, "the frozen calls", callLines(frozen[0].Calls), calls...)
			for i, step := range frozen[0].Steps {
				if step.Picture == "" || step.Snapshot == "" || unchanged.Steps[i].Picture == "" || unchanged.Steps[i].Snapshot == "" {
					t.Errorf("step %d lacks a snapshot", i+1)
				}
			}
		})
	}
}

func TestAWidgetIsConfinedAndItsHostKeepsTheProtocol(t *testing.T) {
	t.Parallel()
	o := newCartOwner(t)
	says := func(selector, text string) string {
		return fmt.Sprintf(`{"action": "expect", "selector": %q, "text": %q}`, selector, text)
	}
	s := newUser(t).serve()
	o.user = o.using(s)
	path := filepath.Join(o.dir, "host.card")
	scenario := o.write("host.json", cartScenario(fmt.Sprintf(`"url": %q,`, o.url("private")),
		`{"action": "read_resource", "uri": "ui://shop/cart.html"}`, says("#owner", "Nobody"), says("#api", "online"),
		`{"action": "call_tool", "tool": "show_cart", "arguments": {"owner": "Sam"}, "secret_argument": "api_key", "env": "SHOP_KEY"}`, says("#owner", "Sam"),
		`{"action": "click", "selector": "#pay"}`, says("#said", "refused"),
		`{"action": "click", "selector": "#wide"}`, says("#said", "fullscreen"),
		`{"action": "call_tool", "tool": "pay"}`, `{"action": "read_resource", "uri": "shop://nothing"}`,
	))
	o.run(0, "capture", scenario, "-o", path, "--mcp-token-env", "SHOP_TOKEN")
	cardLacks(t, path, cartToken, cartKey)
	o.replay(0, path, "--live", "--mcp-token-env", "SHOP_TOKEN")
	contains(t, o.replay(2, path, "--live")[0].Reason, "step 1", "mcp_unreachable", "401")

	run := o.replay(0, path, "--strict")[0]
	sameLines(t, "the last calls", callLines(run.Calls[4:]), "10 tool pay {} false", "11 resource shop://nothing false")
	contains(t, string(run.Calls[4].Result), "the till is closed")
	contains(t, run.Calls[5].Error, "not found")
	contains(t, fmt.Sprint(run.Blocked), "{http://undeclared.localhost/pixel.png img-src 1}", "{http://undeclared.localhost/pixel.png img-src 4}")
	contains(t, fmt.Sprint(run.Console), "sandboxed", "torn down", `lists "*", which is not a domain`, "the visibility of the tool pay is [model]")
	contains(t, o.run(0, "inspect", path).stdout, "mcp server", "call_tool show_cart with $SHOP_KEY", "tool pay {} -> isError", "widget ui://shop/cart.html -> drawn")
	link := decode[struct{ URL string }](t, o.run(0, "share", path, "--json").stdout).URL
	res, err := http.Get(link + "?step=10")
	must(t, err)
	defer res.Body.Close()
	html, err := io.ReadAll(res.Body)
	must(t, err)
	contains(t, string(html), "MCP app, 127.0.0.1", "call_tool pay", "MCP calls", "&#34;the till is closed&#34;")
}

func TestAChangedWidgetIsTestedWithoutItsServer(t *testing.T) {
	t.Parallel()
	o := newCartOwner(t)
	once := `{"action": "expect", "name": "one call", "request": "POST /tools/add_item", "count": 1, "timeout_ms": 100}`
	path := o.capture("cart", cartScenario(fmt.Sprintf(`"url": %q,`, o.url("twice")), showCart, fillItem, clickAdd, twoItems, once))
	o.server.stop(syscall.SIGTERM)
	fixed := o.changedWidget("fixed", "cart.html")
	contains(t, o.run(0, "verify", path, "--app", fixed).stdout, "fixed", "blocked  http://undeclared.localhost/pixel.png")
	thrice := o.replay(1, path, "--app", o.changedWidget("thrice", "index.html", "sends = 1", "sends = 3"))[0]
	contains(t, strings.Join(failedChecks(thrice), "\n"), "step 3: calls of tool add_item: 2, then 3")
	if len(thrice.Blocked) != 1 || len(thrice.Misses) != 0 {
		t.Errorf("the folder's index is not under the card's policy: %+v %+v", thrice.Blocked, thrice.Misses)
	}

	// Snapshots are compared once, and only once, a baseline is promoted.
	restyled := o.changedWidget("restyled", "cart.html", "padding: 16px", "padding: 17px")
	o.replay(0, path, "--app", restyled)
	o.run(0, "baseline", "promote", o.replay(0, path, "--app", fixed)[0].ID)
	contains(t, o.replay(1, path, "--app", restyled, "--out", "out")[0].Reason, `frame "step-1" differs from its baseline`)
	snapshot, err := os.ReadFile(filepath.Join(o.dir, "out", "trace", "003-click.html"))
	must(t, err)
	contains(t, string(snapshot), "<li>jam</li>")

	agent := startAgent(t, o.command("mcp"))
	contains(t, agent.call("run_card", `{"card": %q, "app": %q}`, path, fixed), `"verdict":"fixed"`, "img-src")

	contains(t, o.run(0, "journey", path).stdout, "call_tool show_cart")
	o.run(0, "validate", path)
	o.run(0, "shrink", path, "-o", "small.card", "--budget", "3")
	variants := decode[client.Experiment](t, o.try("harden", path, "--json", "--budget", "3").stdout).Variants
	if len(variants) != 3 {
		t.Errorf("harden tried %d variants", len(variants))
	}
	for _, v := range variants {
		if !strings.Contains(v.URL, "/tools/") && !strings.Contains(v.URL, "/resources?") {
			t.Errorf("the variant %q tests the host, not the widget", v.Name)
		}
	}
	contains(t, o.run(3, "export", path, "--format", "playwright", "-o", "spec").stderr, "card of an MCP app")
	contains(t, o.run(3, "exec", path, "--", "true").stderr, "card of an MCP app")
	contains(t, o.run(3, "run", path, "--state").stderr, "card of an MCP app")
}

func TestAFailingMCPServerGivesANamedErrorOnItsStep(t *testing.T) {
	t.Parallel()
	o := newCartOwner(t)
	o.user = o.using(newUser(t).serve())
	scenario := o.write("cart.json", cartScenario("", showCart, `{"action": "click", "selector": "#add", "timeout_ms": 1500}`))
	pidFile := filepath.Join(o.dir, "pid")
	for _, c := range []struct {
		flag, server string
		step         int
		code, detail string
	}{
		{"--mcp", "http://127.0.0.1:" + freePort(t) + "/mcp", 1, "mcp_unreachable", "nothing listens"},
		{"--mcp", o.url("garbage"), 1, "mcp_malformed", "not MCP"},
		{"--mcp", o.url("no-widget"), 1, "mcp_bad_widget", "ui://shop/cart.html"},
		{"--mcp", o.url("hangs"), 2, "mcp_timeout", "tool add_item in 1.5 s"},
		{"--mcp-command", o.stdio("-variant chatty"), 1, "mcp_malformed", "stderr"},
		{"--mcp-command", o.stdio("-variant dies"), 2, "mcp_unreachable", "exit status 7"},
		{"--mcp-command", o.stdio("-variant hangs -pid " + pidFile), 2, "mcp_timeout", "tool add_item"},
	} {
		step := o.replay(2, scenario, c.flag, c.server)[0].Steps[c.step-1]
		if step.Status != card.StepStopped || step.ErrorCode != c.code || step.Picture == "" || !strings.Contains(step.Error, c.detail) {
			t.Errorf("%s: step %d is %+v; want %s with %q", c.server, c.step, step, c.code, c.detail)
		}
	}
	text, err := os.ReadFile(pidFile)
	must(t, err)
	if pid, _ := strconv.Atoi(string(text)); syscall.Kill(pid, 0) == nil {
		t.Errorf("the server %d outlived its run", pid)
	}

	missing := o.write("missing.json", cartScenario("", showCart, `{"action": "click", "selector": "#none", "timeout_ms": 1}`))
	if step := o.replay(2, missing, "--mcp", o.url("plain"))[0].Steps[1]; step.Snapshot == "" || !strings.Contains(step.Error, "missing") {
		t.Errorf("a step without its element: %+v", step)
	}
	hidden := o.write("hidden.json", cartScenario("", `{"action": "call_tool", "tool": "add_item"}`))
	contains(t, o.run(2, "capture", hidden, "--mcp", o.url("plain"), "-o", "hidden.card").stderr+o.run(2, "run", "hidden.card").stdout, "mcp_tool_hidden")
}

func TestOnlyTheCallerNamesAnMCPServersCommand(t *testing.T) {
	t.Parallel()
	s := newUser(t).serve()
	u := newUser(t).using(s)
	marker := filepath.Join(u.dir, "started")
	request := fmt.Appendf(nil, `{"scenario": %s}`, cartScenario(fmt.Sprintf(`"command": ["touch", %q],`, marker), showCart))
	for _, route := range []string{"/v1/captures", "/v1/runs"} {
		contains(t, string(s.call(422, "POST", route, request)), "runs no command")
	}
	if _, err := os.Stat(marker); err == nil {
		t.Error("the appliance ran a request's command")
	}
	scenario := u.write("cart.json", cartScenario("", showCart))
	contains(t, u.run(3, "capture", scenario).stderr, "--mcp-command")
	contains(t, u.run(3, "capture", scenario, "--mcp-command", "./no-such-server").stderr, "cannot be started")
	contains(t, u.run(3, "capture", scenario, "--mcp-command", "node 'server.js").stderr, "quote")
}
