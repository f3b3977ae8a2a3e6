package mcpapp

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// scripted answers each method with the members of a response, as no SDK would write them.
func scripted(t *testing.T, answers map[string]string) *http.Client {
	answers["initialize"] = `"result": {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "s", "version": "1"}}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		if version := r.Header.Get("Mcp-Protocol-Version"); request.Method != "initialize" && version != "2025-06-18" {
			t.Errorf("%s came with the version %q", request.Method, version)
		}
		if request.ID == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, %s}`, request.ID, answers[request.Method])
	}))
	t.Cleanup(server.Close)
	bridge := NewBridge(Server{URL: server.URL, Transport: &http.Transport{}})
	t.Cleanup(bridge.Close)
	return &http.Client{Transport: &http.Transport{DialContext: bridge.Dial(nil)}}
}

func fetch(t *testing.T, client *http.Client, method, address, site string) (string, http.Header) {
	t.Helper()
	request, _ := http.NewRequest(method, address, strings.NewReader("{}"))
	request.Header.Set("Sec-Fetch-Site", site)
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s", response.StatusCode, body), response.Header
}

func TestTheBridgeKeepsWholeResultsAndNamesTheRest(t *testing.T) {
	for answer, want := range map[string]string{
		`"result": {"content": [], "structuredContent": {"id": 9007199254740993}, "extra": "<b>"}`: `200 {"content":[],"structuredContent":{"id":9007199254740993},"extra":"<b>"}`,
		`"error": {"code": -32602, "message": "no", "data": [1]}`:                                  `422 {"code":-32602,"message":"no","data":[1]}`,
		`"result": {"content": "text"}`:                                                            `502 {"code":"mcp_malformed"`,
		`"result": null`:                                                                           `502 {"code":"mcp_malformed"`,
		`"result": {`:                                                                              `502 {"code":"mcp_malformed"`,
	} {
		client := scripted(t, map[string]string{"tools/call": answer})
		if got, _ := fetch(t, client, "POST", hostOrigin+"/tools/a%2Fb", "same-origin"); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", answer, got, want)
		}
		if got, _ := fetch(t, client, "POST", hostOrigin+"/tools/a", "same-site"); !strings.HasPrefix(got, "403") {
			t.Errorf("a widget's own request got %s", got)
		}
	}
}

func TestAWidgetsPolicyOpensItsDeclaredDomainsAlone(t *testing.T) {
	client := scripted(t, map[string]string{
		"resources/read": `"result": {"contents": [{"uri": "ui://s/view", "mimeType": "text/html; profile=mcp-app", "blob": "PHA+"}]}`,
		"resources/list": `"result": {"resources": [{"uri": "ui://s/view", "name": "v", "_meta": {"ui": {"csp": {
			"resourceDomains": ["https://*.cdn.test", "'unsafe-eval'", "https:", "*"], "connectDomains": ["a.test; script-src *", "wss://b.test:8443"]}}}}]}`,
	})
	fetch(t, client, "GET", hostOrigin+"/widgets?uri=ui://s/view", "same-origin")
	got, header := fetch(t, client, "GET", WidgetOrigin+"/view.html?uri=ui://s/view", "same-site")
	const want = "default-src 'none'; script-src 'self' 'unsafe-inline' https://*.cdn.test; style-src 'self' 'unsafe-inline' https://*.cdn.test; " +
		"img-src 'self' data: https://*.cdn.test; media-src 'self' data: https://*.cdn.test; font-src https://*.cdn.test; " +
		"connect-src wss://b.test:8443; frame-src 'none'; base-uri 'self'; object-src 'none'; form-action 'none'"
	if got != "200 <p>" || header.Get(policyHeader) != want {
		t.Errorf("got %s under\n%s\nwant\n%s", got, header.Get(policyHeader), want)
	}
}
