package queue

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

func open(t testing.TB, config Config) *Queue {
	t.Helper()
	q, err := Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(q.Close)
	return q
}

func enqueue(t *testing.T, q *Queue, ids ...string) {
	t.Helper()
	for _, id := range ids {
		if err := q.Enqueue(t.Context(), "", id); err != nil {
			t.Fatal(err)
		}
	}
}

func wantDepth(t *testing.T, q *Queue, want int) {
	t.Helper()
	if depth, err := q.Depth(t.Context()); depth != want || err != nil {
		t.Errorf("depth %d, %v; want %d", depth, err, want)
	}
}

// work tells each job that it starts, and ends it with what it is then sent.
func work(t *testing.T, q *Queue, slots int) (started chan Job, results chan error) {
	started, results = make(chan Job, 100), make(chan error)
	go func() {
		_ = q.Work(t.Context(), slots, func(ctx context.Context, job Job) error {
			started <- job
			select {
			case err := <-results:
				return err
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}()
	return started, results
}

func wantJob(t *testing.T, started chan Job, want Job) {
	t.Helper()
	if got := <-started; got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func external(t *testing.T, dir string, port int) *server.Server {
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: port, JetStream: true, StoreDir: dir, NoSigs: true, NoLog: true})
	if err != nil {
		t.Fatal(err)
	}
	s.Start()
	t.Cleanup(s.Shutdown)
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	return s
}

func externalURL(t *testing.T) string {
	return external(t, t.TempDir(), server.RANDOM_PORT).ClientURL()
}

func TestEveryModeDeduplicatesBoundsAndRedelivers(t *testing.T) {
	for name, config := range map[string]Config{"memory": {}, "in a folder": {Dir: t.TempDir()}, "external": {URL: externalURL(t)}} {
		t.Run(name, func(t *testing.T) {
			config.MaxLength = 2
			q := open(t, config)
			if q.server != nil && q.server.Addr() != nil {
				t.Errorf("the embedded server listens on %v", q.server.Addr())
			}
			enqueue(t, q, "a", "a", "b", "b")
			wantDepth(t, q, 2)
			var full *FullError
			if err := q.Enqueue(t.Context(), "", "c"); !errors.As(err, &full) || full.Max != 2 {
				t.Errorf("a full queue gives %v", err)
			}
			if err := q.Enqueue(t.Context(), "", "a.>"); err == nil {
				t.Error("a wildcard was taken for an id")
			}
			started, results := work(t, q, 1)
			wantJob(t, started, Job{"a", 1})
			results <- nil
			wantJob(t, started, Job{"b", 1})
			results <- errors.New("the store is down")
			wantJob(t, started, Job{"b", 2})
			enqueue(t, q, "b", "a")
			results <- nil
			wantJob(t, started, Job{"a", 1})
		})
	}
}

func TestAFolderHasOneOwnerAtATime(t *testing.T) {
	config := Config{Dir: t.TempDir()}
	q := open(t, config)
	if _, err := Open(t.Context(), config); !errors.Is(err, ErrLocked) {
		t.Errorf("a second owner gets %v", err)
	}
	q.Close()
	enqueue(t, open(t, config), "a")
}

func TestABurstDoesNotHoldUpAnotherCaller(t *testing.T) {
	for name, config := range map[string]Config{"memory": {}, "external": {URL: externalURL(t)}} {
		t.Run(name, func(t *testing.T) {
			q := open(t, config)
			queueAs := func(caller string, ids ...string) {
				for _, id := range ids {
					if err := q.Enqueue(t.Context(), caller, id); err != nil {
						t.Fatal(err)
					}
				}
			}
			queueAs("ci", "ci1", "ci2", "ci3", "ci4", "ci5")
			started, results := work(t, q, 1)
			wantJob(t, started, Job{"ci1", 1})
			queueAs("agent", "agent1", "agent2")
			enqueue(t, q, "ci5", "agent2")
			wantDepth(t, q, 7)
			for _, id := range []string{"agent1", "ci2", "agent2", "ci3", "ci4", "ci5"} {
				results <- nil
				wantJob(t, started, Job{id, 1})
			}
		})
	}
}

func TestADeadWorkersJobGoesToAnother(t *testing.T) {
	config := Config{URL: externalURL(t), AckWait: 200 * time.Millisecond}
	doomed, other := open(t, config), open(t, config)
	enqueue(t, other, "a")
	started, _ := work(t, doomed, 1)
	wantJob(t, started, Job{"a", 1})
	doomed.Conn().Close()
	started, _ = work(t, other, 1)
	wantJob(t, started, Job{"a", 2})
}

func TestABusyWorkerSendsHeartbeats(t *testing.T) {
	q := open(t, Config{AckWait: 300 * time.Millisecond})
	acks, err := q.Conn().SubscribeSync("$JS.ACK.>")
	if err != nil {
		t.Fatal(err)
	}
	enqueue(t, q, "a")
	work(t, q, 1)
	if m, err := acks.NextMsgWithContext(t.Context()); err != nil || string(m.Data) != "+WPI" {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestDrainFinishesWhatRunsAndTakesNoMore(t *testing.T) {
	q := open(t, Config{})
	enqueue(t, q, "a", "b", "c")
	started, results := work(t, q, 2)
	<-started
	<-started
	drained := make(chan error)
	go func() { drained <- q.Drain(t.Context()) }()
	<-q.draining.Done()
	results <- nil
	results <- nil
	if err := <-drained; err != nil || len(started) != 0 {
		t.Errorf("drain gave %v after starting %d more", err, len(started))
	}
	wantDepth(t, q, 1)
}

func TestADrainThatRunsOutGivesJobsBack(t *testing.T) {
	config := Config{URL: externalURL(t), AckWait: time.Hour}
	q := open(t, config)
	enqueue(t, q, "a")
	started, _ := work(t, q, 1)
	<-started
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if err := q.Drain(over); !errors.Is(err, context.Canceled) {
		t.Errorf("drain gave %v", err)
	}
	started, _ = work(t, open(t, config), 1)
	wantJob(t, started, Job{"a", 2})
}

func TestWorkersShareJobsWithoutRepeats(t *testing.T) {
	config := Config{URL: externalURL(t)}
	var seen sync.Map
	var left sync.WaitGroup
	var q *Queue
	for range 2 {
		q = open(t, config)
		go func(q *Queue) {
			_ = q.Work(t.Context(), 3, func(_ context.Context, job Job) error {
				if _, again := seen.LoadOrStore(job.ID, true); again {
					t.Errorf("%s came twice", job.ID)
					return nil
				}
				left.Done()
				return nil
			})
		}(q)
	}
	left.Add(50)
	for i := range 50 {
		enqueue(t, q, fmt.Sprint(i))
	}
	left.Wait()
}

func TestServiceResumesAfterAnOutage(t *testing.T) {
	dir := t.TempDir()
	s := external(t, dir, server.RANDOM_PORT)
	port := s.Addr().(*net.TCPAddr).Port
	q := open(t, Config{URL: s.ClientURL()})
	enqueue(t, q, "a")
	down := make(chan struct{}, 1)
	q.Conn().SetDisconnectErrHandler(func(*nats.Conn, error) { down <- struct{}{} })
	s.Shutdown()
	s.WaitForShutdown()
	<-down
	if err := q.Enqueue(t.Context(), "", "b"); !errors.As(err, new(*UnavailableError)) || q.Ping(t.Context()) == nil {
		t.Errorf("in an outage: %v", err)
	}
	started, _ := work(t, q, 1)
	external(t, dir, port)
	wantJob(t, started, Job{"a", 1})
	q.Conn().SetDisconnectErrHandler(nil)
}

func TestABadURLKeepsItsPasswordOutOfTheError(t *testing.T) {
	if _, err := Open(t.Context(), Config{URL: "nats://sam:hunter2@127.0.0.1:port"}); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestNoticesReachOtherNodes(t *testing.T) {
	config := Config{URL: externalURL(t)}
	heard := make(chan string, 2)
	stop, err := open(t, config).Subscribe("run.ended", func(data []byte) { heard <- string(data) })
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	teller := open(t, config)
	if err := errors.Join(teller.Publish("card.added", []byte("c")), teller.Publish("run.ended", []byte("r"))); err != nil {
		t.Fatal(err)
	}
	if got := <-heard; got != "r" {
		t.Errorf("heard %q", got)
	}
}

func BenchmarkOpenInMemory(b *testing.B) {
	for b.Loop() {
		open(b, Config{}).Close()
	}
}
