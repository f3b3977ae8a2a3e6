// Package queue hands run ids to workers through NATS JetStream, and carries
// short notices between the nodes of an appliance.
//
// A job is delivered at least once. What makes a run end exactly once is the
// store, which takes only its first result.
package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	streamName = "REPROBOX_JOBS"
	// jobSubject is followed by a job's lane and its id.
	jobSubject = "reprobox.jobs."
	// topicQueued wakes idle workers.
	topicQueued = "queued"

	// DefaultMaxLength bounds a queue whose Config does not.
	DefaultMaxLength = 10_000
	defaultAckWait   = 6 * time.Second
)

// Config chooses a queue. Without a URL it is private to this process and kept
// in memory: the store knows which runs have not ended, and a server queues
// them again when it starts.
type Config struct {
	// URL is an external NATS server with JetStream, or several joined by commas.
	URL string
	// Dir, when set, is a folder that only one private queue at a time may use.
	Dir string
	// MaxLength bounds the jobs that wait or run; 0 is DefaultMaxLength.
	MaxLength int
	// AckWait is how long a worker may be silent before its job goes to
	// another; 0 is 6 seconds.
	AckWait time.Duration
	// Replicas is how many servers of an external cluster keep each job; 0 is 1.
	Replicas int
}

// Queue is an open queue. It is safe for concurrent use.
type Queue struct {
	config Config
	// server is nil when the queue is external.
	server *embeddedServer
	conn   *nats.Conn
	js     jetstream.JetStream

	// draining ends when no more jobs are to be taken; stopped, when handlers are to give up.
	draining, stopped context.Context
	drain, stop       context.CancelFunc
	// mu orders additions to working before a drain's wait.
	mu      sync.Mutex
	working sync.WaitGroup
	closing sync.Once
}

// Open opens the queue, and makes it when it does not exist.
func Open(ctx context.Context, config Config) (*Queue, error) {
	config.MaxLength = cmp.Or(config.MaxLength, DefaultMaxLength)
	config.AckWait = cmp.Or(config.AckWait, defaultAckWait)
	q := &Queue{config: config}
	q.stopped, q.stop = context.WithCancel(context.WithoutCancel(ctx))
	q.draining, q.drain = context.WithCancel(q.stopped)
	if err := q.connect(ctx); err != nil {
		q.Close()
		return nil, fmt.Errorf("open the run queue: %w", err)
	}
	return q, nil
}

func (q *Queue) connect(ctx context.Context) (err error) {
	options := []nats.Option{
		nats.Name("reprobox"), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond),
		// Without a buffer, a job is refused during an outage, not held unacknowledged.
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // the default prints
	}
	if q.config.URL == "" {
		if q.server, err = startServer(q.config.Dir); err != nil {
			return err
		}
		options = append(options, nats.InProcessServer(q.server))
	}
	if q.conn, err = nats.Connect(q.config.URL, options...); err != nil {
		// A URL that does not parse is quoted in the error, with any password in it.
		return &UnavailableError{Cause: errors.New(userInfo.ReplaceAllString(err.Error(), "://"))}
	}
	if q.js, err = jetstream.New(q.conn); err != nil {
		return err
	}
	_, err = q.declare(ctx)
	return unavailable(ctx, err)
}

var userInfo = regexp.MustCompile(`://[^/]*@`)

// declare makes the stream, or brings it in line with the config.
func (q *Queue) declare(ctx context.Context) (jetstream.Stream, error) {
	storage := jetstream.FileStorage
	if q.server != nil {
		storage = jetstream.MemoryStorage
	}
	return q.js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name: streamName, Subjects: []string{jobSubject + "*.*"}, Retention: jetstream.WorkQueuePolicy,
		Storage: storage, Replicas: q.config.Replicas, MaxMsgs: int64(q.config.MaxLength), Discard: jetstream.DiscardNew,
	})
}

// stream declares the stream again on a server that has lost its data.
func (q *Queue) stream(ctx context.Context) (jetstream.Stream, error) {
	stream, err := q.js.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return q.declare(ctx)
	}
	return stream, err
}

var idForm = regexp.MustCompile(`^[A-Za-z0-9_-]{1,128}$`)

// Enqueue adds a run's id to its caller's lane, unless it is waiting or running
// already. A full queue gives a [*FullError], and an outage an [*UnavailableError].
func (q *Queue) Enqueue(ctx context.Context, caller, id string) error {
	if !idForm.MatchString(id) {
		return fmt.Errorf("queue the run %.80q: an id is made of letters, digits, - and _", id)
	}
	stream, err := q.stream(ctx)
	if err != nil {
		return unavailable(ctx, err)
	}
	// Servers before 2.11 ignore the other lanes in the expectation below.
	inAnyLane := jobSubject + "*." + id
	if _, err := stream.GetLastMsgForSubject(ctx, inAnyLane); !errors.Is(err, jetstream.ErrMsgNotFound) {
		return unavailable(ctx, err)
	}
	lane := laneOf(caller)
	if err := q.openLane(ctx, stream, lane); err != nil {
		return unavailable(ctx, err)
	}
	// The server takes the job only while no subject has its id. Unlike a message id, this holds for any length of time.
	_, err = q.js.Publish(ctx, jobSubject+lane+"."+id, nil, jetstream.WithExpectLastSequenceForSubject(0, inAnyLane))
	var refusal *jetstream.APIError
	switch {
	case err == nil:
		_ = q.Publish(topicQueued, nil) // Idle workers also look by themselves.
	case !errors.As(err, &refusal):
	case refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence, refusal.ErrorCode == errCodeBeingStored:
		return nil
	case refusal.ErrorCode == errCodeStoreFailed && refusal.Description == server.ErrMaxMsgs.Error():
		return &FullError{Max: q.config.MaxLength}
	}
	return unavailable(ctx, err)
}

const (
	errCodeStoreFailed = jetstream.ErrorCode(server.JSStreamStoreFailedF)
	errCodeBeingStored = jetstream.ErrorCode(server.JSStreamWrongLastSequenceConstantErr)
)

// Depth counts the jobs that are waiting or running.
func (q *Queue) Depth(ctx context.Context) (int, error) {
	stream, err := q.stream(ctx)
	if err != nil {
		return 0, unavailable(ctx, err)
	}
	return int(stream.CachedInfo().State.Msgs), nil
}

// Ping reports whether the queue answers.
func (q *Queue) Ping(ctx context.Context) error {
	_, err := q.Depth(ctx)
	return err
}

// Conn is the connection to NATS, for traffic between nodes. The queue owns
// it, and the subjects below reprobox.jobs and reprobox.notices.
func (q *Queue) Conn() *nats.Conn { return q.conn }

// Close cancels the handlers that still run, waits for them, and closes the queue.
func (q *Queue) Close() {
	q.closing.Do(func() {
		q.stop()
		_ = q.Drain(q.stopped) // its error is only that the context has ended
		if q.conn != nil {
			q.conn.Close()
		}
		if q.server != nil {
			q.server.close()
		}
	})
}
