package cardstore

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestConformanceSeaweedFS(t *testing.T) {
	if testing.Short() {
		t.Skip("starting SeaweedFS takes longer than all the quick tests")
	}
	server := startSeaweed(t)
	buckets := 0
	for name, test := range conformance {
		buckets++
		server.Bucket = fmt.Sprint("case-", buckets)
		t.Run(name, func(t *testing.T) { test(t, Config{Dir: t.TempDir(), S3: server}) })
	}
	t.Run("a wrong key is named", func(t *testing.T) {
		server.SecretKey = "wrong"
		if _, err := Open(t.Context(), Config{Dir: t.TempDir(), S3: server}); err == nil || Retryable(err) || !strings.Contains(err.Error(), "secret key") {
			t.Errorf("got %v", err)
		}
	})
}

// startSeaweed runs an S3 server of another make on the loopback.
func startSeaweed(t *testing.T) S3 {
	weed, err := exec.LookPath(cmp.Or(os.Getenv("REPROBOX_TEST_WEED"), "weed"))
	if err != nil {
		t.Skip("SeaweedFS is not installed: put weed on PATH, or name it in REPROBOX_TEST_WEED")
	}
	dir := t.TempDir()
	identities := filepath.Join(dir, "s3.json")
	must(0, os.WriteFile(identities, []byte(`{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
		"credentials": [{"accessKey": "test", "secretKey": "test-secret"}]}]}`), 0o600))
	args := []string{
		"-logtostderr", "server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=64", "-volume.max=500", "-volume.minFreeSpace=0", "-s3", "-s3.ip.bind=127.0.0.1", "-s3.config=" + identities,
		"-s3.port.iceberg=0", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock",
	}
	server := S3{AccessKey: "test", SecretKey: "test-secret", Bucket: "ready"}
	var reserved []net.Listener
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc", "s3.port"} {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		reserved = append(reserved, listener)
		args = append(args, fmt.Sprintf("-%s=%d", flag, listener.Addr().(*net.TCPAddr).Port))
		server.Endpoint = "http://" + listener.Addr().String()
	}
	for _, listener := range reserved {
		listener.Close()
	}

	var log bytes.Buffer
	process := exec.CommandContext(t.Context(), weed, args...)
	process.Dir, process.Stdout, process.Stderr = dir, &log, &log
	process.Env = append(os.Environ(), "WEED_MASTER_VOLUME_GROWTH_COPY_1=1") // not seven volumes for each bucket
	must(0, process.Start())
	alive, died := context.WithCancel(context.Background())
	go func() {
		_ = process.Wait()
		died()
	}()
	t.Cleanup(func() {
		if <-alive.Done(); t.Failed() {
			t.Logf("the end of weed's log:\n%s", log.Bytes()[max(0, log.Len()-4000):])
		}
	})

	// weed gives no sign of being ready, other than that it works.
	starting, cancel := context.WithTimeout(alive, 2*time.Minute)
	defer cancel()
	for poll := time.Tick(100 * time.Millisecond); ; <-poll {
		s, err := Open(starting, Config{Dir: t.TempDir(), S3: server})
		if err == nil {
			must(0, s.Close())
			return server
		}
		if starting.Err() != nil {
			t.Fatalf("SeaweedFS did not start: %v", err)
		}
	}
}
