package mcp

import (
	"context"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/api/client"
)

func (b *testbed) remoteAgent(sets string, options *sdk.ClientOptions) *agent {
	b.t.Helper()
	return over(b.t, &sdk.StreamableClientTransport{Endpoint: b.url + "/mcp?tools=" + sets, HTTPClient: &http.Client{Transport: bearer(testToken)}}, options)
}

func TestHTTPNeedsTheTokenAndItsOwnOrigin(t *testing.T) {
	t.Parallel()
	b := newTestbed(t)
	const hello = `{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}}`
	for _, c := range []struct {
		token, origin, host, query string
		status                     int
	}{
		{status: 401},
		{token: "wrong", status: 401},
		{token: testToken, status: 200},
		{token: testToken, origin: b.url, status: 200},
		{token: testToken, origin: "https://box.example.com", host: "box.example.com", status: 200},
		{token: testToken, origin: "https://other.example.com", status: 403},
		{token: testToken, origin: "http://127.0.0.1:1", status: 403},
		{token: testToken, origin: "http://rebound.example.com", host: "rebound.example.com", status: 403},
		{token: testToken, origin: "null", status: 403},
		{token: testToken, origin: "app://x", status: 403},
		{token: testToken, query: "?tools=nope", status: 400},
	} {
		req := must(http.NewRequest(http.MethodPost, b.url+"/mcp"+c.query, strings.NewReader(hello)))(t)
		req.Host = c.host
		req.Header = http.Header{
			"Authorization": {"Bearer " + c.token}, "Origin": {c.origin},
			"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		}
		res, err := http.DefaultClient.Do(req)
		must(0, err)(t)
		if res.Body.Close(); res.StatusCode != c.status {
			t.Errorf("%+v: got %d", c, res.StatusCode)
		}
	}
	if (&HTTP{}).allowsOrigin(&http.Request{Header: http.Header{"Origin": {"app://x"}}}) {
		t.Error("with no public URL, an origin that is not http is allowed")
	}
	if probe := ProbeURL(t.Context(), b.url+"/mcp", "wrong"); probe.Status == client.ProbeOK {
		t.Errorf("the probe says %+v", probe)
	}
}

func TestOverHTTPNothingOfTheServersMachineIsReached(t *testing.T) {
	t.Parallel()
	b := newTestbed(t).withShopCard()
	local := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server's loopback was reached") }))
	defer local.Close()
	card := must(b.api.UploadCard(t.Context(), strings.NewReader(string(shopCard.file))))(t)
	must(b.api.SetCredential(t.Context(), "login", client.CredentialRequest{Value: "a secret"}))(t)
	a := b.remoteAgent(everySet, nil)
	a.refused("no_file_access", "run_card", `{"card": %q}`, filepath.Join(b.root, "shop.card"))
	a.refused("no_file_access", "run_card", `{"card": %q, "app": %q}`, card, filepath.Join(b.root, "fixed"))
	a.refused("no_file_access", "export_card", `{"card": %q, "path": "copy.card"}`, card)
	a.refused("no_file_access", "start_capture", `{"scenario": "scenario.json"}`)
	a.refused("no_file_access", "import_har", `{"har": "a.har", "confirm": true}`)
	a.refused("secret_needed", "run_live", `{"card": %q, "fills": [{"step": 2, "env": "HOME"}], "confirm": true}`, card)
	a.refused("no_loopback", "start_capture", `{"url": %q}`, local.URL)
	a.refused("no_loopback", "run_card", `{"card": %q, "app": %q}`, card, local.URL)
	a.refused("host_not_allowed", "update_card", `{"card": %q, "fills": [{"step": 2, "credential": "login"}], "confirm": true}`, card)
	a.refused("bad_input", "run_card", `{"card": "%s/s/token"}`, local.URL)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	waiting := make(chan struct{}, 100)
	patient := b.remoteAgent("qa", &sdk.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *sdk.ProgressNotificationClientRequest) { waiting <- struct{}{} },
	})
	slow := &sdk.CallToolParams{Name: "list_annotations", Arguments: map[string]any{"wait_s": 300}}
	slow.SetProgressToken(1)
	go func() { _, _ = patient.CallTool(ctx, slow) }()
	<-waiting
	patient.call("list_cards", `{}`).is("total", "1")
	patient.call("open_card", `{"card": %q, "step": 0}`, card)

	// The end of a session cancels the call that still waits, and closes its stage.
	hangUp := must(http.NewRequest(http.MethodDelete, b.url+"/mcp?tools=qa", nil))(t)
	hangUp.Header.Set("Mcp-Session-Id", patient.ID())
	res, err := bearer(testToken).RoundTrip(hangUp)
	must(0, err)(t)
	res.Body.Close()
	b.mcp.Shutdown(t.Context())
	if open := must(b.api.ListStages(t.Context()))(t); res.StatusCode != http.StatusNoContent || len(open) > 0 {
		t.Errorf("DELETE answered %d, and left %+v", res.StatusCode, open)
	}
}
