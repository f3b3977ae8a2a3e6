package api

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/cardstore/card"
)

const (
	testToken = "a-token-for-tests"
	testURL   = "http://appliance.invalid"
)

// testbed is a real appliance, and a client that holds every answer against the spec.
type testbed struct {
	*client.Client
	t         *testing.T
	ctx       context.Context
	http      *http.Client
	home      string
	appliance *appliance.Appliance
	close     func()
}

func newTestbed(t *testing.T, config appliance.Config) *testbed {
	t.Helper()
	if config.Home == "" {
		config.Home = t.TempDir()
	}
	a := must(appliance.Open(t.Context(), config))(t)
	httpClient, stop := InProcess(New(a, Config{Token: testToken, Log: zerolog.Nop()}))
	httpClient.Transport = conforming{t, httpClient.Transport}
	b := &testbed{t: t, ctx: t.Context(), http: httpClient, home: config.Home, appliance: a, close: sync.OnceFunc(func() { stop(); a.Close() })}
	t.Cleanup(b.close)
	b.Client = must(client.New(testURL, client.WithToken(testToken), client.WithHTTPClient(httpClient)))(t)
	return b
}

var specRouter = sync.OnceValues(func() (routers.Router, error) {
	spec, err := openapi3.NewLoader().LoadFromData(specYAML)
	if err != nil {
		return nil, err
	}
	return legacy.NewRouter(spec)
})

type conforming struct {
	t    *testing.T
	next http.RoundTripper
}

func (c conforming) RoundTrip(req *http.Request) (*http.Response, error) {
	res, err := c.next.RoundTrip(req)
	if err != nil || res.StatusCode == http.StatusSwitchingProtocols {
		return res, err
	}
	router, err := specRouter()
	if err != nil {
		return nil, err
	}
	route, params, err := router.FindRoute(req)
	if err != nil {
		return res, nil // A test asks for what the spec lacks.
	}
	body, err := io.ReadAll(res.Body)
	res.Body.Close()
	res.Body = io.NopCloser(bytes.NewReader(body))
	kind, _, _ := strings.Cut(res.Header.Get("Content-Type"), ";")
	if declared := route.Operation.Responses.Status(res.StatusCode); res.StatusCode < 400 && (declared == nil || kind != "" && declared.Value.Content[kind] == nil) {
		c.t.Errorf("%s %s: the spec has no answer %d of type %s", req.Method, req.URL.Path, res.StatusCode, kind)
	}
	if fault := openapi3filter.ValidateResponse(req.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: req, PathParams: params, Route: route},
		Status:                 res.StatusCode, Header: res.Header, Body: io.NopCloser(bytes.NewReader(body)),
		Options: &openapi3filter.Options{ExcludeResponseBody: !strings.HasSuffix(kind, "json")},
	}); fault != nil && err == nil {
		c.t.Errorf("%s %s does not fit the spec: %.600v", req.Method, req.URL.Path, fault)
	}
	return res, err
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

// errorOf drops the value of a call that is expected to fail.
func errorOf[T any](_ T, err error) error { return err }

// refused demands a problem with this code, whose detail holds every part.
func (b *testbed) refused(err error, code string, parts ...string) {
	b.t.Helper()
	if client.Code(err) != code {
		b.t.Fatalf("got %q: %v; want %q", client.Code(err), err, code)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			b.t.Errorf("%q is not in: %v", part, err)
		}
	}
}

func (b *testbed) scenario(url, steps string) *card.Scenario {
	b.t.Helper()
	return must(card.ParseScenario([]byte(`{"name": "notes", "url": "` + url + `", "viewport": {"width": 400, "height": 320}, "steps": [` + steps + `]}`)))(b.t)
}

// save captures and saves, and returns the card's id.
func (b *testbed) save(req client.CaptureRequest) string {
	b.t.Helper()
	draft := must(b.Capture(b.ctx, req))(b.t)
	return must(b.SaveDraft(b.ctx, draft.ID, client.SaveRequest{}))(b.t).ID
}

// run demands a run's status.
func (b *testbed) run(status client.Status, req client.RunRequest) client.Run {
	b.t.Helper()
	run := must(b.Run(b.ctx, req))(b.t)
	if run.Status != status {
		b.t.Fatalf("the run is %s (%s), want %s\nchecks: %+v\nmisses: %+v", run.Status, run.Reason, status, run.Checks, run.Misses)
	}
	return run
}

func (b *testbed) read(content io.ReadCloser, err error) []byte {
	b.t.Helper()
	defer must(content, err)(b.t).Close()
	return must(io.ReadAll(content))(b.t)
}
