package client

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestAWaitOutlastsARestart(t *testing.T) {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		switch asked.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.WriteHeader(http.StatusBadGateway)
		case 3:
			fmt.Fprint(w, `{"status": "passed"}`)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer server.Close()
	c, err := New(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	if run, err := c.WaitRun(t.Context(), "a"); err != nil || run.Status != Passed {
		t.Errorf("got %s, %v", run.Status, err)
	}
	if _, err := c.WaitRun(t.Context(), "b"); err == nil || asked.Load() != 4 {
		t.Errorf("a refusal gave %v after %d requests", err, asked.Load())
	}
}

type nobodyThere struct{}

func (nobodyThere) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("connection refused")
}

func TestAWaitThatGivesUpNamesItsRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, err := New("http://appliance.invalid", WithHTTPClient(&http.Client{Transport: nobodyThere{}}))
		if err != nil {
			t.Fatal(err)
		}
		start := time.Now()
		_, err = c.WaitRun(t.Context(), "abc")
		if !errors.Is(err, ErrUnreachable) || !strings.Contains(err.Error(), "reprobox show abc") || time.Since(start) < outagePatience {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}
