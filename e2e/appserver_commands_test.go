package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/api/client"
)

var nodeApp = appKind{folder: "node", start: "node server.mjs {port}", right: edit{"server.mjs", "sum + item.cents", "sum + item.cents * item.count"}}

func TestRecordOpenAskAndShrinkStartTheAppsServer(t *testing.T) {
	t.Parallel()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"items": %s}`, capturedOrder)
	}))
	defer api.Close()
	p := newProject(t, nodeApp, api)
	line, url := p.at(nodeApp.start)
	served := func(args ...string) string {
		t.Helper()
		r := p.run(0, append(args, "--app", url, "--serve", line)...)
		if conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://")); err == nil {
			_ = conn.Close()
			t.Fatalf("%s left the server running", args[0])
		}
		return r.stdout
	}

	recording, page := p.livePage("record", url, "-o", "order.card", "--serve", line)
	visit(t, "live/record-served.mjs", map[string]string{"page": page})
	recording.exits(t, 0)
	contains(t, cardText(t, p.dir+"/order.card"), api.URL+"/order", `"caused_by"`)
	needless := p.captureServed("needless", "/", []string{
		`{"action": "click", "target": {"role": "button", "name": "Help"}}`, `{"action": "click", "target": {"role": "link", "name": "Your order"}}`, totalSteps,
	})
	api.Close()

	served("shrink", needless, "--smallest", "-o", "short.card")
	if steps := recordedSteps(t, p.user, "short.card"); strings.Contains(steps, "Help") || !strings.Contains(steps, "Your order") {
		t.Errorf("the shrunk steps are\n%s", steps)
	}

	// Only the server shows the fixed total: the cards hold the pages with the bug.
	p.edit(nodeApp.right)
	contains(t, served("open", "order.card"), "$41.00")
	contains(t, served("ask", "order.card", "--element", "#total", "--json"), "$41.00")
	p.verify("short.card", p.serving(nodeApp.start), client.Fixed)

	p.run(0, "shrink", needless, "-o", "kept.card", "--fixed", url, "--serve", line)
	p.verify("kept.card", p.serving(nodeApp.start), client.Fixed)
}
