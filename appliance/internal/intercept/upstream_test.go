package intercept

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"net/url"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

// recordingClient sends its requests through a proxy to a recorder.
func recordingClient(t *testing.T, options RecorderOptions) (*http.Client, *Recorder) {
	identity, err := NewIdentity()
	if err != nil {
		t.Fatal(err)
	}
	proxy, err := Listen(identity)
	if err != nil {
		t.Fatal(err)
	}
	options.Blobs, options.Now = new(card.MemoryBlobs), func() card.Moment { return card.Moment{} }
	options.Proxy = func(*http.Request) (*url.URL, error) { return nil, nil }
	recorder := NewRecorder(options)
	proxy.Handle(func(call Call) {
		if err := recorder.Relay(call); err != nil {
			http.Error(call.Writer, err.Error(), http.StatusBadGateway)
		}
	})
	address, _ := url.Parse(proxy.PlainURL())
	transport := &http.Transport{Proxy: http.ProxyURL(address), TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, ForceAttemptHTTP2: true}
	t.Cleanup(func() {
		transport.CloseIdleConnections()
		proxy.Close()
		_ = recorder.Stop()
	})
	return &http.Client{Transport: transport}, recorder
}

func textOf(t *testing.T, client *http.Client, request *http.Request) string {
	t.Helper()
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func requestTo(t *testing.T, method, address, body string) *http.Request {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	return request
}

// echoTargets is a server that answers with the target, which one of net/http would refuse.
func echoTargets(t *testing.T, secure bool) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	if identity, _ := NewIdentity(); secure {
		listener = tls.NewListener(listener, &tls.Config{Certificates: identity.config.Certificates})
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			lines := textproto.NewReader(bufio.NewReader(conn))
			line, _ := lines.ReadLine()
			_, _ = lines.ReadMIMEHeader()
			_, _ = fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n%s", strings.Fields(line)[1])
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestTheServerGetsTheTargetThatThePageWrote(t *testing.T) {
	client, _ := recordingClient(t, RecorderOptions{})
	for scheme, host := range map[string]string{"http": echoTargets(t, false), "https": echoTargets(t, true)} {
		for _, target := range []string{"/50%off", "/a|b[0]%2fc", "/a%41?b=%zz", "/empty?", wrappedTarget + "/x", "/" + strings.Repeat("long%41", 6000)} {
			path, query, hasQuery := strings.Cut(target, "?")
			address := &url.URL{Scheme: scheme, Host: host, Opaque: "//" + host + path, RawQuery: query, ForceQuery: hasQuery}
			if got := textOf(t, client, &http.Request{URL: address, Header: http.Header{}}); got != target {
				t.Errorf("%s: %.40s arrived as %.80s", scheme, target, got)
			}
		}
	}
}

func TestALoginAnswersOnlyItsOwnOriginsChallenge(t *testing.T) {
	guarded := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, ok := r.BasicAuth()
		if !ok {
			w.Header().Set("WWW-Authenticate", `Basic realm="preview"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprintf(w, "%s:%s %s", user, password, body)
	})
	own, other := httptest.NewServer(guarded), httptest.NewServer(guarded)
	defer own.Close()
	defer other.Close()
	client, recorder := recordingClient(t, RecorderOptions{})
	recorder.SignIn(own.URL+"/site/", url.UserPassword("sam", "not a real one"))
	for _, c := range [][2]string{{own.URL, "sam:not a real one form"}, {own.URL, "sam:not a real one form"}, {other.URL, ": form"}} {
		if got := textOf(t, client, requestTo(t, http.MethodPost, c[0], "form")); got != c[1] {
			t.Errorf("got %q, want %q", got, c[1])
		}
	}
	recorded := recorder.Exchanges(func(string, string, int) card.Kind { return card.KindFetch })
	if len(recorded) != 3 || recorded[0].Response.Status != http.StatusOK || recorded[1].Request.Header.Get("Authorization") != "" {
		t.Errorf("recorded %+v", recorded)
	}
}

func TestCertificates(t *testing.T) {
	staging := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.TLS.PeerCertificates[0].Subject.CommonName)
	}))
	staging.TLS, staging.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequireAnyClientCert}, log.New(io.Discard, "", 0)
	staging.StartTLS()
	defer staging.Close()
	identity, _ := NewIdentity()
	client, _ := recordingClient(t, RecorderOptions{
		Certificates: map[string]tls.Certificate{"https://localhost": identity.config.Certificates[0]},
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, staging.Listener.Addr().String())
		},
	})
	for address, want := range map[string]string{
		"https://localhost/":      "reprobox",
		"https://localhost:8443/": "client_certificates",
		"https://staging.test/":   "SSL_CERT_FILE",
	} {
		if got := textOf(t, client, requestTo(t, http.MethodGet, address, "")); !strings.Contains(got, want) {
			t.Errorf("%s gave %q, want %q", address, got, want)
		}
	}
}
