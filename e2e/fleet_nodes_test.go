package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/coder/websocket"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/api/client"
)

// inTurn is a load balancer that sends each request to the next node.
func inTurn(t *testing.T, nodes ...*server) *server {
	var turn atomic.Int64
	front := httptest.NewServer(&httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", strings.TrimPrefix(nodes[int(turn.Add(1))%len(nodes)].url, "http://")
	}})
	t.Cleanup(front.Close)
	return &server{t: t, url: front.URL, token: nodes[0].token}
}

// redirectOf sends a request with no token, and returns the path that it is sent on to.
func redirectOf(t *testing.T, method, address string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	must(t, err)
	response, err := http.DefaultTransport.RoundTrip(request)
	must(t, err)
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusSeeOther {
		t.Fatalf("%s %s: %s\n%s", method, address, response.Status, body)
	}
	return response.Header.Get("Location")
}

func pathOf(t *testing.T, address string) string {
	parsed, err := url.Parse(address)
	must(t, err)
	return parsed.Path
}

// awaitPicture demands that a live page's socket sends one.
func awaitPicture(t *testing.T, page string) {
	t.Helper()
	socket, _, err := websocket.Dial(t.Context(), page+"/socket", nil) //nolint:bodyclose // The socket owns it.
	must(t, err)
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(-1)
	for {
		kind, _, err := socket.Read(t.Context())
		if must(t, err); kind == websocket.MessageBinary {
			return
		}
	}
}

type withToken string

func (token withToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func TestAnyAPINodeAnswersForTheOthers(t *testing.T) {
	t.Parallel()
	f := startFleet(t)
	a, b := f.node("api"), f.node("api")
	f.node("worker")
	front, site := inTurn(t, a, b), startCounterSite(t)
	u := newUser(t).using(front)
	path := u.capture("counter", site.scenario())
	cardID := decode[client.Inspection](t, u.run(0, "inspect", path, "--json").stdout).ID

	t.Run("a tunnel", func(t *testing.T) {
		sameFrames(t, u.replay(0, path)[0], u.replay(0, path, "--app", site.URL)[0])
		contains(t, u.run(3, "capture", u.write("node.json", []byte(`{"url": "`+b.url+`/", "steps": []}`)), "-o", "node.card", "--server", a.url).stderr, "the appliance itself")
	})

	t.Run("a stage", func(t *testing.T) {
		named, err := a.client().CreateToken(t.Context(), client.TokenRequest{Name: "sam", Role: client.RoleRun})
		must(t, err)
		other := &server{t: t, url: b.url, token: named.Secret}
		stage := "/v1/stages/" + decode[client.Stage](t, a.call(201, "POST", "/v1/stages", fmt.Appendf(nil, `{"card":%q,"step":0}`, cardID))).ID
		contains(t, string(other.call(200, "GET", "/v1/stages", nil)), strings.TrimPrefix(stage, "/v1/stages/"))
		if played := decode[client.Stage](t, other.call(200, "POST", stage+"/play", []byte(`{"step": 2}`))); played.Done != 2 {
			t.Errorf("played to %+v", played)
		}
		if !bytes.Equal(other.call(200, "GET", stage+"/frame", nil), a.call(200, "GET", stage+"/frame", nil)) {
			t.Error("the nodes show different frames")
		}
		pass, err := other.client().IssuePass(t.Context(), strings.TrimPrefix(stage, "/v1/stages/"))
		must(t, err)
		awaitPicture(t, b.url+pass.Path)
		other.call(204, "DELETE", stage, nil)
		contains(t, string(other.call(404, "GET", stage, nil)), "stage_not_found")
	})

	t.Run("a live link", func(t *testing.T) {
		link := decode[struct{ ID, URL string }](t, b.call(201, "POST", "/v1/cards/"+cardID+"/shares", nil))
		live := redirectOf(t, "POST", a.url+pathOf(t, link.URL)+"/live")
		guest := &server{t: t, url: b.url}
		guest.call(200, "GET", live, nil)
		awaitPicture(t, b.url+live)
		b.call(204, "DELETE", "/v1/shares/"+link.ID, nil)
		guest.call(404, "GET", live, nil)
	})

	t.Run("a sign-in link", func(t *testing.T) {
		link := decode[struct{ URL string }](t, a.call(201, "POST", "/v1/sign-ins", nil))
		redirectOf(t, "GET", b.url+pathOf(t, link.URL))
		(&server{t: t, url: b.url}).call(401, "GET", pathOf(t, link.URL), nil)
	})

	t.Run("an MCP session", func(t *testing.T) {
		transport := &mcp.StreamableClientTransport{Endpoint: front.url + "/mcp", HTTPClient: &http.Client{Transport: withToken(f.token)}}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
		must(t, err)
		defer session.Close()
		for range 2 {
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "list_cards", Arguments: map[string]any{}})
			if must(t, err); result.IsError || !strings.Contains(fmt.Sprint(result.StructuredContent), "counter") {
				t.Errorf("got %+v", result)
			}
		}
	})

	t.Run("a node that has died", func(t *testing.T) {
		stage := decode[client.Stage](t, a.call(201, "POST", "/v1/stages", fmt.Appendf(nil, `{"card":%q,"step":0}`, cardID)))
		a.process.stop(syscall.SIGKILL)
		eventually(t, "NATS missed the node", func() bool { return f.queue.NumClients() == 2 })
		b.call(404, "GET", "/v1/stages/"+stage.ID, nil)
		b.allPassAlike([]string{b.submit(cardID)})
	})
}
