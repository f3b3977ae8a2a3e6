package e2e

import (
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// elsewhere is an address that is not on the loopback and is routed nowhere. Only [user.reaching] leads to it.
const elsewhere = "http://198.18.0.1"

// reaching is the same user, behind a proxy on the loopback that answers for elsewhere itself.
func (u *user) reaching(site http.Handler) *user {
	proxy := httptest.NewServer(site)
	u.t.Cleanup(proxy.Close)
	return u.with("HTTP_PROXY="+proxy.URL, "http_proxy="+proxy.URL, "NO_PROXY=", "no_proxy=")
}

func TestAPublicPageReachesOnlyTheLocalPortsThatAreNamed(t *testing.T) {
	t.Parallel()
	var asked sync.Map
	localServer := func(name string) string {
		s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			asked.Store(name+r.URL.Path, true)
			w.Header().Set("Access-Control-Allow-Origin", "*")
		}))
		t.Cleanup(s.Close)
		return s.URL
	}
	database, api, named := localServer("database"), localServer("api"), localServer("named")
	u := newUser(t).reaching(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><link rel=icon href="data:,"><meta name=referrer content=no-referrer><script type=module>
			const ended = (target) => new Promise((resolve) => (target.onload = target.onerror = resolve));
			const add = (tag, src) => ended(document.documentElement.appendChild(Object.assign(document.createElement(tag), { src })));
			await Promise.allSettled([%q, %q].flatMap((local) => [
				fetch(local + '/fetch'), fetch(local + '/post', { method: 'POST', mode: 'no-cors', body: 'x' }),
				add('img', local + '/img'), add('iframe', local + '/frame'), ended(new WebSocket(local.replace('http', 'ws') + '/socket')),
			]));
			await fetch(%q + '/fetch');
			parent.postMessage('done', '*');
			document.documentElement.id = 'done';
		</script>`, database, api, named)
	}))
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><iframe src=%q></iframe><script>
			onmessage = async () => { await fetch(%q + '/own'); document.documentElement.id = 'done' }</script>`, elsewhere, api)
	}))
	defer app.Close()
	u.write("reprobox.json", fmt.Appendf(nil, `{"allow_hosts": [%q, %q]}`, strings.TrimPrefix(named, "http://"), strings.TrimPrefix(elsewhere, "http://")))

	for name, start := range map[string]string{"public": elsewhere, "framed": app.URL} {
		file := u.capture(name, fmt.Appendf(nil, `{"url": %q, "steps": [{"action": "expect", "selector": "#done", "count": 1, "timeout_ms": 60000}]}`, start))
		contains(t, u.run(0, "inspect", file, "--exchanges", "--json").stdout, "a public page may not reach this machine")
	}
	var reached []string
	for path := range asked.Range {
		reached = append(reached, path.(string))
	}
	if slices.Sort(reached); !slices.Equal(reached, []string{"api/own", "named/fetch"}) {
		t.Errorf("the local servers were asked for %q", reached)
	}
}

func TestAPageThatSendsWithoutEndStopsOnlyItsOwnRun(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	file := u.greetingCard()
	u.write("flood/index.html", []byte(`<!doctype html><p>Hello<script type=module>
		const body = new Blob([new Uint8Array(50 << 20)]);
		for (let i = 0; i < 20; i++) await fetch('/sink', { method: 'POST', body }).catch(() => {});</script>`))
	client := u.using(newUser(t).serve())
	if run := client.replay(4, file, "--app", "flood")[0]; run.ErrorCode != model.CodeTooLarge || !strings.Contains(run.Reason, "replay_memory") {
		t.Errorf("the run ended with %s: %s", run.ErrorCode, run.Reason)
	}
	client.replay(1, file)
}

func TestThePagesWorkBehindATLSProxy(t *testing.T) {
	t.Parallel()
	proxy := httptest.NewUnstartedServer(nil)
	public := "https://" + proxy.Listener.Addr().String()
	s := newUser(t).with("REPROBOX_PUBLIC_URL=" + public).serve()
	behind, err := url.Parse(s.url)
	must(t, err)
	quiet := log.New(io.Discard, "", 0)
	proxy.Config.ErrorLog, proxy.EnableHTTP2 = quiet, true
	proxy.Config.Handler = &httputil.ReverseProxy{ErrorLog: quiet, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(behind)
		r.SetXForwarded()
		r.Out.Host = r.In.Host
	}}
	proxy.StartTLS()
	defer proxy.Close()
	card := s.upload(newUser(t).greetingCard())
	visit(t, "pages/proxied.mjs", map[string]string{"public": public, "server": s.url, "token": s.token, "card": card})
}

func TestWhatOneServerEndsIsEndedOnAnotherWithTheSameStore(t *testing.T) {
	t.Parallel()
	settings := maps.Clone(startFleet(t).settings)
	delete(settings, "REPROBOX_NATS_URL")
	start := func() *server {
		u := newUser(t)
		for name, value := range settings {
			u = u.with(name + "=" + value)
		}
		return u.serve()
	}
	one, other := start(), start()
	card := one.upload(newUser(t).greetingCard())
	visit(t, "pages/two-servers.mjs", map[string]string{"server": one.url, "token": one.token, "other": other.url, "card": card})
}

// inNamespaces runs the command after a script, as root of new user and mount namespaces.
func inNamespaces(t *testing.T, script string, cmd *exec.Cmd) *exec.Cmd {
	t.Helper()
	unshare, err := exec.LookPath("unshare")
	if err != nil || exec.Command(unshare, "--map-root-user", "--mount", "true").Run() != nil {
		t.Skip("this test needs user namespaces, and unshare")
	}
	cmd.Path, cmd.Args = unshare, append([]string{unshare, "--map-root-user", "--mount", "sh", "-ec", script + `; exec "$@"`, "sh"}, cmd.Args...)
	return cmd
}

func TestWithoutTheSandboxOnlyACardThatWasCapturedHereRuns(t *testing.T) {
	t.Parallel()
	sender, u := newUser(t), newUser(t).with("REPROBOX_SANDBOX=auto")
	own, sent := u.greetingCard(), sender.greetingCard()
	// The limit holds inside the new namespace alone.
	const noSandbox = "echo 0 >/proc/sys/user/max_user_namespaces"
	try := func(u *user, code int, args ...string) result {
		t.Helper()
		r := finish(t, inNamespaces(t, noSandbox, u.command(args...)))
		if r.code != code {
			t.Fatalf("%q: want exit %d, got %v", args, code, r)
		}
		return r
	}
	contains(t, try(u, 4, "serve", "--listen", "127.0.0.1:0").stderr, "sandbox, which does not start", "REPROBOX_SANDBOX=off")
	contains(t, try(u, 4, "run", sent, "--json").stdout, "no_sandbox", "not captured here", "REPROBOX_SANDBOX=off")
	contains(t, try(u, 0, "doctor").stdout, "sandbox does not start")
	unsandboxed := decode[evidence.Run](t, try(u.with("REPROBOX_SANDBOX=off"), 1, "run", sent, "--json").stdout)
	try(u, 1, "run", own)

	contains(t, finish(t, inNamespaces(t, "true", u.command("doctor"))).stdout, "sandbox is on")
	sameFrames(t, unsandboxed, u.replay(1, sent)[0])
}

func TestAServerStartsOnAFullDiskAndMakesRoom(t *testing.T) {
	t.Parallel()
	u, disk := newUser(t), t.TempDir()
	u.greetingCard()
	card := decode[model.CardList](t, u.run(0, "list", "--json").stdout).Cards[0].ID
	must(t, os.Mkdir(filepath.Join(u.home, "tmp"), 0o700))
	address := "127.0.0.1:" + freePort(t)
	s := &server{t: t, url: "http://" + address, token: "a-token-for-this-test"}
	serve := u.with("REPROBOX_TOKEN="+s.token, "REPROBOX_HOME="+disk, "TMPDIR="+disk+"/tmp", "EARLIER="+u.home).command("serve", "--listen", address)
	s.process = startProcess(t, inNamespaces(t,
		`mount -t tmpfs -o size=4m none "$REPROBOX_HOME"; cp -a "$EARLIER/." "$REPROBOX_HOME"; cat /dev/zero >"$REPROBOX_HOME/filler" || true`, serve))
	awaitOK(t, s.url+"/healthz", s.process.ended)
	contains(t, string(s.call(503, "POST", "/v1/tokens", []byte(`{"name": "a", "role": "read"}`))), "full")
	s.call(200, "POST", "/v1/gc", []byte(`{"keep": 0}`))
	s.call(200, "DELETE", "/v1/cards/"+card, nil)
	s.call(201, "POST", "/v1/tokens", []byte(`{"name": "a", "role": "read"}`))
}
