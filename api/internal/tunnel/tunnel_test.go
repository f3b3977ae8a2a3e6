package tunnel

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// connect opens a tunnel, and also returns the appliance's address.
func connect(t *testing.T, offer Offer) (*Tunnel, *Lender, string) {
	registered := make(chan *Tunnel, 1)
	appliance := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := Accept(w, r, func(tunnel *Tunnel) { registered <- tunnel }); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(appliance.Close)
	opening, cancel := context.WithCancel(t.Context())
	defer cancel()
	lender := must(Lend(opening, appliance.URL, offer, DialOptions{}))
	t.Cleanup(func() { _ = lender.Close() })
	if len(registered) == 0 {
		t.Fatal("the caller knows the tunnel before the appliance does")
	}
	tunnel := <-registered
	if tunnel.ID() != lender.ID() {
		t.Fatalf("the ends disagree on the id: %s and %s", tunnel.ID(), lender.ID())
	}
	return tunnel, lender, appliance.Listener.Addr().String()
}

// listen serves each connection on 127.0.0.1, and returns the address as localhost:port.
func listen(t *testing.T, serve func(net.Conn)) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	go func() {
		for c, err := listener.Accept(); err == nil; c, err = listener.Accept() {
			go func() {
				defer c.Close()
				serve(c)
			}()
		}
	}()
	return fmt.Sprint("localhost:", listener.Addr().(*net.TCPAddr).Port)
}

func TestOnlyWhatWasOfferedIsDialled(t *testing.T) {
	var mu sync.Mutex
	var dialled []string
	offer := Offer{
		Hosts: []string{"http://127.0.0.1:5173/a%zz", "https://App.test", "db.test", "192.0.2.1:80"},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			mu.Lock()
			defer mu.Unlock()
			dialled = append(dialled, address)
			return nil, os.ErrNotExist
		},
		Resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			return map[string][]netip.Addr{
				"app.test": {netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("127.0.0.2")},
				"db.test":  {netip.MustParseAddr("192.0.2.1")}, "other.test": bothLoopbacks,
			}[host], nil
		},
	}
	named, _, _ := connect(t, offer)
	offer.AllLoopback = true
	all, _, appliance := connect(t, offer)
	for _, c := range []struct {
		tunnel        *Tunnel
		address, want string
	}{
		{named, "localhost:5173", "127.0.0.1:5173 [::1]:5173"},
		{named, "[::1]:5173", "[::1]:5173"},
		{named, "app.test:443", "127.0.0.2:443"},
		{named, "localhost:5174", ""},
		{named, "127.0.0.2:5173", ""},
		{named, "app.test:80", ""},
		{named, "db.test:5432", ""},
		{named, "192.0.2.1:80", ""},
		{named, "localhost:5173\nx", ""},
		{all, "api.localhost:9", "127.0.0.1:9 [::1]:9"},
		{all, "0.0.0.0:9", "127.0.0.1:9 [::1]:9"},
		{all, "other.test:80", ""},
		{all, "192.0.2.2:80", ""},
		{all, VirtualHost("unknown") + ":80", ""},
		{all, appliance, ""},
	} {
		_, err := c.tunnel.DialContext(t.Context(), "tcp", c.address)
		want := ErrNothingListens
		if c.want == "" {
			want = ErrRefused
		}
		mu.Lock()
		if got := strings.Join(dialled, " "); got != c.want || !errors.Is(err, want) {
			t.Errorf("%q: dialled %q with %v, want %q", c.address, got, err, c.want)
		}
		dialled = nil
		mu.Unlock()
	}
}

func TestLocalhostReachesAServerOnIPv6Alone(t *testing.T) {
	tunnel, _, _ := connect(t, Offer{Hosts: []string{"localhost:5173"}, Dial: func(_ context.Context, _, address string) (net.Conn, error) {
		if address != "[::1]:5173" {
			return nil, os.ErrNotExist
		}
		ours, theirs := net.Pipe()
		go func() {
			defer theirs.Close()
			fmt.Fprint(theirs, "vite")
		}()
		return ours, nil
	}})
	if got := must(io.ReadAll(must(tunnel.DialContext(t.Context(), "tcp", "localhost:5173")))); string(got) != "vite" {
		t.Errorf("read %q", got)
	}
}

func TestLargeStreamsWithHalfClose(t *testing.T) {
	const size = 8 << 20
	noise := func() io.Reader { return io.LimitReader(rand.NewChaCha8([32]byte{}), size) }
	want := sha256.Sum256(must(io.ReadAll(noise())))
	// The server answers only once the request has ended.
	address := listen(t, func(c net.Conn) { _, _ = io.Copy(c, bytes.NewReader(must(io.ReadAll(c)))) })
	tunnel, _, _ := connect(t, Offer{Hosts: []string{address}})
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			c := must(tunnel.DialContext(t.Context(), "tcp", address))
			defer c.Close()
			must(io.Copy(c, noise()))
			must(0, c.(interface{ CloseWrite() error }).CloseWrite())
			if sha256.Sum256(must(io.ReadAll(c))) != want {
				t.Error("other bytes came back")
			}
		})
	}
	clients.Wait()
}

func TestCloseDeliversWhatWasWrittenAndStopsTheServer(t *testing.T) {
	heard := make(chan string)
	address := listen(t, func(c net.Conn) {
		request := must(io.ReadAll(c))
		_, _ = io.Copy(c, rand.NewChaCha8([32]byte{})) // endless, until the connection is closed
		heard <- string(request)
	})
	tunnel, _, _ := connect(t, Offer{Hosts: []string{address}})
	c := must(tunnel.DialContext(t.Context(), "tcp", address))
	must(io.WriteString(c, "last words"))
	must(0, c.Close())
	if _, err := c.Read(make([]byte, 1)); !errors.Is(err, net.ErrClosed) {
		t.Errorf("a closed connection reads with %v", err)
	}
	if got := <-heard; got != "last words" {
		t.Errorf("the server heard %q", got)
	}
}

func TestAFolderIsServedAtAVirtualHost(t *testing.T) {
	folder := http.FileServerFS(fstest.MapFS{"app.js": {Data: []byte("fixed()")}})
	tunnel, _, _ := connect(t, Offer{Handlers: map[string]http.Handler{"build": folder}})
	client := &http.Client{Transport: &http.Transport{DialContext: tunnel.DialContext}}
	defer client.CloseIdleConnections()
	for range 2 {
		answer, err := client.Get("http://" + VirtualHost("build") + "/app.js")
		must(0, err)
		if got := must(io.ReadAll(answer.Body)); string(got) != "fixed()" {
			t.Errorf("got %q", got)
		}
		answer.Body.Close()
	}
}

func TestADroppedTunnelIsNeverTheEndOfAnAnswer(t *testing.T) {
	address := listen(t, func(c net.Conn) { _, _ = io.Copy(io.Discard, c) })
	tunnel, lender, _ := connect(t, Offer{Hosts: []string{address}})
	c := must(tunnel.DialContext(t.Context(), "tcp", address))
	defer c.Close()
	must(0, lender.Close())
	if _, err := io.ReadAll(c); !errors.Is(err, ErrGone) {
		t.Errorf("an open connection ends with %v", err)
	}
	<-tunnel.Done()
	if _, err := tunnel.DialContext(t.Context(), "tcp", address); !errors.Is(err, ErrGone) {
		t.Errorf("a new connection gives %v", err)
	}
}

func TestADialEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	gaveUp := make(chan struct{})
	tunnel, _, _ := connect(t, Offer{AllLoopback: true, Dial: func(wanted context.Context, _, _ string) (net.Conn, error) {
		cancel()
		<-wanted.Done()
		close(gaveUp)
		return nil, wanted.Err()
	}})
	if _, err := tunnel.DialContext(ctx, "tcp", "127.0.0.1:9"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-gaveUp
}

func TestARefusedHandshakeKeepsTheAnswer(t *testing.T) {
	appliance := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "bad token "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	}))
	defer appliance.Close()
	_, err := Lend(t.Context(), appliance.URL, Offer{}, DialOptions{HTTPClient: appliance.Client(), Header: http.Header{"Authorization": {"x"}}})
	var refusal *HandshakeError
	if !errors.As(err, &refusal) || refusal.Status != http.StatusUnauthorized || string(refusal.Body) != "bad token x\n" {
		t.Errorf("got %v", err)
	}
}
