package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/api/client"
)

// greeterPage shows an API's answer, through a function that may be wrong, and an uploaded file.
func greeterPage(show string) string {
	return `<!doctype html><link rel=icon href="data:,"><button>Greet</button><input type=file><p id=out></p><p id=file></p><script>
document.querySelector('button').onclick = async () => { out.textContent = (` + show + `)(await (await fetch('/api/name')).text()); out.className = 'ready'; };
document.querySelector('input').onchange = async (e) => { file.textContent = await e.target.files[0].text(); };
console.error('\x1b[2Jwiped');
</script>`
}

func startGreeter(t *testing.T) *httptest.Server {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/name" {
			fmt.Fprint(w, "Sam")
		} else {
			fmt.Fprint(w, greeterPage(`(name) => 'Hello ' + name.first`))
		}
	}))
	t.Cleanup(site.Close)
	return site
}

const greeterSteps = `{"action": "click", "selector": "button"}, {"action": "wait_for", "selector": ".ready"},
	{"action": "expect", "name": "greeting", "selector": "#out", "text": "Hello Sam", "timeout_ms": 200}, {"action": "capture", "name": "../end"}`

func greeterScenario(url, steps string) []byte {
	return fmt.Appendf(nil, `{"url": %q, "viewport": {"width": 400, "height": 320}, "steps": [%s]}`, url, steps)
}

func TestCommandsInProcessAndAgainstAServer(t *testing.T) {
	for name, connect := range map[string]func(*user) *user{
		"in process": func(u *user) *user { return u },
		"remote":     func(u *user) *user { return u.using(newUser(u.t).serve()) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, site := connect(newUser(t)), startGreeter(t)
			u.write("flows/files/note.txt", []byte("from a file"))
			u.write("flows/greet.json", greeterScenario(site.URL, `{"action": "upload", "selector": "input", "value": "files/note.txt"},
				{"action": "expect", "selector": "#file", "text": "from a file"}, `+greeterSteps))
			contains(t, u.run(0, "capture", "flows/greet.json", "-o", "cards/greet.card").stderr, "Replaced", "whatever was on screen")
			contains(t, u.run(3, "capture", "flows/greet.json", "-o", "cards/greet.card").stderr, "--force")
			if live := u.replay(1, "flows/greet.json")[0]; live.Card != "" || live.Checks[1].Actual != "Hello undefined" {
				t.Errorf("the live run: %+v", live)
			}
			site.Close()

			runs := u.replay(1, "cards/greet.card", "--repeat", "2", "--trace", "--out", "out")
			sameFrames(t, runs...)
			for _, run := range runs {
				dir := filepath.Join(u.dir, "out", "greet-"+run.ID)
				for _, path := range []string{run.Frames[0].Path, filepath.Join(dir, "end.png"), filepath.Join(dir, "trace", "003-click.html")} {
					_, err := os.Stat(path)
					must(t, err)
				}
			}
			id := runs[0].Card[:12]
			shown := u.run(0, "show", runs[0].ID[:8]).stdout
			contains(t, shown, `greeting: expected "Hello Sam", got "Hello undefined"`, `\x1b[2Jwiped`)
			if strings.Contains(shown, "\x1b") {
				t.Errorf("the page's text reached the terminal: %q", shown)
			}
			contains(t, u.run(0, "list").stdout, id, "greet")
			contains(t, u.run(0, "inspect", id).stdout, "limited", "the journey uploads it", "full", "click button")
			contains(t, u.run(0, "open", id, "--step", "2", "--out", "open").stdout, "after step 2 of 6", "from a file", "greet-step-2.png")

			u.write("dist/index.html", []byte(greeterPage(`(name) => 'Hello ' + name`)))
			if v := decode[client.Verification](t, u.run(0, "verify", id, "--app", "dist", "--json").stdout); v.Verdict != client.Fixed {
				t.Errorf("got %s: %s", v.Verdict, v.Reason)
			}
			contains(t, u.run(1, "run", id, "--app", "dist", "--overlay", `{"pattern": "/api/name", "body": "Kim"}`).stdout, "Hello Kim", "delivered 1 time")
			contains(t, u.run(3, "verify", id, "--app", site.URL).stderr, "cannot be reached")

			u.run(0, "edit", id, "--remove", "2,5", "-m", "drop the checks", "-o", "bare.card")
			contains(t, u.run(0, "history", id).stdout, "drop the checks", "first revision")
			contains(t, u.run(3, "verify", "bare.card", "--app", "dist").stdout, "no_criterion")

			u.run(0, "export", id, "-o", "greet.har")
			u.run(0, "import", "greet.har", "--journey", "flows/greet.json", "-o", "imported.card")
			u.replay(1, "imported.card")
		})
	}
}

func TestACaptureThatStopsNamesTheStepAndLeavesAFrame(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("s.json", greeterScenario(startGreeter(t).URL, `{"action": "hover", "selector": "button"}, {"action": "click", "selector": "#none", "timeout_ms": 100}`))
	contains(t, u.run(2, "capture", "s.json", "-o", "s.card").stderr, "step 2: click #none", "s.stopped.png")
	if picture, err := os.ReadFile(filepath.Join(u.dir, "s.stopped.png")); !bytes.HasPrefix(picture, []byte("\x89PNG")) {
		t.Errorf("no frame: %v", err)
	}
	u.replay(2, "s.card")
}

func TestBadInputExitsThreeAndLeavesNothing(t *testing.T) {
	t.Parallel()
	u, site := newUser(t), startGreeter(t)
	site.Close()
	u.write("dead.json", greeterScenario(site.URL, greeterSteps))
	u.write("typo.json", greeterScenario(site.URL, "\n"+`{"action": "clik", "selector": "a"}`))
	u.write("env.json", greeterScenario(site.URL, `{"action": "fill", "selector": "a", "env": "REPROBOX_TEST_UNSET"}`))
	u.write("foreign.card", []byte("<html>"))
	u.write("bad-config.json", []byte(`{"worker": 1}`))
	for line, want := range map[string]string{
		"capture dead.json -o x.card":        strings.TrimPrefix(site.URL, "http://"),
		"capture typo.json -o x.card":        `typo.json: 2:12`,
		"capture env.json -o x.card":         "REPROBOX_TEST_UNSET",
		"capture none.json -o x.card":        "no such file",
		"capture dead.json --draft -o x":     "--help",
		"import foreign.card -o x.card":      "foreign.card",
		"import typo.json -o x.card":         "not a HAR",
		"run foreign.card":                   "foreign.card",
		"run none.card":                      "no such file",
		"run abcd":                           "6 or more characters",
		"run abcdef12":                       "no card has the id",
		"run":                                "an argument is missing",
		"run x.card --repeat 0":              "--repeat",
		"run x.card --route /api":            "PATTERN=URL",
		`run x.card --overlay {"staus":500}`: `"status"`,
		"run x.card --code-path /a":          "--app",
		"list --server http://a:b@localhost": "remove user:password@",
		"verify x.card":                      "--app",
		"rnu x.card":                         "run",
		"credential sett x":                  "sett",
		"list --config bad-config.json":      "bad-config.json:1:2",
		"list --server localhost":            "http://",
		"init --url ftp://x":                 "http",
		"serve --listen 8420":                "host and a port",
	} {
		if r := u.try(strings.Fields(line)...); r.code != 3 || r.stdout != "" || !strings.Contains(r.stderr, want) {
			t.Errorf("reprobox %s: want exit 3 with %q, got %v", line, want, r)
		}
	}
	files, err := os.ReadDir(u.dir)
	must(t, err)
	if list := decode[client.CardList](t, u.run(0, "list", "--json").stdout); list.Total != 0 || len(files) != 5 {
		t.Errorf("left behind: %v, %v", list, files)
	}
	contains(t, u.run(4, "list", "--server", site.URL).stderr, "reprobox serve")
}
