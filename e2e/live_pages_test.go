package e2e

import (
	"archive/zip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/demo"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// livePage starts a command, and returns the address of the live page that it prints.
func (u *user) livePage(args ...string) (*process, string) {
	u.t.Helper()
	p := startProcess(u.t, u.command(args...))
	return p, p.awaitOutput(u.t, `(http://\S+/live/\w+)\n`)
}

func (p *process) exits(t *testing.T, code int) {
	t.Helper()
	if p.wait(); p.cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%v: want exit %d, got %v", p.cmd.Args[1:], code, p.cmd.ProcessState)
	}
}

func recordedSteps(t *testing.T, u *user, file string) string {
	t.Helper()
	var steps []string
	for _, step := range decode[model.Inspection](t, u.run(0, "inspect", file, "--json").stdout).Journey {
		steps = append(steps, step.String())
	}
	return strings.Join(steps, "\n")
}

func TestLiveRecordShareAndOpen(t *testing.T) {
	t.Parallel()
	shop, err := demo.Start()
	must(t, err)
	defer shop.Close()
	s := newUser(t).serve()
	u := newUser(t).using(s)

	recording, page := u.livePage("record", shop.URL, "-o", "bug.card")
	visit(t, "live/record-shop.mjs", map[string]string{"page": page, "app": shop.URL, "email": demo.Email, "password": demo.Password})
	recording.exits(t, 0)

	runs := u.replay(1, "bug.card", "--repeat", "2")
	sameFrames(t, runs...)
	if run := runs[0]; len(run.Misses) > 0 || len(run.Checks) != 1 || run.Checks[0].Actual != "Calculating…" {
		t.Errorf("the replay has checks %+v and misses %+v", run.Checks, run.Misses)
	}
	contains(t, recordedSteps(t, u, "bug.card"), `type textbox "Email" with "sam@example.com"`, `click button "Add Fiddle-leaf fig"`,
		`paste textbox "Coupon" with "WELCOME10"`, `expect testid "total" text "$38.00"`)
	archive, err := zip.OpenReader(filepath.Join(u.dir, "bug.card"))
	must(t, err)
	defer archive.Close()
	for _, entry := range archive.File {
		file, err := entry.Open()
		must(t, err)
		if content, _ := io.ReadAll(file); strings.Contains(string(content), demo.Password) {
			t.Errorf("%s holds the password", entry.Name)
		}
	}

	link := decode[model.Share](t, u.run(0, "share", "bug.card", "--json").stdout)
	visit(t, "live/link.mjs", map[string]string{"link": link.URL, "app": shop.URL, "revoke": s.url + "/v1/shares/" + link.ID, "token": s.token})
	if open := decode[model.StageList](t, s.call(200, "GET", "/v1/stages", nil)).Stages; len(open) > 0 {
		t.Errorf("stages are left open: %+v", open)
	}
}

func TestLiveRecordTodoMVCWithNoServer(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(nodeModules(t, "testdata/apps"), "todomvc"))))
	defer site.Close()
	u, app := newUser(t), site.URL+"/examples/react/"
	recording, page := u.livePage("record", app, "-o", "todos.card")
	visit(t, "live/record-todos.mjs", map[string]string{"page": page, "app": app})
	recording.exits(t, 0)
	site.Close()

	steps := recordedSteps(t, u, "todos.card")
	contains(t, steps, `with "牛乳"`, `dblclick text "Call Sam"`, `with "Call Alex"`, "\ncheck ", `hover text "Water"`)
	contains(t, u.replay(0, "todos.card", "--strict")[0].Outline, "Call Alex", "牛乳")
}

func TestLiveOwnerWatchesDrivesAndRecords(t *testing.T) {
	t.Parallel()
	const markup = `<img src=x onerror=alert(1)>`
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><style>body { margin: 0 } body > * { height: 40px; width: 200px; margin: 0; float: left; clear: left }</style>
			<button onclick="console.error('clicked')">Click</button><select aria-label=Size><option>Small<option>Large</select><input type=file><p id=out>
			<script>console.error(%[1]q); onchange = async ({ target }) =>
				target.files ? console.error('got', await target.files[0].text()) : out.textContent = target.value + ' ' + confirm(%[1]q);</script>`, markup)
	}))
	defer site.Close()
	s := newUser(t).serve()
	u := newUser(t).using(s)
	u.try("capture", u.write("sizes.json", fmt.Appendf(nil, `{"name": %q, "url": %q, "viewport": {"width": 640, "height": 400}, "steps": [
		{"action": "manual", "value": "Pick a size"}, {"action": "expect", "selector": "#out", "text": "Large true"}]}`, markup, site.URL)), "-o", "sizes.card")
	id := decode[model.Inspection](t, u.run(0, "inspect", "sizes.card", "--json").stdout).ID

	agents := decode[model.Stage](t, s.call(201, "POST", "/v1/stages", fmt.Appendf(nil, `{"card": %q, "step": 0}`, id)))
	evidenceNow := func() evidence.Run {
		return decode[evidence.Run](t, s.call(200, "GET", "/v1/stages/"+agents.ID+"/evidence", nil))
	}
	before := evidenceNow()
	signIn := decode[model.SignIn](t, s.call(201, "POST", "/v1/sign-ins", fmt.Appendf(nil, `{"next": "/stages/%s"}`, agents.ID)))
	visit(t, "live/owner.mjs", map[string]string{"signIn": signIn.URL, "server": s.url, "card": id, "markup": markup})

	if after := evidenceNow(); after.PageMS != before.PageMS || len(after.Console) != len(before.Console) {
		t.Errorf("watching moved the stage from %v ms to %v ms, with console %+v", before.PageMS, after.PageMS, after.Console)
	}
	contains(t, string(s.call(200, "GET", "/v1/annotations", nil)), "Wrong size", `"name":"Size"`)
}

func TestLiveCommandsEndWithTheirPage(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	contains(t, u.run(3, "record", "localhost:5173").stderr, "http")
	contains(t, u.run(3, "record", "http://localhost:5173", "--viewport", "wide").stderr, "1280x720")

	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><p>Hello") }))
	defer site.Close()
	post := func(address string) {
		response, err := http.Post(address, "", nil)
		must(t, err)
		must(t, response.Body.Close())
	}
	discarded, page := u.livePage("record", site.URL, "-o", "none.card")
	post(page + "/close")
	discarded.exits(t, 2)

	interrupted, page := u.livePage("record", site.URL, "-o", "none.card")
	post(page + "/stop")
	interrupted.stop(os.Interrupt)
	draft := regexp.MustCompile(`draft save (\w+)`).FindStringSubmatch(interrupted.output())
	if draft == nil {
		t.Fatal("the interrupted recording was not kept")
	}
	u.run(0, "draft", "save", draft[1], "-o", "none.card")

	opened, page := u.livePage("open", "none.card", "--page")
	post(page + "/close")
	opened.exits(t, 0)
}
