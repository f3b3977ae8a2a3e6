package mcp

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/api/client"
)

func TestLinesThatAreNoMessagesAreAnsweredAndTheServerLivesOn(t *testing.T) {
	t.Parallel()
	fromServer, toServer, _ := serve(t, withoutAppliance(t))
	answers := bufio.NewReader(fromServer)
	for _, exchange := range [][2]string{
		{"hello", "-32700"},
		{`{"jsonrpc": "2.0", "id": 1, "method"`, "-32700"},
		{`[]`, "-32600"},
		{`{"id": 1}`, "-32600"},
		{"\r\n" + `{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}}` + "\r", `"instructions":"reprobox`},
		{`{"jsonrpc": "2.0", "id": 2, "method": "tools/call"}`, `"error"`},
		{`{"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": {"name": "run_card"}}`, "card is missing"},
		{`{"jsonrpc": "2.0", "id": 4, "method": "ping"}`, `"result":{}`},
	} {
		must(io.WriteString(toServer, exchange[0]+"\n"))(t)
		reply{t: t, text: must(answers.ReadString('\n'))(t)}.has(exchange[1])
	}
}

func TestWrongArgumentsAreToldByTheirPlace(t *testing.T) {
	t.Parallel()
	a := connect(t, withoutAppliance(t), nil)
	for arguments, message := range map[string]string{
		`[]`:                           "the arguments must be of type object",
		`{"steps": []}`:                "steps must have at least 1",
		`{"steps": [{"action": "x"}]}`: "steps[0].action must be one of [goto back",
		`{"stage": "s", "steps": [{"action": "click"}, {"action": "fill", "valeu": "x"}]}`: "steps[1].valeu is unknown; the fields are [action",
		`{"stage": "s", "steps": [{"action": "fill", "value": 918273645}]}`:                "steps[0].value must be of type string, not integer",
		`{"stage": null, "steps": [{"action": "click", "target": null}]}`:                  "stage is missing",
		`{"stage": "s", "steps": [` + strings.Repeat(clickLoad+",", 12) + clickLoad + `]}`: "at most 12 entries, not 13",
	} {
		a.refused("bad_arguments", "act", "%s", arguments).has(message).lacks("918273645")
	}
	a.refused("tool_not_loaded", "harden_card", `{}`).has("--tools experiments")
	if err := CheckSets([]string{"qa,nope"}); err == nil || !strings.Contains(err.Error(), "verify, qa") {
		t.Errorf("an unknown set gives %v", err)
	}
}

func TestAnApplianceThatIsDownIsAToolErrorUntilItIsBack(t *testing.T) {
	t.Parallel()
	gone := httptest.NewServer(nil)
	gone.Close()
	server := withoutAppliance(t)
	server.Connect = func() (*client.Client, error) { return client.New(gone.URL) }
	a := connect(t, server, nil)
	reply{t: t, text: a.InitializeResult().Instructions}.has("did not tell its settings")
	a.refused("appliance_down", "list_cards", `{}`)

	b, starts := newTestbed(t), make(chan struct{})
	server.Connect = func() (*client.Client, error) {
		select {
		case <-starts:
			return b.api, nil
		default:
			return nil, errors.New("the disk is full")
		}
	}
	a = connect(t, server, nil)
	a.refused("appliance_down", "list_cards", `{}`).has("the disk is full")
	close(starts)
	a.call("list_cards", `{}`).is("total", "0", "cards", "[]")
}

func TestAPanicIsAToolError(t *testing.T) {
	t.Parallel()
	server := withoutAppliance(t)
	server.Connect = func() (*client.Client, error) {
		return client.New("http://127.0.0.1:1", client.WithHTTPClient(&http.Client{Transport: panics{}}))
	}
	a := connect(t, server, nil)
	a.refused("internal", "list_cards", `{}`)
	must(a.ListTools(t.Context(), nil))(t)
}

type panics struct{}

func (panics) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Path == "/v1/cards" {
		panic("broken")
	}
	return nil, io.EOF
}

func TestALongCallReportsProgressAndItsRunEndsWhenItIsCancelled(t *testing.T) {
	t.Parallel()
	b := newTestbed(t).withShopCard()
	asked := make(chan struct{})
	signal := sync.OnceFunc(func() { close(asked) })
	stuck := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		signal()
		<-r.Context().Done()
	}))
	defer stuck.Close()
	reports := make(chan *sdk.ProgressNotificationParams, 1000)
	a := connect(t, b.stdio("verify"), &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, req *sdk.ProgressNotificationClientRequest) { reports <- req.Params },
	})

	ctx, cancel := context.WithCancel(t.Context())
	params := &sdk.CallToolParams{Name: "run_with", Arguments: map[string]any{"card": "shop.card", "routes": []client.Route{{Pattern: "/*", To: stuck.URL}}}}
	params.SetProgressToken("mine")
	ended := make(chan error)
	go func() {
		_, err := a.CallTool(ctx, params)
		ended <- err
	}()
	if report := <-reports; report.ProgressToken != "mine" || report.Message != "Replaying the card" {
		t.Errorf("the report is %+v", report)
	}
	<-asked
	a.call("list_cards", `{}`).is("total", "1")
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Fatalf("the call ended with %v", err)
	}
	id := must(b.api.ListRuns(t.Context(), client.RunQuery{}))(t).Runs[0].ID
	if run := must(b.api.GetRun(t.Context(), id, time.Minute))(t); run.ErrorCode != "cancelled" {
		t.Errorf("the run is %s (%s)", run.Status, run.Reason)
	}
}
