package cardstore

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/reprobox/reprobox/cardstore/embedded"
)

// fault answers a request in the server's place, or returns false.
type fault func(http.ResponseWriter, *http.Request) bool

// faultyStore is a store on the embedded server, behind a proxy that can fail.
func faultyStore(t *testing.T) (*Store, *atomic.Pointer[fault]) {
	server, current := faultyServer(t)
	return open(t, Config{Dir: t.TempDir(), S3: server}), current
}

func faultyServer(t *testing.T) (S3, *atomic.Pointer[fault]) {
	server := must(embedded.Start(t.TempDir()))
	t.Cleanup(func() { _ = server.Close() })
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "localhost"})
	proxy.Transport = &http.Transport{DialContext: server.DialContext, DisableKeepAlives: true}
	var current atomic.Pointer[fault]
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f := current.Load(); f == nil || !(*f)(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	return S3{Endpoint: front.URL, Region: embedded.Region, AccessKey: server.AccessKey, SecretKey: server.SecretKey}, &current
}

func TestAnOutageIsRetryableAndLeavesNoHalfCard(t *testing.T) {
	for _, folder := range []string{cardFolder, lineageFolder, summaryFolder} {
		t.Run(strings.TrimSuffix(folder, "/"), func(t *testing.T) {
			t.Parallel()
			s, current := faultyStore(t)
			current.Store(new(fault(func(_ http.ResponseWriter, r *http.Request) bool {
				if r.Method == http.MethodPut && strings.Contains(r.URL.Path, folder) {
					panic(http.ErrAbortHandler)
				}
				return false
			})))
			if _, _, err := s.PutCard(t.Context(), bytes.NewReader(cardFile("a", "a", ""))); !Retryable(err) {
				t.Errorf("got %v", err)
			}
			current.Store(nil)
			if all, history := first(s.Cards(t.Context(), CardQuery{})), must(s.History(t.Context(), "a")); len(all)+len(history) != 0 {
				t.Errorf("a card that was refused is listed: %v, %v", all, history)
			}
			must(readAll(s.CardFile(t.Context(), putCard(t, s, "a", "a", "").ID)))
		})
	}
}

func TestAFullStoreSaysSoAndCanBeCleared(t *testing.T) {
	s, current := faultyStore(t)
	c := putCard(t, s, "a", "a", "")
	finish(t, s, c, "old", 1, "frame")
	current.Store(new(fault(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPut {
			w.WriteHeader(http.StatusInsufficientStorage)
		}
		return r.Method == http.MethodPut
	})))
	var full *UnavailableError
	if _, err := s.PutBlob(t.Context(), strings.NewReader("more")); !errors.As(err, &full) || !full.Full {
		t.Errorf("got %v", err)
	}
	if r, err := s.GC(t.Context(), GCOptions{Grace: -1}); err != nil || len(r.Runs) != 1 || r.Blobs != 1 {
		t.Errorf("gc: %+v, %v", r, err)
	}
	if err := s.DeleteCard(t.Context(), c.ID); err != nil {
		t.Error(err)
	}
	if err := diskError(&os.PathError{Err: syscall.ENOSPC}); !errors.As(err, &full) || !full.Full {
		t.Errorf("a full cache gives %v", err)
	}
}

func TestBadEndpointsAreNamed(t *testing.T) {
	for _, endpoint := range []string{"localhost:9000", "s3://bucket", "http://sam:hunter2@localhost", "http://localhost/bucket"} {
		_, err := Open(t.Context(), Config{Dir: t.TempDir(), S3: S3{Endpoint: endpoint}})
		if err == nil || !strings.Contains(err.Error(), "S3 endpoint") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", endpoint, err)
		}
	}
}

func TestTheEmbeddedServerNeedsItsKeys(t *testing.T) {
	s := open(t, Config{Dir: t.TempDir()})
	stranger := http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: s.bucket.server.DialContext}}
	answer, err := stranger.Get(fmt.Sprintf("http://localhost/%s/%s", embedded.Bucket, layoutKey))
	must(0, err)
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusForbidden {
		t.Errorf("a request without keys gets %s", answer.Status)
	}
}
