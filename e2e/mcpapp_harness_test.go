package e2e

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// cartProgram is the MCP server in testdata/mcpapp, built once.
var cartProgram = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "cart-server")
	if output, err := exec.Command("go", "build", "-o", path, "./testdata/mcpapp").CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return path, nil
})

// cartOwner is a user with that server, running over HTTP.
type cartOwner struct {
	*user
	program, origin string
	server          *process
}

const (
	cartToken = "tok-6f1d0c9a7b3e4d25"
	cartKey   = "key-93be17a04c5d8f62"
)

func newCartOwner(t *testing.T) *cartOwner {
	program, err := cartProgram()
	must(t, err)
	address := "127.0.0.1:" + freePort(t)
	o := &cartOwner{program: program, origin: "http://" + address}
	o.user = newUser(t).with("SHOP_API="+o.origin, "SHOP_TOKEN="+cartToken, "SHOP_KEY="+cartKey)
	cmd := exec.Command(program, "-listen", address)
	cmd.Env = o.env
	o.server = startProcess(t, cmd)
	awaitOK(t, o.origin+"/ok", o.server.ended)
	return o
}

func (o *cartOwner) url(variant string) string { return o.origin + "/mcp/" + variant }

func (o *cartOwner) stdio(flags string) string { return fmt.Sprintf("'%s' %s", o.program, flags) }

// cartScenario takes the members of "mcp" and the steps, as JSON.
func cartScenario(server string, steps ...string) []byte {
	return fmt.Appendf(nil, `{"viewport": {"width": 480, "height": 400}, "mcp": {%s "compare": {"ignore": ["structuredContent.at"]}}, "steps": [%s]}`,
		server, strings.Join(steps, ",\n"))
}

const (
	showCart = `{"action": "call_tool", "tool": "show_cart", "arguments": {"owner": "Sam"}}`
	fillItem = `{"action": "fill", "target": {"label": "Item"}, "value": "jam"}`
	clickAdd = `{"action": "click", "target": {"role": "button", "name": "Add"}}`
	twoItems = `{"action": "expect", "name": "two items", "selector": "li", "count": 2}`
)

func failedChecks(run evidence.Run) (failed []string) {
	for _, check := range run.Checks {
		if check.Status == evidence.Fail {
			failed = append(failed, fmt.Sprintf("%s: %s, then %s", check.Name, check.Expected, check.Actual))
		}
	}
	return failed
}

func callLines(calls []evidence.Call) (lines []string) {
	for _, c := range calls {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%d %s %s %s %t %s", c.Step, c.Kind, c.Name, []byte(c.Arguments), c.OK, c.Widget)), " "))
	}
	return lines
}

func sameLines(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n%s\nwant:\n%s", what, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// cardLacks demands that no entry of a card holds any of the texts.
func cardLacks(t *testing.T, path string, texts ...string) {
	t.Helper()
	archive, err := zip.OpenReader(path)
	must(t, err)
	defer archive.Close()
	for _, entry := range archive.File {
		content, err := entry.Open()
		must(t, err)
		data, err := io.ReadAll(content)
		must(t, err)
		for _, text := range texts {
			if strings.Contains(string(data), text) {
				t.Errorf("%s of the card holds %q", entry.Name, text)
			}
		}
	}
}

// changedWidget writes a folder with the cart's widget, edited.
func (o *cartOwner) changedWidget(folder, file string, oldNew ...string) string {
	html, err := os.ReadFile("testdata/mcpapp/cart.html")
	must(o.t, err)
	return filepath.Dir(o.write(filepath.Join(folder, file), []byte(strings.NewReplacer(append(oldNew, "SHOP_API", o.origin)...).Replace(string(html)))))
}
