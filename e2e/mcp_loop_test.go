package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/appliance/demo"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// agent is the Go SDK's client, on the stdio of a process.
type agent struct {
	t       *testing.T
	session *sdk.ClientSession
	calls   int
	// leave hangs up, and demands that the process ends well and has printed nothing but protocol.
	leave func()
}

func startAgent(t *testing.T, cmd *exec.Cmd) *agent {
	t.Helper()
	var stdout, stderr bytes.Buffer
	fromServer, out := io.Pipe()
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&stdout, out), &stderr
	toServer, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	ended := make(chan error, 1)
	go func() {
		ended <- cmd.Wait()
		out.Close()
	}()
	a := &agent{t: t, leave: func() {
		toServer.Close()
		if err := <-ended; err != nil {
			t.Errorf("%v: %v\n%s", cmd, err, &stderr)
		}
		for lines := bufio.NewScanner(&stdout); lines.Scan(); {
			if decode[struct{ JSONRPC string }](t, lines.Text()).JSONRPC != "2.0" {
				t.Errorf("stdout has %s", lines.Text())
			}
		}
	}}
	t.Cleanup(func() { toServer.Close() })
	client := sdk.NewClient(&sdk.Implementation{Name: "e2e", Version: "1"}, nil)
	if a.session, err = client.Connect(t.Context(), &sdk.IOTransport{Reader: fromServer, Writer: toServer}, nil); err != nil {
		a.leave()
		t.Fatal(err)
	}
	return a
}

// call returns a result's structured content.
func (a *agent) call(name, arguments string, values ...any) string {
	a.t.Helper()
	a.calls++
	res, err := a.session.CallTool(a.t.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(fmt.Sprintf(arguments, values...))})
	must(a.t, err)
	content, err := json.Marshal(res.StructuredContent)
	must(a.t, err)
	text := res.Content[0].(*sdk.TextContent).Text
	if a.t.Logf("%s, %d bytes: %s", name, len(text), text); res.IsError || strings.Contains(text, demo.Password) {
		a.t.Fatalf("%s failed, or told the password", name)
	}
	return string(content)
}

// idOf finds an element as an agent does: in the last outline.
func (a *agent) idOf(outline, line string) string {
	a.t.Helper()
	found := regexp.MustCompile(`(e\d+) ` + line).FindStringSubmatch(outline)
	if found == nil {
		a.t.Fatalf("the outline has no %s", line)
	}
	return found[1]
}

// playsTheLoop captures the shop's bug, sees it fail, and sees it fixed.
func (a *agent) playsTheLoop() {
	t := a.t
	shop, err := demo.Start()
	must(t, err)
	defer shop.Close()
	fixed := httptest.NewServer(demo.Handler(demo.Fixed()))
	defer fixed.Close()

	page := a.call("start_capture", `{"url": %q, "viewport": {"width": 1000, "height": 600}}`, shop.URL)
	stage := decode[struct{ Stage string }](t, page).Stage
	page = a.call("act", `{"stage": %q, "observe": "all", "steps": [{"action": "fill", "id": %q, "value": %q}, {"action": "fill", "id": %q, "value": %q},
		{"action": "click", "id": %q}, {"action": "wait_for", "target": {"role": "button", "name": "Add Money plant"}}]}`,
		stage, a.idOf(page, "textbox 'Email'"), demo.Email, a.idOf(page, "textbox 'Password'"), demo.Password, a.idOf(page, "button 'Sign in'"))
	acted := a.call("act", `{"stage": %q, "steps": [{"action": "click", "id": %q}, {"action": "click", "id": %q}, {"action": "fill", "id": %q, "value": "WELCOME10"},
		{"action": "click", "id": %q}, {"action": "expect", "name": "total", "id": %q, "text": "$56.00", "timeout_ms": 1500}]}`,
		stage, a.idOf(page, "button 'Add Fiddle-leaf fig'"), a.idOf(page, "button 'Add Money plant'"), a.idOf(page, "textbox 'Coupon'"),
		a.idOf(page, "button 'Apply'"), a.idOf(page, `definition[^"]*"," *e\d+ button 'Check out'`))
	contains(t, acted, "Calculating…", "totals.js:23")
	saved := a.call("save_capture", `{"stage": %q, "name": "coupon", "expected": "The total is $56.00."}`, stage)
	contains(t, saved, "password in")
	card := decode[struct{ Card string }](t, saved).Card
	must(t, shop.Close())

	broken := a.call("run_card", `{"card": %q}`, card)
	contains(t, broken, "coupon.percent.rate", "/api/coupons/WELCOME10", `\"percent\":null`)
	if run := decode[evidence.Run](t, broken); run.Status != evidence.Failed || run.Checks[0].Actual != "Calculating…" || run.Console[0].Source != "totals.js:23" {
		t.Errorf("the run does not show the bug: %s", broken)
	}
	contains(t, a.call("run_card", `{"card": %q, "app": %q}`, card, fixed.URL), `"verdict":"fixed"`, `"status":"passed"`)
	if a.calls > 8 {
		t.Errorf("the loop took %d calls", a.calls)
	}
	a.leave()
}

// configured is the command that `mcp config` tells a client to start.
func (u *user) configured(flags ...string) []string {
	printed := u.run(0, slices.Concat([]string{"mcp", "config", "opencode"}, flags)...).stdout
	return decode[struct {
		MCP struct{ Reprobox struct{ Command []string } }
	}](u.t, printed).MCP.Reprobox.Command
}

func TestAnAgentPlaysTheLoopNatively(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	startAgent(t, u.command(u.configured()[1:]...)).playsTheLoop()
}

func TestAnAgentPlaysTheLoopAgainstTheImage(t *testing.T) {
	t.Parallel()
	t.Run("through the tunnel", func(t *testing.T) {
		startAgent(t, newUser(t).using(startBox(t).server).command("mcp")).playsTheLoop()
	})
	t.Run("with docker run -i", func(t *testing.T) {
		u := newUser(t)
		must(t, os.Chmod(u.dir, 0o755))
		// The user's own volume stays out of it.
		command := slices.DeleteFunc(u.configured("--docker", "--image", image(t)), func(arg string) bool { return arg == "--volume=reprobox-data:/data" })
		startAgent(t, exec.CommandContext(t.Context(), command[0], command[1:]...)).playsTheLoop()
	})
}

func TestACaptureOutlivesItsAgentsProcess(t *testing.T) {
	t.Parallel()
	shop, err := demo.Start()
	must(t, err)
	defer shop.Close()
	u := newUser(t)
	first := startAgent(t, u.command("mcp"))
	stage := decode[struct{ Stage string }](t, first.call("start_capture", `{"url": %q, "viewport": {"width": 400, "height": 400}}`, shop.URL)).Stage
	first.call("act", `{"stage": %q, "steps": [{"action": "fill", "target": {"label": "Email"}, "value": "sam"}]}`, stage)
	first.leave()

	second := startAgent(t, u.command("mcp"))
	defer second.leave()
	contains(t, second.call("list_cards", `{}`), stage)
	contains(t, second.call("save_capture", `{"stage": %q}`, stage), `"steps":1`, "cannot prove a fix")
}
