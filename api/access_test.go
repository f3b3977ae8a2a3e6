package api

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/model"
)

func (b *testbed) newToken(name string, role client.Role) string {
	b.t.Helper()
	return must(b.CreateToken(b.ctx, client.TokenRequest{Name: name, Role: role}))(b.t).Secret
}

func TestEveryOperationHasARoleAndRefusesLesserOnes(t *testing.T) {
	b := newTestbed(t, appliance.Config{})
	tokens := map[model.Role]string{}
	for _, role := range []model.Role{model.RoleRecord, model.RoleRead, model.RoleRun, model.RoleAdmin} {
		tokens[role] = b.newToken("a-"+string(role), role)
	}
	refusedBy := map[any][]model.Role{
		"record": {model.RoleRead}, "read": {model.RoleRecord}, "run": {model.RoleRecord, model.RoleRead}, "admin": {model.RoleRecord, model.RoleRead, model.RoleRun},
	}
	for path, item := range must(openapi3.NewLoader().LoadFromData(specYAML))(t).Paths.Map() {
		for method, operation := range item.Operations() {
			lesser, hasRole := refusedBy[operation.Extensions["x-role"]]
			if open := operation.Security != nil; open == hasRole || open != openRoutes[path] {
				t.Errorf("%s %s: give it `x-role: read`, run or admin, unless it is open to all", method, path)
			}
			if !hasRole {
				continue
			}
			address := regexp.MustCompile(`{\w+}`).ReplaceAllString(path, "1")
			for _, role := range lesser {
				if status, p := b.send(method, address, tokens[role], ""); status != http.StatusForbidden || p.Code != model.CodeForbidden {
					t.Errorf("%s %s as %s: %d %s", method, path, role, status, p.Code)
				}
			}
			role := model.Role(operation.Extensions["x-role"].(string))
			if _, p := b.send(method, address, tokens[role], ""); p.Code == model.CodeForbidden || p.Code == model.CodeUnauthorized {
				t.Errorf("%s %s as %s: %s", method, path, role, p.Detail)
			}
		}
	}
}

func TestAReadTokenSeesPagesAndUsesNone(t *testing.T) {
	b := newTestbed(t, appliance.Config{})
	reader := b.newToken("reader", client.RoleRead)
	for _, c := range []struct {
		method, path, upgrade string
		status                int
	}{
		{"GET", "/", "", 200},
		{"POST", "/cards/abcdef/live", "", 403},
		{"GET", "/stages/none/socket", "websocket", 403},
	} {
		req, res := httptest.NewRequest(c.method, c.path, nil), httptest.NewRecorder()
		req.Header.Set("Authorization", "Bearer "+reader)
		req.Header.Set("Upgrade", c.upgrade)
		if New(b.appliance, Config{Log: zerolog.Nop()}).ServeHTTP(res, req); res.Code != c.status {
			t.Errorf("%s %s: %d, want %d", c.method, c.path, res.Code, c.status)
		}
	}
}

func TestATokenIsKeptHashedAndEndsAtOnce(t *testing.T) {
	b := newTestbed(t, appliance.Config{})
	secret := b.newToken("ci", client.RoleRun)
	b.refused(errorOf(b.CreateToken(b.ctx, client.TokenRequest{Name: "ci", Role: client.RoleAdmin})), model.CodeTokenExists)
	for _, bad := range []client.TokenRequest{
		{Name: "admin", Role: client.RoleRead}, {Name: "../x", Role: client.RoleRead}, {Name: "x", Role: "root"}, {Name: "x"}, {Name: "x", Role: client.RoleRead, ExpiresIn: "soon"},
	} {
		b.refused(errorOf(b.CreateToken(b.ctx, bad)), model.CodeBadRequest)
	}
	if list := must(b.ListTokens(b.ctx))(t); len(list) != 1 || list[0].Secret != "" || list[0].CreatedBy != "admin" || list[0].Role != client.RoleRun {
		t.Errorf("listed: %+v", list)
	}
	random := secret[strings.LastIndex(secret, "_")+1:]
	if record := string(must(os.ReadFile(filepath.Join(b.home, "store/records/tokens/ci.json")))(t)); strings.Contains(record, random) {
		t.Errorf("the store holds the secret: %s", record)
	}
	b.newToken("other", client.RoleAdmin)
	expired := must(b.CreateToken(b.ctx, client.TokenRequest{Name: "brief", Role: client.RoleRead, ExpiresIn: "1ns"}))(t).Secret
	for _, wrong := range []string{secret + "x", "rbx_other_" + random, "rbx_ci_", "rbx_none_" + random, expired} {
		if status, _ := b.send(http.MethodGet, "/v1/cards", wrong, ""); status != http.StatusUnauthorized {
			t.Errorf("%s: %d", wrong, status)
		}
	}

	// A wait that the token began ends with it.
	ci := must(client.New(testURL, client.WithToken(secret), client.WithHTTPClient(b.http)))(t)
	must(ci.ListCards(b.ctx, client.CardQuery{}))(t)
	waited := make(chan int)
	go func() {
		status, _ := b.send(http.MethodGet, "/v1/annotations?wait=5m", secret, "")
		waited <- status
	}()
	must(0, b.RevokeToken(b.ctx, "ci"))(t)
	b.refused(errorOf(ci.ListCards(b.ctx, client.CardQuery{})), model.CodeUnauthorized, "revoked")
	b.refused(b.RevokeToken(b.ctx, "ci"), model.CodeTokenNotFound)
	if status := <-waited; status == http.StatusOK {
		t.Error("the wait outlasted its token")
	}

	audit := string(must(os.ReadFile(filepath.Join(b.home, "audit.log")))(t))
	for _, action := range []string{"create", "revoke"} {
		if !regexp.MustCompile(`"audit":"token.`+action+`","by":"admin",.*"request_id":"\w+","name":"ci"`).MatchString(audit) || strings.Contains(audit, random) {
			t.Errorf("the audit log, for %s:\n%s", action, audit)
		}
	}
}

func TestEachTokenAndAddressHasItsOwnRate(t *testing.T) {
	b := newTestbed(t, appliance.Config{})
	server := New(b.appliance, Config{Token: testToken, RequestRate: 1, Log: zerolog.Nop()})
	get := func(path, token string) *httptest.ResponseRecorder {
		req, res := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
		req.Header.Set("Authorization", "Bearer "+token)
		server.ServeHTTP(res, req)
		return res
	}
	for _, token := range []string{"wrong", b.newToken("one", client.RoleRead), testToken} {
		res, passed := get("/v1/stages", token), 0
		for ; res.Code != http.StatusTooManyRequests && passed < 1000; res = get("/v1/stages", token) {
			passed++
		}
		if passed < burstSeconds || res.Header().Get("Retry-After") != "1" || !strings.Contains(res.Body.String(), "request_rate") {
			t.Errorf("after %d requests: %d %v %s", passed, res.Code, res.Header(), res.Body)
		}
	}
	if res := get("/healthz", ""); res.Code != http.StatusOK {
		t.Errorf("a probe is limited: %d", res.Code)
	}

	httpClient, stop := InProcess(server)
	defer stop()
	patient := must(client.New(testURL, client.WithToken(testToken), client.WithHTTPClient(httpClient)))(t)
	must(patient.CreateToken(b.ctx, client.TokenRequest{Name: "after-a-pause", Role: client.RoleRead}))(t)
}

func TestABodyThatIsAnnouncedTooLargeIsNotRead(t *testing.T) {
	server := New(newTestbed(t, appliance.Config{}).appliance, Config{Token: testToken, Log: zerolog.Nop()})
	for path, limit := range map[string]string{"/v1/cards": "card_size", "/v1/runs": "request_size", "/v1/imports": "request_size"} {
		req, res := httptest.NewRequest(http.MethodPost, path, iotest.ErrReader(io.ErrClosedPipe)), httptest.NewRecorder()
		req.Header.Set("Authorization", "Bearer "+testToken)
		req.ContentLength = 3 << 30
		if server.ServeHTTP(res, req); res.Code != http.StatusRequestEntityTooLarge || !strings.Contains(res.Body.String(), limit) {
			t.Errorf("%s: %d %s", path, res.Code, res.Body)
		}
	}
}
