package housekeeping

import (
	"context"
	"errors"
	"time"

	"github.com/reprobox/reprobox/appliance/audit"
	"github.com/reprobox/reprobox/appliance/model"
)

// StartChores begins what a server does without being asked.
func (k *Keeper) StartChores() {
	k.every(5*time.Minute, "queueing the runs that the store holds", k.features.Runner.Requeue)
	k.every(time.Hour, "deleting what has expired", k.deleteExpired)
	if k.config.RunRetention > 0 {
		k.every(6*time.Hour, "collecting old runs", k.collect)
	}
}

// every does a chore now and after each period, until the appliance closes.
func (k *Keeper) every(period time.Duration, what string, chore func(context.Context) error) {
	k.life.Go(func() {
		for {
			if err := chore(k.life.Context()); err != nil && !k.life.Draining() {
				k.log.Warn().Err(err).Msg(what)
			}
			select {
			case <-k.life.Context().Done():
				return
			case <-time.After(period):
			}
		}
	})
}

// deleteExpired relies on each listing to delete what has expired.
func (k *Keeper) deleteExpired(ctx context.Context) error {
	_, drafts := k.features.Drafts.Own(ctx)
	_, credentials := k.features.Credentials.List(ctx)
	_, profiles := k.features.Credentials.Profiles(ctx)
	return errors.Join(drafts, credentials, profiles)
}

func (k *Keeper) collect(ctx context.Context) error {
	_, err := k.GC(audit.WithCaller(ctx, audit.Caller{Name: "run_retention"}), model.GCRequest{})
	return err
}
