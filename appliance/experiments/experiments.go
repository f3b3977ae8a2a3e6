// Package experiments replays changed copies of a card: to harden its page, or to shrink it.
package experiments

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/appliance/cards"
	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/internal/life"
	"github.com/reprobox/reprobox/appliance/internal/plan"
	"github.com/reprobox/reprobox/appliance/internal/records"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/reach"
	"github.com/reprobox/reprobox/appliance/runs"
	"github.com/reprobox/reprobox/cardstore"
)

// Lab holds the experiments of this process.
type Lab struct {
	workers int
	life    *life.Life
	engine  *stage.Engine
	store   *cardstore.Store
	cards   *cards.Library
	runs    *runs.Archive
	network *reach.Network
	planner *plan.Planner
	log     zerolog.Logger

	running ids.Table[*experiment]
	// slots bounds the replays of all experiments together. They bypass the queue,
	// so that nobody's run waits behind hundreds of them.
	slots chan struct{}
}

func New(
	workers int, life *life.Life, engine *stage.Engine, store *cardstore.Store, cards *cards.Library,
	runs *runs.Archive, network *reach.Network, planner *plan.Planner, log zerolog.Logger,
) *Lab {
	return &Lab{
		workers: workers, life: life, engine: engine, store: store, cards: cards, runs: runs, network: network,
		planner: planner, log: log, slots: make(chan struct{}, workers),
	}
}

const (
	// experimentBeat is how often an experiment stores its progress and looks for a cancellation.
	experimentBeat = 2 * time.Second
	// experimentSilence is how long after its last beat an experiment counts as interrupted.
	experimentSilence = time.Minute
	experimentLife    = 30 * 24 * time.Hour
	maxExperiments    = 16
)

// experiment is one that is under way here.
type experiment struct {
	cancel context.CancelCauseFunc
	ended  chan struct{}

	mu     sync.Mutex
	record experimentRecord
}

type experimentRecord struct {
	model.Experiment
	Beat time.Time `json:"beat"`
}

func (e *experiment) update(change func(*model.Experiment)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(&e.record.Experiment)
}

func (e *experiment) say(format string, args ...any) {
	e.update(func(x *model.Experiment) { x.Reason = fmt.Sprintf(format, args...) })
}

func (e *experiment) note(format string, args ...any) {
	e.update(func(x *model.Experiment) { x.Notes = append(x.Notes, fmt.Sprintf(format, args...)) })
}

// snapshot shares its lists, which are only appended to or replaced.
func (e *experiment) snapshot() experimentRecord {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.record.Beat = time.Now().UTC(); !e.record.Ended() {
		e.record.WallMS = time.Since(e.record.CreatedAt).Milliseconds()
	}
	return e.record
}

func (l *Lab) records() cardstore.Collection[experimentRecord] {
	return cardstore.Records[experimentRecord](l.store, "experiments")
}

// cancels carries a cancellation to the process that has the experiment.
func (l *Lab) cancels() cardstore.Collection[bool] {
	return cardstore.Records[bool](l.store, "experiment-cancels")
}

// start does work in the background, and closes the rig after it.
func (l *Lab) start(ctx context.Context, kind model.ExperimentKind, b *rig, work func(context.Context, *experiment) error) (model.Created, error) {
	e := &experiment{ended: make(chan struct{})}
	e.record.Experiment = model.Experiment{ID: b.experiment, Kind: kind, Card: b.opened.Summary.ID, Name: b.opened.Summary.Name,
		Status: model.ExperimentRunning, Reason: "replaying the card as it is", Options: b.options, CreatedAt: time.Now().UTC()}
	if kind == model.Harden {
		e.record.Variants, e.record.Findings = []model.Variant{}, []model.HardenFinding{}
	}
	var err error
	if len(l.running.All()) >= maxExperiments {
		err = fault.New(fault.Busy, model.CodeQueueFull, "%d experiments are under way; wait for one, or cancel it", maxExperiments)
	} else {
		err = l.records().Put(ctx, b.experiment, e.snapshot())
	}
	if err != nil {
		b.close()
		return model.Created{}, err
	}
	ctx, e.cancel = context.WithCancelCause(l.life.Context())
	l.running.Add(b.experiment, e)
	l.life.Go(func() {
		defer b.close()
		var beats sync.WaitGroup
		beats.Go(func() { l.beat(ctx, e) })
		err := fault.WithCause(ctx, l.life.Guarded(func() error { return work(ctx, e) }))
		e.cancel(nil)
		beats.Wait()
		l.end(context.WithoutCancel(ctx), e, err)
	})
	return model.Created{ID: b.experiment}, nil
}

func (l *Lab) beat(ctx context.Context, e *experiment) {
	beats := time.NewTicker(experimentBeat)
	defer beats.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-beats.C:
		}
		record := e.snapshot()
		if cancelled, _ := l.cancels().Get(ctx, record.ID); cancelled {
			e.cancel(errExperimentCancelled)
		} else if l.life.Draining() {
			e.cancel(errExperimentInterrupted)
		}
		// A write that is cut short could land after the result. The next beat makes up for one that fails.
		_ = l.records().Put(context.WithoutCancel(ctx), record.ID, record)
	}
}

var (
	errExperimentCancelled   = fault.New(fault.Conflict, model.CodeCancelled, "the experiment was cancelled")
	errExperimentInterrupted = fault.New(fault.Broken, model.CodeInterrupted, "the appliance stopped during the experiment; start it again")
)

func (l *Lab) end(ctx context.Context, e *experiment, err error) {
	if errors.Is(err, context.Canceled) {
		err = errExperimentInterrupted
	}
	record := e.snapshot()
	if record.Status = model.ExperimentDone; err != nil {
		breakOff(&record.Experiment, err)
	}
	if err := errors.Join(l.records().Put(ctx, record.ID, record), l.cancels().Delete(ctx, record.ID)); err != nil {
		l.log.Warn().Err(err).Str("experiment", record.ID).Msg("storing the result")
	}
	e.update(func(x *model.Experiment) { *x = record.Experiment })
	close(e.ended)
	l.running.Remove(record.ID)
	l.log.Info().Str("experiment", record.ID).Str("kind", string(record.Kind)).Str("card", record.Card).
		Str("code", record.ErrorCode).Int("tried", record.Done).Int64("ms", record.WallMS).Msg("experiment ended")
}

func breakOff(x *model.Experiment, err error) {
	e := fault.Explain(err)
	x.Status, x.ErrorCode, x.Reason, x.BadInput = model.ExperimentErrored, e.Code, e.Message, e.Class == fault.Invalid
}

// Get returns an experiment once it has ended, or as it stands after wait.
func (l *Lab) Get(ctx context.Context, id string, wait time.Duration) (model.Experiment, error) {
	for deadline := time.Now().Add(wait); ; {
		e, isHere := l.running.Get(id)
		var ended <-chan struct{}
		var current model.Experiment
		if isHere {
			ended, current = e.ended, e.snapshot().Experiment
		} else if record, err := l.records().Get(ctx, id); err == nil {
			current = record.current()
		} else {
			return current, fault.OrNotFound(err, model.CodeExperimentNotFound, "no experiment has the id %.80q; list the experiments", id)
		}
		if current.Ended() || !time.Now().Before(deadline) || !isHere && l.life.Draining() {
			return current, nil
		}
		select {
		case <-ctx.Done():
			return current, ctx.Err()
		case <-time.After(min(experimentBeat, time.Until(deadline))):
		case <-ended:
		}
	}
}

func (r experimentRecord) current() model.Experiment {
	if !r.Ended() && time.Since(r.Beat) > experimentSilence {
		breakOff(&r.Experiment, errExperimentInterrupted)
	}
	return r.Experiment
}

// List lists those of a card, or all when cardID is empty. It deletes the ones that have expired.
func (l *Lab) List(ctx context.Context, cardID string) (model.ExperimentList, error) {
	list := model.ExperimentList{Experiments: []model.Experiment{}}
	if cardID != "" {
		summary, err := l.cards.Find(ctx, cardID)
		if err != nil {
			return list, err
		}
		cardID = summary.ID
	}
	records, err := l.records().List(ctx, "")
	for _, record := range records {
		if x := record.Value.current(); time.Since(x.CreatedAt) > experimentLife {
			err = errors.Join(err, l.records().Delete(ctx, x.ID))
		} else if cardID == "" || x.Card == cardID {
			x.Variants = nil
			list.Experiments = append(list.Experiments, x)
		}
	}
	slices.SortFunc(list.Experiments, func(x, y model.Experiment) int { return y.CreatedAt.Compare(x.CreatedAt) })
	return list, err
}

// Cancel ends an experiment with an error, and keeps what it has found so far.
func (l *Lab) Cancel(ctx context.Context, id string) error {
	if e, isHere := l.running.Get(id); isHere {
		e.cancel(errExperimentCancelled)
		return nil
	}
	x, err := l.Get(ctx, id, 0)
	if err != nil || x.Ended() {
		return err
	}
	return l.cancels().Put(ctx, id, true)
}

// Needed is the runs that a result rests on, and all runs of one that is under way.
func (l *Lab) Needed(ctx context.Context, n *cardstore.Needed) error {
	records, err := l.records().List(ctx, "")
	for _, record := range records {
		x := record.Value.current()
		if time.Since(x.CreatedAt) > experimentLife {
			continue
		}
		n.Runs = append(n.Runs, x.Plain)
		for _, finding := range x.Findings {
			n.Runs = append(n.Runs, finding.Run)
		}
		if x.Shrunk != nil {
			n.Runs = append(n.Runs, x.Shrunk.Run)
		}
		if !x.Ended() {
			// Its record is a beat behind its runs.
			all, err := l.store.RunIDsOfCard(ctx, x.Card)
			if err != nil {
				return err
			}
			n.Runs = append(n.Runs, all...)
		}
	}
	return err
}

// ForgetCard removes the experiments on a card.
func (l *Lab) ForgetCard(ctx context.Context, id string) error {
	_, err := records.DeleteWhere(ctx, l.records(), func(x experimentRecord) bool { return x.Card == id })
	return err
}
