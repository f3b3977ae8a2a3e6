package e2e

import (
	"crypto/rand"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/moby/moby/api/types/container"
	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/testcontainers/testcontainers-go"

	"github.com/reprobox/reprobox/cardstore/embedded"
)

// fleet is a NATS server and an S3 server on the loopback, so that no test needs an image registry.
type fleet struct {
	t     *testing.T
	token string
	queue *natsserver.Server
	// settings are what every node gets.
	settings map[string]string
	// storeFull has S3 refuse every write.
	storeFull atomic.Bool
}

func startFleet(t *testing.T) *fleet {
	t.Helper()
	queue, err := natsserver.NewServer(&natsserver.Options{
		Host: "127.0.0.1", Port: natsserver.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true,
	})
	must(t, err)
	queue.Start()
	t.Cleanup(queue.Shutdown)
	if !queue.ReadyForConnections(patience) {
		t.Fatal("NATS did not start")
	}

	f := &fleet{t: t, token: rand.Text(), queue: queue}
	store, err := embedded.Start(t.TempDir())
	must(t, err)
	t.Cleanup(func() { _ = store.Close() })
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "localhost"})
	proxy.Transport, proxy.ErrorLog = &http.Transport{DialContext: store.DialContext, DisableKeepAlives: true}, log.New(io.Discard, "", 0)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut && f.storeFull.Load() {
			w.WriteHeader(http.StatusInsufficientStorage)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)

	f.settings = map[string]string{
		"REPROBOX_NATS_URL": queue.ClientURL(), "REPROBOX_TOKEN": f.token, "REPROBOX_SECRET_KEY": rand.Text(), "REPROBOX_WORKERS": "1",
		"REPROBOX_S3_ENDPOINT": front.URL, "REPROBOX_S3_REGION": embedded.Region,
		"REPROBOX_S3_ACCESS_KEY": store.AccessKey, "REPROBOX_S3_SECRET_KEY": store.SecretKey,
	}
	return f
}

// node starts a process with a data folder of its own.
func (f *fleet) node(role string) *server {
	f.t.Helper()
	u := newUser(f.t)
	for name, value := range f.settings {
		u = u.with(name + "=" + value)
	}
	address := "127.0.0.1:" + freePort(f.t)
	s := &server{t: f.t, url: "http://" + address, token: f.token, process: startProcess(f.t, u.command("serve", "--role", role, "--listen", address))}
	awaitOK(f.t, s.url+"/readyz", s.process.ended)
	return s
}

// box starts a container on the host's network, where the two servers are.
func (f *fleet) box(role string) *box {
	f.t.Helper()
	address, settings := "127.0.0.1:"+freePort(f.t), maps.Clone(f.settings)
	settings["REPROBOX_LISTEN"] = address
	b := startBox(f.t, testcontainers.WithEnv(settings), testcontainers.WithCmd("serve", "--role", role), withoutNetwork(),
		withHostConfig(func(host *container.HostConfig) { host.NetworkMode, host.PortBindings = "host", nil }))
	b.url, b.token = "http://"+address, f.token
	return b
}
