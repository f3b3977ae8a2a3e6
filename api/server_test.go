package api

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/model"
)

// send returns the status and, from a refusal, the problem.
func (b *testbed) send(method, path, token, body string) (int, model.Problem) {
	b.t.Helper()
	req := must(http.NewRequestWithContext(b.ctx, method, testURL+path, strings.NewReader(body)))(b.t)
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	res, err := b.http.Do(req)
	if err != nil {
		b.t.Fatal(err)
	}
	defer res.Body.Close()
	var p model.Problem
	if res.StatusCode >= http.StatusBadRequest {
		if err := json.NewDecoder(res.Body).Decode(&p); err != nil || p.Status != res.StatusCode ||
			p.RequestID != res.Header.Get("X-Request-Id") || p.RequestID == "" || res.Header.Get("Content-Type") != "application/problem+json" {
			b.t.Errorf("%s %s: not a problem document: %+v, %v", method, path, p, err)
		}
	}
	return res.StatusCode, p
}

func TestTheSpecIsUpToDate(t *testing.T) {
	if output, err := exec.CommandContext(t.Context(), "go", "run", "./internal/specgen", "-check").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func TestEveryRouteNeedsTheTokenUnlessTheSpecSaysNot(t *testing.T) {
	b := newTestbed(t, appliance.Config{})
	spec := must(openapi3.NewLoader().LoadFromData(must(specJSON())(t)))(t)
	for path, item := range spec.Paths.Map() {
		for method, operation := range item.Operations() {
			for _, token := range []string{"", testToken + "x"} {
				status, p := b.send(method, regexp.MustCompile(`{\w+}`).ReplaceAllString(path, "x"), token, "")
				if open := operation.Security != nil; open != (status == http.StatusOK) || !open && p.Code != model.CodeUnauthorized {
					t.Errorf("%s %s with token %q: %d %s", method, path, token, status, p.Code)
				}
			}
		}
	}
}

func TestBadRequestsGetProblemsAndStoreNothing(t *testing.T) {
	b := newTestbed(t, appliance.Config{})
	for _, c := range []struct {
		request, body string
		status        int
		code, detail  string
	}{
		{"GET /v1/nothing", "", 404, model.CodeNotFound, "/openapi.json"},
		{"POST /v1/cards", "not a zip", 422, model.CodeBadCard, ""},
		{"POST /v1/cards", "", 422, model.CodeBadCard, ""},
		{"GET /v1/cards/abcdef", "", 404, model.CodeCardNotFound, "abcdef"},
		{"GET /v1/cards/..%2f..%2fx/file", "", 404, model.CodeCardNotFound, ""},
		{"GET /v1/cards?limit=many", "", 400, model.CodeBadRequest, "limit"},
		{"GET /v1/cards?cursor=x", "", 422, model.CodeBadRequest, "cursor"},
		{"POST /v1/runs", `{"crad": "x"}`, 400, model.CodeBadRequest, `"card"`},
		{"POST /v1/runs", `{"card": 1}`, 400, model.CodeBadRequest, "card"},
		{"POST /v1/runs", `{"card": `, 400, model.CodeBadRequest, ""},
		{"POST /v1/runs", `{}`, 422, model.CodeBadRequest, "no card is named"},
		{"POST /v1/runs", `{"card": "/etc/hostname"}`, 404, model.CodeCardNotFound, ""},
		{"GET /v1/runs/none?wait=soon", "", 400, model.CodeBadRequest, "not a duration"},
		{"GET /v1/runs/none?wait=30s", "", 404, model.CodeRunNotFound, ""},
		{"GET /v1/blobs/none", "", 404, model.CodeNotFound, ""},
		{"POST /v1/captures", `{"scenario": {"url": "file:///x", "steps": []}}`, 422, model.CodeBadScenario, "http"},
		{"POST /v1/captures", `{"scenario": {"url": "http://localhost:1/", "steps": [{"action": "clik"}]}}`, 422, model.CodeBadScenario, "click"},
		{"POST /v1/captures", `{"scenario": {"url": "http://localhost:1/", "steps": []}}`, 403, model.CodeHostNotAllowed, "tunnel"},
		{"POST /v1/captures", `{"scenario": {"url": "http://unlisted.invalid/", "steps": []}}`, 403, model.CodeHostNotAllowed, "unlisted.invalid"},
		{"POST /v1/captures", `{"scenario": {"url": "http://localhost:1/", "steps": []}, "tunnel": "gone"}`, 409, model.CodeTunnelGone, ""},
		{"POST /v1/imports", "{}", 400, model.CodeBadRequest, "multipart"},
		{"POST /v1/stages", "{}", 422, model.CodeBadRequest, "either"},
		{"POST /v1/stages/none/act", "{}", 404, model.CodeStageNotFound, ""},
		{"POST /v1/drafts/..%2fstore/save", "", 404, model.CodeDraftNotFound, ""},
		{"PUT /v1/credentials/a%20b", `{"value": "x"}`, 422, model.CodeBadRequest, "cannot name"},
		{"GET /v1/tunnel", "", 400, model.CodeBadRequest, "WebSocket"},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		if status, p := b.send(method, path, testToken, c.body); status != c.status || p.Code != c.code || !strings.Contains(p.Detail, c.detail) {
			t.Errorf("%s %s: got %d %s %q, want %d %s with %q", c.request, c.body, status, p.Code, p.Detail, c.status, c.code, c.detail)
		}
	}
	cards, runs := must(b.ListCards(b.ctx, client.CardQuery{}))(t), must(b.ListRuns(b.ctx, client.RunQuery{}))(t)
	if drafts := must(b.ListDrafts(b.ctx))(t); len(cards.Cards)+len(runs.Runs)+len(drafts) != 0 {
		t.Errorf("stored: %v %v %v", cards, runs, drafts)
	}
}

func TestWithoutABrowserDiagnosisNamesTheFix(t *testing.T) {
	b := newTestbed(t, appliance.Config{Chromium: "/no/such/browser"})
	b.refused(b.Ready(b.ctx), model.CodeNotReady, "browser")
	probe := must(b.Diagnose(b.ctx))(t).Probes[0]
	if probe.Status != client.ProbeFail || !strings.Contains(probe.Fix, "chromium-headless-shell") {
		t.Errorf("got %+v", probe)
	}
}

func TestACardIsKeptVerbatimAndReplaysAlike(t *testing.T) {
	t.Parallel()
	maker, b, s := newTestbed(t, appliance.Config{}), newTestbed(t, appliance.Config{}), newSite(t, buggyTotal)
	id := maker.save(client.CaptureRequest{Scenario: maker.scenario(s.URL, cartSteps)})
	s.Close()
	file := maker.read(maker.CardFile(b.ctx, id))
	for _, want := range []int{http.StatusCreated, http.StatusOK} {
		if status, _ := b.send(http.MethodPost, "/v1/cards", testToken, string(file)); status != want {
			t.Errorf("upload: %d, want %d", status, want)
		}
	}
	if !bytes.Equal(b.read(b.CardFile(b.ctx, id[:8])), file) {
		t.Error("the card's file changed")
	}
	b.refused(errorOf(b.UploadCard(b.ctx, bytes.NewReader(file[:len(file)/2]))), model.CodeBadCard)

	plain := b.run(client.Failed, client.RunRequest{Card: id})
	traced := b.run(client.Failed, client.RunRequest{Card: id, Options: client.Options{Trace: true}})
	if plain.Checks[0].Actual != "23" || plain.Frames[0].SHA256 != traced.Frames[0].SHA256 || plain.Card != id {
		t.Errorf("the runs differ: %+v\n%+v", plain, traced)
	}
	if !bytes.HasPrefix(b.read(b.Blob(b.ctx, plain.Frames[0].SHA256)), []byte("\x89PNG")) ||
		!bytes.Contains(b.read(b.Blob(b.ctx, traced.Steps[2].Snapshot)), []byte(">23<")) {
		t.Error("the frame or the snapshot is wrong")
	}
	first := must(b.ListRuns(b.ctx, client.RunQuery{Card: id, Page: client.Page{Limit: 1}}))(t)
	second := must(b.ListRuns(b.ctx, client.RunQuery{Card: id, Page: client.Page{Limit: 1, Cursor: first.Next}}))(t)
	if first.Runs[0].ID != traced.ID || second.Runs[0].ID != plain.ID || second.Next != "" {
		t.Errorf("pages: %+v, %+v", first, second)
	}
	in := must(b.InspectCard(b.ctx, id))(t)
	if in.Support.Level != "supported" || !in.HasPositiveCheck || !in.HasState || in.Exchanges != len(must(b.ListExchanges(b.ctx, id))(t)) {
		t.Errorf("inspection: %+v", in)
	}
	if found := must(b.ListCards(b.ctx, client.CardQuery{Search: "NOTES"}))(t); found.Total != 1 || found.Cards[0].ID != id {
		t.Errorf("search: %+v", found)
	}
}
