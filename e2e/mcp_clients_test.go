package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestTheTypeScriptSDKsUseBothTransports(t *testing.T) {
	t.Parallel()
	modules := nodeModules(t, "testdata/mcp")
	script, err := filepath.Abs("testdata/mcp/client.cjs")
	must(t, err)
	program, err := binary()
	must(t, err)
	u := newUser(t)
	s := newUser(t).serve()
	card := s.upload(u.shopCard())
	for _, major := range []string{"1", "2"} {
		for _, transport := range []string{"stdio", "http"} {
			node := exec.CommandContext(t.Context(), "node", script, major, transport, program, card)
			node.Dir, node.Env = u.dir, u.using(s).with("NODE_PATH="+modules).env
			if r := finish(t, node); r.code != 0 {
				t.Errorf("SDK %s over %s: %v", major, transport, r)
			}
		}
	}
}

func TestDoctorProbesMCPAndAgentsDoNotHoldUpTheServer(t *testing.T) {
	t.Parallel()
	s := newUser(t).serve()
	u := newUser(t).using(s)
	contains(t, u.run(0, "doctor").stdout, "14 tools over stdio", "14 tools at "+s.url+"/mcp")
	contains(t, u.run(0, "mcp", "settings", "--replay-control=false").stdout, "capture         on", "replay-control  off")

	// A session calls REST with its own token, and so has that token's role.
	reader := decode[struct{ Secret string }](t, s.call(201, "POST", "/v1/tokens", []byte(`{"name": "reader", "role": "read"}`))).Secret
	transport := &sdk.StreamableClientTransport{Endpoint: s.url + "/mcp", HTTPClient: &http.Client{Transport: withToken(reader)}, MaxRetries: -1}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "e2e", Version: "1"}, nil).Connect(context.Background(), transport, nil)
	must(t, err)
	defer session.Close()
	contains(t, session.InitializeResult().Instructions, "replay control (open_card) is forbidden")
	refused, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "start_capture", Arguments: map[string]string{"url": "http://app.invalid/"}})
	must(t, err)
	contains(t, refused.Content[0].(*sdk.TextContent).Text, `"code":"forbidden"`)

	req, err := http.NewRequest(http.MethodDelete, s.url+"/mcp", nil)
	must(t, err)
	req.Header.Set("Mcp-Session-Id", session.ID())
	res, err := withToken(s.token).RoundTrip(req)
	must(t, err)
	if res.Body.Close(); res.StatusCode != http.StatusForbidden {
		t.Errorf("another token got %d for the session", res.StatusCode)
	}

	s.process.stop(syscall.SIGTERM)
	if log := s.process.output(); strings.Contains(log, "did not end in time") {
		t.Errorf("an open session held up the shutdown:\n%s", log)
	}
}

func TestMCPConfigPrintsEachClientsFormAndNoToken(t *testing.T) {
	t.Parallel()
	const token = "a-token-that-must-not-show"
	u := newUser(t).with("REPROBOX_URL=https://box.example.com", "REPROBOX_TOKEN="+token)
	for name, parts := range map[string][]string{
		"claude-code": {`{"mcpServers":{"reprobox":{"type":"stdio","command":"/`, `"env":{"REPROBOX_TOKEN":"${REPROBOX_TOKEN}"}`, `"--tools","qa"]`},
		"cursor":      {`{"mcpServers":{"reprobox":{"type":"stdio"`, `"${env:REPROBOX_TOKEN}"`},
		"vscode":      {`{"servers":{"reprobox":{"type":"stdio"`, `"--server","https://box.example.com"`},
		"opencode":    {`"mcp":{"reprobox":{"type":"local","command":["/`, `"environment":{"REPROBOX_TOKEN":"{env:REPROBOX_TOKEN}"}`},
	} {
		var compact bytes.Buffer
		must(t, json.Compact(&compact, []byte(u.run(0, "mcp", "config", name, "--tools", "qa").stdout)))
		contains(t, compact.String(), parts...)
	}
	contains(t, u.run(0, "mcp", "config", "codex", "--docker").stdout,
		"[mcp_servers.reprobox]\ncommand = \"docker\"\nargs = [\"run\",\"-i\",", `env_vars = ["REPROBOX_TOKEN"]`, "--env=REPROBOX_TOKEN")
	remote := u.run(0, "mcp", "config", "--http", "--tools", "all").stdout
	contains(t, remote, `url = "https://box.example.com/mcp?tools=all"`, `bearer_token_env_var = "REPROBOX_TOKEN"`, `"Bearer ${REPROBOX_TOKEN}"`, `"type": "remote"`)
	all := u.run(0, "mcp", "config").stdout
	contains(t, all, "Claude Code: .mcp.json", "Codex, with Docker", "Cursor", "VS Code", "OpenCode")
	if strings.Contains(all+remote, token) {
		t.Error("the token was printed")
	}
	contains(t, u.run(0, "mcp", "config", "--skill").stdout, "name: reprobox", "## Fix and verify", "## Check changes", "## Harden")
	for _, args := range [][]string{{"config", "emacs"}, {"config", "--tools", "nope"}, {"--tools", "nope"}, {"--root", "missing"}, {"confg"}} {
		if r := u.run(3, slices.Concat([]string{"mcp"}, args)...); r.stdout != "" {
			t.Errorf("mcp %v printed %q", args, r.stdout)
		}
	}
}
