package queue

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
)

// storageBound is far above what a queue of ids takes. Left unset, JetStream
// derives its bound from the free disk space at start, and keeps it when space is freed.
const storageBound = 1 << 40

// embeddedServer is a NATS server in this process, with no listener.
type embeddedServer struct {
	nats atomic.Pointer[server.Server]
	dir  string
	// lock is nil for a queue in memory.
	lock *flock.Flock

	// failed is the latest server that did not take a job.
	failed     atomic.Pointer[server.Server]
	restarting sync.Mutex
	closed     bool
}

func startServer(dir string) (_ *embeddedServer, err error) {
	s := &embeddedServer{}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	storeDir := dir
	if dir == "" {
		// JetStream wants a folder even for streams in memory, and only while it starts.
		if storeDir, err = os.MkdirTemp("", "reprobox-queue-"); err != nil {
			return nil, err
		}
		defer os.RemoveAll(storeDir)
	} else if err := s.lockDir(dir); err != nil {
		return nil, err
	}
	s.dir = storeDir
	return s, s.start()
}

func (s *embeddedServer) start() error {
	started, err := server.NewServer(&server.Options{
		ServerName: "reprobox", DontListen: true, NoSigs: true, NoLog: true,
		JetStream: true, StoreDir: s.dir, SyncAlways: true, JetStreamMaxMemory: storageBound, JetStreamMaxStore: storageBound,
	})
	if err != nil {
		return err
	}
	failure := &fatalLog{}
	started.SetLogger(failure, false, false)
	// Without a listener, Start returns once the server is ready.
	started.Start()
	if cause := failure.cause.Load(); cause != nil {
		started.Shutdown()
		return fmt.Errorf("start JetStream in %s: %s", s.dir, *cause)
	}
	s.nats.Store(started)
	return nil
}

// InProcessConn connects the client to whichever server runs now.
func (s *embeddedServer) InProcessConn() (net.Conn, error) { return s.nats.Load().InProcessConn() }

func (s *embeddedServer) stop() {
	if running := s.nats.Load(); running != nil {
		running.Shutdown()
		running.WaitForShutdown()
	}
}

// lockDir keeps out a second server, which JetStream would let in and lose jobs to.
func (s *embeddedServer) lockDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	s.lock = flock.New(filepath.Join(dir, "lock"))
	locked, err := s.lock.TryLock()
	if err == nil && !locked {
		err = ErrLocked
	}
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	return nil
}

func (s *embeddedServer) close() {
	s.restarting.Lock()
	defer s.restarting.Unlock()
	s.closed = true
	s.stop()
	if s.lock != nil {
		_ = s.lock.Close()
	}
}

// fatalLog keeps why the server could not start, which it tells only its log.
type fatalLog struct{ cause atomic.Pointer[string] }

func (l *fatalLog) Fatalf(format string, args ...any) {
	l.cause.Store(new(fmt.Sprintf(format, args...)))
}
func (*fatalLog) Errorf(string, ...any)  {}
func (*fatalLog) Warnf(string, ...any)   {}
func (*fatalLog) Noticef(string, ...any) {}
func (*fatalLog) Debugf(string, ...any)  {}
func (*fatalLog) Tracef(string, ...any)  {}
