package appliance

import (
	"context"
	"errors"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
)

// startChores begins what a server does without being asked. A fleet's workers leave it to the API nodes.
func (a *Appliance) startChores() {
	if a.config.Role == RoleWorker {
		return
	}
	a.every(5*time.Minute, "queueing the runs that the store holds", a.requeue)
	a.every(time.Hour, "deleting what has expired", a.deleteExpired)
	if a.config.RunRetention > 0 {
		a.every(6*time.Hour, "collecting old runs", a.collect)
	}
}

// every does a chore now and after each period, until the appliance closes.
func (a *Appliance) every(period time.Duration, what string, chore func(context.Context) error) {
	a.background.Go(func() {
		for {
			if err := chore(a.life); err != nil && !a.draining.Load() {
				a.log.Warn().Err(err).Msg(what)
			}
			select {
			case <-a.life.Done():
				return
			case <-time.After(period):
			}
		}
	})
}

// deleteExpired relies on each listing to delete what has expired.
func (a *Appliance) deleteExpired(ctx context.Context) error {
	_, drafts := a.ownDrafts(ctx)
	_, credentials := a.Credentials(ctx)
	_, profiles := a.Profiles(ctx)
	return errors.Join(drafts, credentials, profiles)
}

func (a *Appliance) collect(ctx context.Context) error {
	_, err := a.GC(WithCaller(ctx, Caller{Name: "run_retention"}), model.GCRequest{})
	return err
}
