package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func TestInitWritesAProjectThatCaptures(t *testing.T) {
	t.Parallel()
	u, site := newUser(t), startGreeter(t)
	u.run(0, "init", "--url", site.URL)
	contains(t, u.run(3, "init", "--url", site.URL).stderr, "--force")
	contains(t, u.run(0, "doctor").stdout, "reprobox.json", "browser", "fonts", "sandbox", "store", "127.0.0.1")
	contains(t, u.with("REPROBOX_CHROMIUM=/no/such/browser").run(4, "doctor").stdout, "fail", "fix:")

	draft := decode[struct{ ID string }](t, u.run(0, "capture", "scenario.json", "--draft", "--json").stdout)
	contains(t, u.run(0, "draft", "list").stdout, draft.ID)
	u.run(0, "draft", "save", draft.ID, "-o", "first.card")
	contains(t, u.run(0, "run", "first.card", "--repeat", "2").stdout, "passed", "identical frames")
}

func TestACredentialIsReadFromStdinAndNeverShown(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	set := u.command("credential", "set", "shop")
	set.Stdin = strings.NewReader("open-sesame-77\n")
	stored, listed := finish(t, set), u.run(0, "credential", "list", "--json")
	if stored.code != 0 || !strings.Contains(listed.stdout, `"shop"`) || strings.Contains(stored.String()+listed.String(), "sesame") {
		t.Errorf("%v\n%v", stored, listed)
	}
	u.run(0, "credential", "delete", "shop")
	u.run(3, "credential", "delete", "shop")
}

func TestServeMakesATokenKeepsItAndEndsCleanly(t *testing.T) {
	t.Parallel()
	u, address := newUser(t), "127.0.0.1:"+freePort(t)
	u = u.with("REPROBOX_LISTEN="+address, "REPROBOX_SANDBOX=off")
	u.run(1, "health")
	var token string
	for start := range 2 {
		p := startProcess(t, u.command("serve"))
		awaitOK(t, "http://"+address+"/readyz", p.ended)
		if start == 0 {
			token = regexp.MustCompile(`REPROBOX_TOKEN=(\w+)`).FindStringSubmatch(p.output())[1]
			contains(t, u.run(4, "serve", "--listen", "127.0.0.1:0").stderr, "another reprobox serve")
		} else if strings.Contains(p.output(), token) {
			t.Error("the token is printed again")
		}
		u.run(0, "health")
		u.with("REPROBOX_TOKEN="+token).run(0, "list", "--server", "http://"+address)
		contains(t, u.with("REPROBOX_TOKEN=wrong").run(3, "list", "--server", "http://"+address).stderr, "token is wrong")
		p.stop(syscall.SIGTERM)
		contains(t, p.output(), "sandbox is off", "draining")
		if code := p.cmd.ProcessState.ExitCode(); code != 0 {
			t.Errorf("serve exited %d", code)
		}
	}
	if info, err := os.Stat(filepath.Join(u.home, "token")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file: %v, %v", info, err)
	}
}

func TestDemoEndsWithTheFixVerified(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	out := u.run(0, "demo", "--out", "demo").stdout
	contains(t, out, "total: expected", "the frames are identical", "fixed")
	hashes := regexp.MustCompile(`[0-9a-f]{64}`).FindAllString(out, -1)
	if len(hashes) != 3 || hashes[0] != hashes[1] || hashes[0] != hashes[2] {
		t.Errorf("hashes %q in:\n%s", hashes, out)
	}
	contains(t, u.run(0, "inspect", "demo/shop.card").stdout, `failed: found "Calculating…"`)
	u.run(0, "verify", "demo/shop.card", "--app", "demo/fixed-shop")
}
