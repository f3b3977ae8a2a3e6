package cardproxy

import (
	"context"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
)

type heardMessage struct {
	data   []byte
	binary bool
}

type outgoing struct {
	answer.Message
	due time.Time
}

// converse plays the server's side of a WebSocket until ctx ends.
func (p *Proxy) converse(ctx context.Context, held *intercept.Held, plan *answer.Answer) {
	heard := make(chan heardMessage)
	held.AcceptSocket(plan.Header, func(data []byte, binary bool) {
		select {
		case heard <- heardMessage{data, binary}:
		case <-ctx.Done():
		}
	})
	var outbox []outgoing
	post := func(messages []answer.Message) {
		now := time.Now()
		for _, message := range messages {
			outbox = append(outbox, outgoing{message, dueAt(now, message.Timing)})
		}
		slices.SortStableFunc(outbox, func(a, b outgoing) int { return a.due.Compare(b.due) })
	}
	post(plan.Socket.Opened())
	for {
		var due <-chan time.Time
		if len(outbox) > 0 {
			due = time.After(time.Until(outbox[0].due))
		}
		select {
		case <-ctx.Done():
			return
		case <-due:
			held.SendMessage(outbox[0].Message)
			outbox = outbox[1:]
		case message := <-heard:
			replies, miss := plan.Socket.Heard(message.data, message.binary)
			post(replies)
			p.note(miss)
		}
	}
}
