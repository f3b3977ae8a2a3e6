package queue

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A lane holds one caller's jobs in order, and is a consumer of the stream. A
// free worker serves the lane with the fewest jobs under way, so a burst in one
// lane does not hold up another.

// laneOf hashes, so that the number of consumers is bounded. The appliance's own jobs have no caller.
func laneOf(caller string) string {
	if caller == "" {
		return "own"
	}
	return fmt.Sprintf("%02x", sha256.Sum256([]byte(caller))[0])
}

func (q *Queue) openLane(ctx context.Context, stream jetstream.Stream, lane string) error {
	_, err := stream.Consumer(ctx, lane)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		_, err = stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: lane, FilterSubject: jobSubject + lane + ".*",
			AckPolicy: jetstream.AckExplicitPolicy, AckWait: q.config.AckWait, MaxAckPending: -1,
		})
	}
	return err
}

// take returns the job whose turn it is, or nil when none waits.
func (q *Queue) take(ctx context.Context) (jetstream.Msg, error) {
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	stream, err := q.stream(ctx)
	if err != nil || stream.CachedInfo().State.Msgs == 0 {
		return nil, err
	}
	var lanes []*jetstream.ConsumerInfo
	listing := stream.ListConsumers(ctx)
	for lane := range listing.Info() {
		// A job that was given back or whose worker died still counts as under way.
		if lane.NumPending > 0 || lane.NumAckPending > 0 {
			lanes = append(lanes, lane)
		}
	}
	slices.SortFunc(lanes, func(a, b *jetstream.ConsumerInfo) int {
		return cmp.Or(cmp.Compare(a.NumAckPending, b.NumAckPending), lastServed(a).Compare(lastServed(b)))
	})
	for _, lane := range lanes {
		consumer, err := stream.Consumer(ctx, lane.Name)
		if err != nil {
			return nil, err
		}
		batch, err := consumer.FetchNoWait(1)
		if err != nil {
			return nil, err
		}
		if message := <-batch.Messages(); message != nil {
			return message, nil
		}
	}
	return nil, listing.Err()
}

func lastServed(lane *jetstream.ConsumerInfo) time.Time {
	return *cmp.Or(lane.Delivered.Last, &time.Time{})
}
