// Package browser runs Chromium: its processes, contexts, tabs, workers, input
// and frames. It is the only package that speaks the DevTools protocol.
package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

var (
	// ErrDied means that the browser or its renderer is no longer there.
	ErrDied = errors.New("the browser died")
	// ErrHung means that the page kept a command waiting past Options.Patience.
	ErrHung = errors.New("the page stopped responding")
	// ErrGone means that the document, tab or worker went away during a command.
	ErrGone = errors.New("the page went away")
)

// conn routes the messages of every session over one pipe. chromedp's own
// router drops those of auto-attached targets, and cannot send several
// commands before waiting for the first.
type conn struct {
	transport chromedp.Transport
	patience  time.Duration
	// onEvent runs on the reading goroutine, so an event is handled before
	// the reply that follows it. It must not block.
	onEvent func(*cdproto.Message)

	// dialogs counts the beginnings and the ends of waits for a person, so it is odd during one.
	dialogs atomic.Int64
	gate    gate
	// excuses counts the calls of Context.Excuse that are not over, and excusedAt is when the last one was.
	excuses   atomic.Int64
	excusedAt atomic.Pointer[time.Time]

	mu      sync.Mutex
	lastID  int64
	waiting map[int64]*call
	err     error
	dead    chan struct{}
}

type call struct {
	conn    *conn
	method  string
	session target.SessionID
	done    chan struct{}
	result  jsonv2.Value
	err     error
}

func newConn(transport chromedp.Transport, patience time.Duration, onEvent func(*cdproto.Message)) *conn {
	return &conn{transport: transport, patience: patience, onEvent: onEvent, waiting: map[int64]*call{}, dead: make(chan struct{})}
}

func (c *conn) read() {
	for {
		var msg cdproto.Message
		if err := c.transport.Read(context.Background(), &msg); err != nil {
			c.fail(ErrDied)
			return
		}
		if msg.ID == 0 {
			c.onEvent(&msg)
			continue
		}
		c.mu.Lock()
		if call := c.waiting[msg.ID]; call != nil {
			delete(c.waiting, msg.ID)
			call.result = msg.Result
			if msg.Error != nil {
				call.err = refusal(call.method, msg.Error.Message)
			}
			close(call.done)
		}
		c.mu.Unlock()
	}
}

// The protocol has one error code for nearly everything, so only the wording
// tells a page that moved on from a command that was wrong.
var goneWordings = []string{
	"Cannot find context", "context was destroyed", "navigated or closed", "Session with given id not found",
	"No frame for given id", "Not attached to an active page", "Target closed", "Promise was collected",
	"Cannot find default execution context", "Could not find object",
}

func refusal(method, message string) error {
	for _, wording := range goneWordings {
		if strings.Contains(message, wording) {
			return fmt.Errorf("%w: %s", ErrGone, message)
		}
	}
	return fmt.Errorf("the browser refused %s: %s", method, message)
}

// fail ends every command, present and future, with err.
func (c *conn) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return
	}
	c.err = err
	close(c.dead)
	c.endCalls(err, func(*call) bool { return true })
}

// abandon ends the commands of a session that will never answer them.
func (c *conn) abandon(session target.SessionID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endCalls(ErrGone, func(call *call) bool { return call.session == session })
}

func (c *conn) endCalls(err error, which func(*call) bool) {
	for id, call := range c.waiting {
		if which(call) {
			delete(c.waiting, id)
			call.err = err
			close(call.done)
		}
	}
}

func (c *conn) failure() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// session addresses one target; the zero id is the browser itself.
type session struct {
	conn *conn
	id   target.SessionID
	// urgent commands pass the gate: those of a pause, and of workers.
	urgent bool
}

func (s session) start(method string, params any) *call {
	c := s.conn
	call := &call{conn: c, method: method, session: s.id, done: make(chan struct{})}
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)

	c.mu.Lock()
	if err = errors.Join(c.err, err); err != nil {
		c.mu.Unlock()
		call.err = err
		close(call.done)
		return call
	}
	c.lastID++
	id := c.lastID
	c.waiting[id] = call
	c.mu.Unlock()

	msg := cdproto.Message{ID: id, SessionID: s.id, Method: cdproto.MethodType(method), Params: encoded}
	c.gate.pass(s, msg.Method, func() {
		if err := c.transport.Write(context.Background(), &msg); err != nil {
			c.fail(ErrDied)
		}
	})
	return call
}

// await waits for signal, for as long as a page may keep the browser busy.
func (c *conn) await(ctx context.Context, signal <-chan struct{}, what string) error {
	select {
	case <-signal:
		return nil
	default:
	}
	limit := time.NewTimer(c.patience)
	defer limit.Stop()
	for dialogs := c.dialogs.Load(); ; limit.Reset(c.patience) {
		select {
		case <-signal:
			return nil
		case <-c.dead:
			return c.failure()
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-limit.C:
		}
		// The time that a person takes to answer a dialog is not the page's.
		if now := c.dialogs.Load(); now != dialogs || now%2 == 1 {
			dialogs = now
			continue
		}
		if at := c.excusedAt.Load(); c.excuses.Load() > 0 || (at != nil && time.Since(*at) < c.patience) {
			continue
		}
		c.fail(fmt.Errorf("%w for %s (in %s)", ErrHung, c.patience, what))
		return c.failure()
	}
}

func (c *call) finish(ctx context.Context) error {
	if err := c.conn.await(ctx, c.done, c.method); err != nil {
		return err
	}
	return c.err
}

// answeredWithin reports whether the reply came in time.
func (c *call) answeredWithin(d time.Duration) bool {
	limit := time.NewTimer(d)
	defer limit.Stop()
	select {
	case <-c.done:
		return true
	case <-limit.C:
		return false
	}
}

// reply is a command in flight whose result has type R.
type reply[R any] struct{ *call }

func send[P, R any](s session, command cdp.Command[P, R], params P) reply[R] {
	return reply[R]{s.start(command.Method, params)}
}

func (r reply[R]) wait(ctx context.Context) (R, error) {
	var result R
	if err := r.finish(ctx); err != nil {
		return result, err
	}
	if err := jsonv2.Unmarshal(r.result, &result, chromedp.DefaultUnmarshalOptions); err != nil {
		return result, fmt.Errorf("decoding the result of %s: %w", r.method, err)
	}
	return result, nil
}

func finishAll(ctx context.Context, calls ...*call) error {
	for _, call := range calls {
		if err := call.finish(ctx); err != nil {
			return err
		}
	}
	return nil
}
