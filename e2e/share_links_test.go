package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
)

// greetingCard captures a small page whose check fails.
func (u *user) greetingCard() string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><p>Goodbye") }))
	defer site.Close()
	return u.capture("greeting", fmt.Appendf(nil, `{"name": "greeting", "url": %q, "viewport": {"width": 320, "height": 320},
		"steps": [{"action": "expect", "name": "greets", "selector": "p", "text": "Hello", "timeout_ms": 50}]}`, site.URL))
}

// stranger is the same server, as someone with no token meets it.
func (s *server) stranger() *server { return &server{t: s.t, url: s.url} }

func pathOfLink(link model.Share) string { return "/s/" + path.Base(link.URL) }

func TestALinkStandsInForAFileUntilItEnds(t *testing.T) {
	t.Parallel()
	host, teammate := newUser(t), newUser(t)
	file := host.greetingCard()
	contains(t, host.run(3, "share", file).stderr, "reprobox serve")

	s := host.serve()
	owner := host.using(s)
	share := func(args ...string) model.Share {
		return decode[model.Share](t, owner.run(0, append([]string{"share", file, "--json"}, args...)...).stdout)
	}
	link, expired := share(), share("--expires", "1ns")
	contains(t, owner.run(3, "share", file, "--expires", "31d").stderr, "30d")
	if listed := owner.run(0, "share", "list", file).stdout; !strings.Contains(listed, link.ID) || strings.Contains(listed, expired.ID) {
		t.Errorf("the links are:\n%s", listed)
	}

	if run := teammate.replay(1, link.URL)[0]; run.Card != link.Card || run.Checks[0].Actual != "Goodbye" {
		t.Errorf("the link ran as %+v", run)
	}
	contains(t, teammate.run(0, "inspect", link.URL+"/?step=1").stdout, "greeting")
	contains(t, teammate.run(0, "open", link.URL, "--json").stdout, "Goodbye")
	teammate.run(0, "import", link.URL, "-o", "copy.card")
	original, err := os.ReadFile(file)
	must(t, err)
	if copied, _ := os.ReadFile(teammate.dir + "/copy.card"); !bytes.Equal(copied, original) {
		t.Error("the imported card is not the shared one")
	}

	contains(t, string(s.stranger().call(200, "GET", pathOfLink(link), nil)), "greets", "7 days left")
	s.stranger().call(404, "GET", pathOfLink(link)+"/../../v1/cards", nil)
	(&server{t: t, url: s.url, token: path.Base(link.URL)}).call(401, "GET", "/v1/cards", nil)

	owner.run(0, "share", "revoke", link.URL)
	for _, dead := range []model.Share{link, expired} {
		contains(t, teammate.run(3, "run", dead.URL).stderr, "expired or been revoked")
		for _, part := range []string{"", "/card", "/blob/" + link.Card, "/thumb/" + link.Card, "/dom/" + link.Card} {
			contains(t, string(s.stranger().call(404, "GET", pathOfLink(dead)+part, nil)), model.CodeLinkDead)
		}
	}
	s.process.stop(syscall.SIGTERM)
	if log := s.process.output(); strings.Contains(log, path.Base(link.URL)) || strings.Contains(log, s.token) || !strings.Contains(log, "/s/:token/card") {
		t.Errorf("the log should name routes and no token:\n%s", log)
	}
}

func TestLinksSurviveARestartOfTheContainer(t *testing.T) {
	t.Parallel()
	b := startBox(t)
	file := newUser(t).greetingCard()
	shares := "/v1/cards/" + b.upload(file) + "/shares"
	link, revoked := decode[model.Share](t, b.call(201, "POST", shares, nil)), decode[model.Share](t, b.call(201, "POST", shares, nil))
	if link.URL != b.url+pathOfLink(link) {
		t.Errorf("the link %s is not at the published address %s", link.URL, b.url)
	}
	b.call(204, "DELETE", "/v1/shares/"+revoked.ID, nil)

	b.restart()
	original, err := os.ReadFile(file)
	must(t, err)
	if !bytes.Equal(b.stranger().call(200, "GET", pathOfLink(link)+"/card", nil), original) {
		t.Error("the link gives another file")
	}
	contains(t, string(b.stranger().call(200, "GET", pathOfLink(link), nil)), "greeting")
	b.stranger().call(404, "GET", pathOfLink(revoked), nil)
}

// awaitOutput returns the first part of a running process's output that fits a pattern's group.
func (p *process) awaitOutput(t *testing.T, pattern string) string {
	t.Helper()
	for wanted, deadline := regexp.MustCompile(pattern), time.After(patience); ; {
		if found := wanted.FindStringSubmatch(p.output()); found != nil {
			return found[1]
		}
		select {
		case <-p.ended:
			t.Fatalf("%v ended without printing %s", p.cmd.Args[1:], pattern)
		case <-deadline:
			t.Fatalf("%v never printed %s", p.cmd.Args[1:], pattern)
		case <-time.After(25 * time.Millisecond):
		}
	}
}

func TestTheServedDemoEndsWithALink(t *testing.T) {
	t.Parallel()
	demo := startProcess(t, newUser(t).command("demo", "--serve", "--listen", "127.0.0.1:0", "--out", "demo"))
	link := demo.awaitOutput(t, `(http://\S+/s/\w+)\n$`)
	visit(t, "pages/demo-link.mjs", map[string]string{"link": link})
	if demo.stop(os.Interrupt); demo.cmd.ProcessState.ExitCode() != 0 {
		t.Errorf("Ctrl-C ended the demo with %v", demo.cmd.ProcessState)
	}
}
