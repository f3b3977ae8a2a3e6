package queue

import (
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/reprobox/reprobox/cardstore/scratch"
)

// storageBound is far above what a queue of ids takes. Left unset, JetStream
// derives its bound from the free disk space at start, and keeps it when space is freed.
const storageBound = 1 << 40

// embeddedServer is a NATS server in this process, with no listener.
type embeddedServer struct {
	*server.Server
	// lock is nil for a queue without a folder.
	lock *flock.Flock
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
		temp, err := scratch.NewDir("queue")
		if err != nil {
			return nil, err
		}
		defer temp.Remove()
		storeDir = temp.Path
	} else if err := s.lockDir(dir); err != nil {
		return nil, err
	}
	return s, s.start(storeDir)
}

func (s *embeddedServer) start(dir string) error {
	started, err := server.NewServer(&server.Options{
		ServerName: "reprobox", DontListen: true, NoSigs: true, NoLog: true,
		JetStream: true, StoreDir: dir, JetStreamMaxMemory: storageBound, JetStreamMaxStore: storageBound,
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
		return fmt.Errorf("start JetStream in %s: %s", dir, *cause)
	}
	s.Server = started
	return nil
}

// lockDir keeps out a second server, which would take over the runs of the first.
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
	if s.Server != nil {
		s.Shutdown()
		s.WaitForShutdown()
	}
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
