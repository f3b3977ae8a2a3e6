package mcp

import (
	"context"
	"fmt"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// heartbeat is how often a long call repeats itself, so that its client does not time out.
const heartbeat = 2 * time.Second

// progress reports on one call. It is nil, and does nothing, unless the client asked for reports.
type progress struct {
	notify func(count float64, message string)

	mu      sync.Mutex
	count   float64
	message string
	timer   *time.Timer
	stopped bool
}

func startProgress(ctx context.Context, req *sdk.CallToolRequest) *progress {
	token := req.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	p := &progress{message: req.Params.Name, notify: func(count float64, message string) {
		// A client that is gone cancels the call.
		_ = req.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: message})
	}}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(heartbeat, func() { p.send("") })
	return p
}

// say tells what the call is doing now. The text is ours, never a page's.
func (p *progress) say(format string, args ...any) {
	if p != nil {
		p.send(fmt.Sprintf(format, args...))
	}
}

func (p *progress) send(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return
	}
	if p.count++; message != "" {
		p.message = message
	}
	p.notify(p.count, p.message)
	p.timer.Reset(heartbeat)
}

// stop returns once no report can follow the result.
func (p *progress) stop() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	p.timer.Stop()
}
