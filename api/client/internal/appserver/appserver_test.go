package appserver

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/serverlink"
)

var cardTime = time.Date(2024, time.February, 29, 12, 0, 0, 0, time.UTC)

// run stands where an appliance would. It answers each call with its URL and cause.
type run struct {
	t    *testing.T
	link *serverlink.Link
	url  string
}

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// open links to a command, in which {port} stands for the port.
func open(t *testing.T, command string, port int) *run {
	t.Helper()
	if program := strings.Fields(command)[0]; testing.Short() {
		t.Skip("this test starts servers")
	} else if _, err := exec.LookPath(program); err != nil {
		t.Skipf("this test needs %s", program)
	}
	server := New(Command{Line: strings.ReplaceAll(command, "{port}", strconv.Itoa(port)), Dir: "testdata", Patience: 3 * time.Minute})
	tunnel := httptest.NewServer(server)
	dial := func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("tcp", tunnel.Listener.Addr().String())
	}
	link, err := serverlink.Dial(t.Context(), dial, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s for %s", r.Header.Get(serverlink.HeaderURL), r.Header.Get(serverlink.HeaderCause))
	}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		link.Close()
		server.Close()
		tunnel.Close()
	})
	return &run{t, link, fmt.Sprint("http://127.0.0.1:", port)}
}

func (r *run) send(via http.RoundTripper, url string, header http.Header, body []byte) (int, []byte) {
	r.t.Helper()
	request, _ := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
	request.Header = header
	response, err := via.RoundTrip(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return response.StatusCode, answer
}

func (r *run) ask(path string, message any) (report serverlink.Report, failure serverlink.Failure) {
	r.t.Helper()
	body, _ := json.Marshal(message)
	if status, answer := r.send(r.link, "http://"+serverlink.Host+path, http.Header{}, body); status == http.StatusOK {
		_ = json.Unmarshal(answer, &report)
	} else {
		_ = json.Unmarshal(answer, &failure)
	}
	return report, failure
}

func (r *run) start(s serverlink.Start) serverlink.Failure {
	r.t.Helper()
	_, failure := r.ask(serverlink.PathReserve, serverlink.Reservation{URL: r.url})
	if failure.Code == "" {
		_, failure = r.ask(serverlink.PathStart, s)
	}
	return failure
}

func started(t *testing.T, command string, s serverlink.Start) *run {
	t.Helper()
	r := open(t, command, freePort(t))
	if failure := r.start(s); failure.Code != "" {
		t.Fatal(&failure)
	}
	return r
}

// page asks the server 1.5 s into the card.
func (r *run) page(path string) string {
	r.t.Helper()
	header := http.Header{serverlink.HeaderTime: {strconv.FormatInt(cardTime.UnixMilli()+1500, 10)}}
	_, answer := r.send(&http.Transport{DisableKeepAlives: true}, r.url+path, header, nil)
	return string(answer)
}

func sealed(seed string) serverlink.Start {
	return serverlink.Start{Sealed: true, Seed: seed, Time: cardTime}
}

// untouched is a backend that fails the test when anything connects to it.
func untouched(t *testing.T) string {
	backend := httptest.NewUnstartedServer(nil)
	backend.Config.ConnState = func(net.Conn, http.ConnState) { t.Error("a sealed server reached a real backend") }
	backend.Start()
	t.Cleanup(backend.Close)
	return backend.Listener.Addr().String()
}

func TestSealedServersReachOnlyTheLink(t *testing.T) {
	for command, clients := range map[string][]string{"node server.mjs {port}": {"fetch", "http"}, "python3 server.py {port}": {"urllib"}} {
		t.Run(strings.Fields(command)[0], func(t *testing.T) {
			r, backend := started(t, command, sealed("a")), untouched(t)
			for _, client := range clients {
				for _, url := range []string{"http://" + backend + "/a?b=1", "https://" + backend + "/a", "https://api.localhost:" + strings.Split(backend, ":")[1] + "/"} {
					path := "/" + client + "?" + url
					want := url + " for POST " + path
					if client == "urllib" {
						want = url + " for "
					}
					if got := r.page(path); got != want {
						t.Errorf("got %q, want %q", got, want)
					}
				}
			}
			if got := r.page("/socket?" + backend); !strings.Contains(got, "a replay reaches no real backend") {
				t.Errorf("a connection of its own gave %q", got)
			}
			report, _ := r.ask(serverlink.PathReport, false)
			if len(report.Outside) != 1 || report.Outside[0].Name != backend || !report.Outside[0].Refused || !report.Watched {
				t.Errorf("the report is %+v", report)
			}
		})
	}
}

func TestNodeFollowsTheCard(t *testing.T) {
	draws := func(s serverlink.Start) []string {
		r := started(t, "node server.mjs {port}", s)
		if got, want := r.page("/clock"), "2024-02-29T12:00:01.500Z 2024-02-29T12:00:01.540Z true"; s.Sealed && got != want {
			t.Errorf("the clock read %s, want %s", got, want)
		}
		return strings.Fields(r.page("/random"))
	}
	first, again, other, captured := draws(sealed("a")), draws(sealed("a")), draws(sealed("b")), draws(serverlink.Start{Seed: "a"})
	if len(first) != 5 || !slices.Equal(first, again) {
		t.Fatalf("one seed gave %q and %q", first, again)
	}
	for i := range first {
		// Only Math.random, which comes first, follows the seed in a capture.
		if first[i] == other[i] || (first[i] == captured[i]) != (i == 0) {
			t.Errorf("draw %d is %s; with another seed %s, and in a capture %s", i, first[i], other[i], captured[i])
		}
	}
}

func TestServerThatIsNotAttached(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells which process listens")
	}
	for command, want := range map[string]string{
		"env NODE_OPTIONS= node server.mjs {port}":     "did not load the preload",
		`env -i PATH="$PATH" python3 server.py {port}`: "without the environment",
	} {
		if failure := open(t, command, freePort(t)).start(sealed("a")); failure.Code != model.CodeServerNotAttached || !strings.Contains(failure.Message, want) {
			t.Errorf("%s: %+v", command, failure)
		}
	}
}

func TestApplianceReachesNoAddressOfItsOwnChoice(t *testing.T) {
	r := started(t, "node server.mjs {port}", serverlink.Start{})
	header := http.Header{serverlink.HeaderURL: {"http://" + untouched(t)}, serverlink.HeaderTicket: {"made up"}}
	if status, _ := r.send(r.link, "http://"+serverlink.Host+serverlink.PathPass, header, nil); status != http.StatusBadGateway {
		t.Errorf("a call that the server never made got %d", status)
	}
}

func TestOpenStageRefusesOtherRuns(t *testing.T) {
	port := freePort(t)
	stage, other := open(t, "true", port), open(t, "true", port)
	if _, failure := stage.ask(serverlink.PathReserve, serverlink.Reservation{URL: stage.url, Open: true}); failure.Code != "" {
		t.Fatal(&failure)
	}
	if failure := other.start(sealed("a")); failure.Code != model.CodeServerPortTaken {
		t.Errorf("got %+v", failure)
	}
}

func TestOutputLosesSecretsAndColours(t *testing.T) {
	var output tail
	fmt.Fprint(&output, strings.Repeat("x", keptOutput), "cut\n\x1b[32mready\x1b[0m with hunter-two at postgres://app:pa55word@db, mode production\r\n")
	masker := newMasker([]string{"SHOP_API_KEY=hunter-two", "DATABASE_URL=postgres://app:pa55word@db", "NODE_ENV=production"}, t.TempDir())
	if got, want := masker.mask(output.String()), "ready with [SHOP_API_KEY] at postgres://app:[DATABASE_URL]@db, mode production"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
