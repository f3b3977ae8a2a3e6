package queue

import (
	"fmt"

	"github.com/nats-io/nats.go"
)

const noticeSubject = "reprobox.notices."

// Publish tells every node's subscribers of a topic, such as "run.ended". A
// notice is a hint to look in the store: it is not kept, and an outage loses it.
func (q *Queue) Publish(topic string, data []byte) error {
	if err := q.conn.Publish(noticeSubject+topic, data); err != nil {
		return &UnavailableError{Cause: err}
	}
	return nil
}

// Subscribe calls hear with each notice of a topic that is published after it
// returns, one at a time, until stop is called.
func (q *Queue) Subscribe(topic string, hear func(data []byte)) (stop func(), err error) {
	subscription, err := q.conn.Subscribe(noticeSubject+topic, func(m *nats.Msg) { hear(m.Data) })
	if err != nil {
		return nil, fmt.Errorf("subscribe to %q: %w", topic, err)
	}
	if q.conn.IsConnected() {
		_ = q.conn.Flush() // if the connection drops, the subscription is renewed with it
	}
	return func() { _ = subscription.Unsubscribe() }, nil
}
