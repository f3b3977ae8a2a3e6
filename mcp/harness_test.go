package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/api"
	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/demo"
	"github.com/reprobox/reprobox/cardstore/card"
)

const testToken = "a-token-for-tests"

// testbed is a real appliance that listens, with /mcp, and a project folder.
type testbed struct {
	t    *testing.T
	api  *client.Client
	mcp  *HTTP
	url  string
	root string
}

func newTestbed(t *testing.T) *testbed {
	t.Helper()
	return newTestbedAt(t, t.TempDir())
}

func newTestbedAt(t *testing.T, home string) *testbed {
	t.Helper()
	a := must(appliance.Open(t.Context(), appliance.Config{Home: home}))(t)
	t.Cleanup(a.Close)
	listening := httptest.NewUnstartedServer(nil)
	b := &testbed{t: t, url: "http://" + listening.Listener.Addr().String(), root: t.TempDir()}
	rest := api.New(a, api.Config{Token: testToken, PublicURL: b.url, Log: zerolog.Nop()})
	inProcess, stop := api.InProcess(rest)
	t.Cleanup(stop)
	handler := NewHTTP(Config{Version: "test"}, "https://box.example.com", inProcess)
	b.mcp = handler
	rest.Mount("/mcp", handler)
	listening.Config.Handler = rest
	listening.Start()
	t.Cleanup(func() {
		handler.Shutdown(context.Background())
		listening.Close()
	})
	b.api = must(client.New(b.url, client.WithToken(testToken)))(t)
	return b
}

var shopCard struct {
	sync.Mutex
	file []byte
}

// withShopCard puts shop.card and the fixed app's folder, fixed, into the project.
func (b *testbed) withShopCard() *testbed {
	b.t.Helper()
	shopCard.Lock()
	defer shopCard.Unlock()
	if shopCard.file == nil {
		maker, ctx := newTestbed(b.t), b.t.Context()
		scenario := must(card.ParseScenario(demo.Scenario(startShop(b.t))))(b.t)
		scenario.Viewport = card.Viewport{Width: 1000, Height: 640}
		draft := must(maker.api.Capture(ctx, client.CaptureRequest{Scenario: scenario}))(b.t)
		saved := must(maker.api.SaveDraft(ctx, draft.ID, client.SaveRequest{}))(b.t)
		shopCard.file = must(readAll(maker.api.CardFile(ctx, saved.ID)))(b.t)
	}
	b.write("shop.card", string(shopCard.file))
	must(0, os.CopyFS(filepath.Join(b.root, "fixed"), demo.Fixed()))(b.t)
	return b
}

func startShop(t *testing.T) string {
	shop := must(demo.Start())(t)
	t.Cleanup(func() { shop.Close() })
	return shop.URL
}

func (b *testbed) write(name, content string) {
	b.t.Helper()
	must(0, os.WriteFile(filepath.Join(b.root, name), []byte(content), 0o644))(b.t)
}

// agent is the SDK's client. Run a test with -v to read what it is told.
type agent struct {
	*sdk.ClientSession
	t *testing.T
	// leave disconnects, and waits until the server has noticed.
	leave func()
}

func (b *testbed) stdio(sets ...string) Stdio {
	return Stdio{
		Config: Config{Version: "test", Origins: []string{"http://localhost:5173"}}, Sets: sets, Root: b.root,
		Connect: func() (*client.Client, error) { return b.api, nil },
	}
}

func (b *testbed) agent(sets ...string) *agent { return connect(b.t, b.stdio(sets...), nil) }

// serve runs a stdio server, and returns the client's ends of its streams.
func serve(t *testing.T, server Stdio) (io.ReadCloser, io.WriteCloser, func()) {
	fromServer, out := io.Pipe()
	in, toServer := io.Pipe()
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(context.Background(), in, out) }()
	leave := sync.OnceFunc(func() {
		toServer.Close()
		fromServer.Close()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(leave)
	return fromServer, toServer, leave
}

func connect(t *testing.T, server Stdio, options *sdk.ClientOptions) *agent {
	t.Helper()
	reader, writer, leave := serve(t, server)
	a := over(t, &sdk.IOTransport{Reader: reader, Writer: writer}, options)
	a.leave = leave
	return a
}

func over(t *testing.T, transport sdk.Transport, options *sdk.ClientOptions) *agent {
	t.Helper()
	connection := must(sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, options).Connect(t.Context(), transport, nil))(t)
	t.Cleanup(func() { connection.Close() })
	return &agent{ClientSession: connection, t: t}
}

// reply is a tool's result.
type reply struct {
	t        *testing.T
	text     string
	failed   bool
	pictures [][]byte
}

func (a *agent) try(name, arguments string, values ...any) reply {
	a.t.Helper()
	arguments = fmt.Sprintf(arguments, values...)
	res := must(a.CallTool(a.t.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)}))(a.t)
	r := reply{t: a.t, text: res.Content[0].(*sdk.TextContent).Text, failed: res.IsError}
	for _, content := range res.Content[1:] {
		r.pictures = append(r.pictures, content.(*sdk.ImageContent).Data)
	}
	a.t.Logf("%s %s\n%s", name, arguments, r.text)
	if _, isObject := res.StructuredContent.(map[string]any); isObject == (len(r.pictures) > 0) {
		a.t.Errorf("%s must have structured content or pictures, since a client may show only the first; it has %d pictures", name, len(r.pictures))
	}
	r.lacks(demo.Password, testToken)
	return r
}

// call demands a result.
func (a *agent) call(name, arguments string, values ...any) reply {
	a.t.Helper()
	r := a.try(name, arguments, values...)
	if r.failed {
		a.t.Fatalf("%s failed", name)
	}
	return r
}

// refused demands an error with this code, and advice.
func (a *agent) refused(code, name, arguments string, values ...any) reply {
	a.t.Helper()
	r := a.try(name, arguments, values...)
	if !r.failed || r.at("code") != code || r.at("next") == "" {
		a.t.Fatalf("%s: want the error %s", name, code)
	}
	return r
}

// at returns what a path such as "checks.0.name" leads to, or "".
func (r reply) at(path string) string {
	var value any
	must(0, json.Unmarshal([]byte(r.text), &value))(r.t)
	for key := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		value = object[key]
		if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			value = list[i]
		}
	}
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// is takes pairs of a path and its value.
func (r reply) is(pairs ...string) reply {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := r.at(pairs[i]); got != pairs[i+1] {
			r.t.Errorf("%s is %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
	return r
}

func (r reply) has(parts ...string) reply {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.text, part) {
			r.t.Errorf("%q is not in %.2000s", part, r.text)
		}
	}
	return r
}

func (r reply) lacks(parts ...string) reply {
	r.t.Helper()
	for _, part := range parts {
		if strings.Contains(r.text, part) {
			r.t.Errorf("%q is in %.2000s", part, r.text)
		}
	}
	return r
}

func (r reply) showsPNGs(count int) reply {
	r.t.Helper()
	if len(r.pictures) != count || !strings.HasPrefix(string(r.pictures[0]), "\x89PNG") {
		r.t.Errorf("got %d pictures, want %d PNGs", len(r.pictures), count)
	}
	return r
}

// id returns the id on the outline's line that goes on with this text.
func (r reply) id(line string) string {
	r.t.Helper()
	found := regexp.MustCompile(`(e\d+) ` + regexp.QuoteMeta(line)).FindStringSubmatch(r.text)
	if found == nil {
		r.t.Fatalf("the outline has no %s", line)
	}
	return found[1]
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
