package appliance

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
)

const (
	// experimentBeat is how often an experiment stores its progress and looks for a cancellation.
	experimentBeat = 2 * time.Second
	// experimentSilence is how long after its last beat an experiment counts as interrupted.
	experimentSilence = time.Minute
	experimentLife    = 30 * 24 * time.Hour
	maxExperiments    = 16
)

// lab holds the experiments of this process. Its zero value is ready.
type lab struct {
	running registry[*experiment]
	// slots bounds the replays of all experiments together. They bypass the queue,
	// so that nobody's run waits behind hundreds of them.
	slots     chan struct{}
	makeSlots sync.Once
}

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

func (a *Appliance) experiments() cardstore.Collection[experimentRecord] {
	return cardstore.Records[experimentRecord](a.store, "experiments")
}

// experimentCancels carries a cancellation to the process that has the experiment.
func (a *Appliance) experimentCancels() cardstore.Collection[bool] {
	return cardstore.Records[bool](a.store, "experiment-cancels")
}

// startExperiment does work in the background, and closes the bench after it.
func (a *Appliance) startExperiment(ctx context.Context, kind model.ExperimentKind, b *bench, work func(context.Context, *experiment) error) (model.Created, error) {
	e := &experiment{ended: make(chan struct{})}
	e.record.Experiment = model.Experiment{ID: b.experiment, Kind: kind, Card: b.opened.Summary.ID, Name: b.opened.Summary.Name,
		Status: model.ExperimentRunning, Reason: "replaying the card as it is", Options: b.options, CreatedAt: time.Now().UTC()}
	if kind == model.Harden {
		e.record.Variants, e.record.Findings = []model.Variant{}, []model.HardenFinding{}
	}
	var err error
	if len(a.lab.running.all()) >= maxExperiments {
		err = failure(Busy, model.CodeQueueFull, "%d experiments are under way; wait for one, or cancel it", maxExperiments)
	} else {
		err = a.experiments().Put(ctx, b.experiment, e.snapshot())
	}
	if err != nil {
		b.close()
		return model.Created{}, err
	}
	ctx, e.cancel = context.WithCancelCause(a.life)
	a.lab.running.add(b.experiment, e)
	a.background.Go(func() {
		defer b.close()
		var beats sync.WaitGroup
		beats.Go(func() { a.beat(ctx, e) })
		err := withCause(ctx, a.guarded(func() error { return work(ctx, e) }))
		e.cancel(nil)
		beats.Wait()
		a.endExperiment(context.WithoutCancel(ctx), e, err)
	})
	return model.Created{ID: b.experiment}, nil
}

// guarded turns a panic into an error, for work that runs outside a request.
func (a *Appliance) guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			a.log.Error().Bytes("stack", debug.Stack()).Msg("panic")
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return work()
}

func (a *Appliance) beat(ctx context.Context, e *experiment) {
	beats := time.NewTicker(experimentBeat)
	defer beats.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-beats.C:
		}
		record := e.snapshot()
		if cancelled, _ := a.experimentCancels().Get(ctx, record.ID); cancelled {
			e.cancel(errExperimentCancelled)
		} else if a.draining.Load() {
			e.cancel(errExperimentInterrupted)
		}
		// A write that is cut short could land after the result. The next beat makes up for one that fails.
		_ = a.experiments().Put(context.WithoutCancel(ctx), record.ID, record)
	}
}

var (
	errExperimentCancelled   = &Error{Conflict, model.CodeCancelled, "the experiment was cancelled"}
	errExperimentInterrupted = &Error{Broken, model.CodeInterrupted, "the appliance stopped during the experiment; start it again"}
)

func (a *Appliance) endExperiment(ctx context.Context, e *experiment, err error) {
	if errors.Is(err, context.Canceled) {
		err = errExperimentInterrupted
	}
	record := e.snapshot()
	if record.Status = model.ExperimentDone; err != nil {
		breakOff(&record.Experiment, err)
	}
	if err := errors.Join(a.experiments().Put(ctx, record.ID, record), a.experimentCancels().Delete(ctx, record.ID)); err != nil {
		a.log.Warn().Err(err).Str("experiment", record.ID).Msg("storing the result")
	}
	e.update(func(x *model.Experiment) { *x = record.Experiment })
	close(e.ended)
	a.lab.running.remove(record.ID)
	a.log.Info().Str("experiment", record.ID).Str("kind", string(record.Kind)).Str("card", record.Card).
		Str("code", record.ErrorCode).Int("tried", record.Done).Int64("ms", record.WallMS).Msg("experiment ended")
}

func breakOff(x *model.Experiment, err error) {
	e := Explain(err)
	x.Status, x.ErrorCode, x.Reason, x.BadInput = model.ExperimentErrored, e.Code, e.Message, e.Class == Invalid
}

// Experiment returns an experiment once it has ended, or as it stands after wait.
func (a *Appliance) Experiment(ctx context.Context, id string, wait time.Duration) (model.Experiment, error) {
	for deadline := time.Now().Add(wait); ; {
		e, isHere := a.lab.running.get(id)
		var ended <-chan struct{}
		var current model.Experiment
		if isHere {
			ended, current = e.ended, e.snapshot().Experiment
		} else if record, err := a.experiments().Get(ctx, id); err == nil {
			current = record.current()
		} else {
			return current, orNotFound(err, model.CodeExperimentNotFound, "no experiment has the id %.80q; list the experiments", id)
		}
		if current.Ended() || !time.Now().Before(deadline) || !isHere && a.draining.Load() {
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

// Experiments lists those of a card, or all when cardID is empty. It deletes the ones that have expired.
func (a *Appliance) Experiments(ctx context.Context, cardID string) (model.ExperimentList, error) {
	list := model.ExperimentList{Experiments: []model.Experiment{}}
	if cardID != "" {
		summary, err := a.findCard(ctx, cardID)
		if err != nil {
			return list, err
		}
		cardID = summary.ID
	}
	records, err := a.experiments().List(ctx, "")
	for _, record := range records {
		if x := record.Value.current(); time.Since(x.CreatedAt) > experimentLife {
			err = errors.Join(err, a.experiments().Delete(ctx, x.ID))
		} else if cardID == "" || x.Card == cardID {
			x.Variants = nil
			list.Experiments = append(list.Experiments, x)
		}
	}
	slices.SortFunc(list.Experiments, func(a, b model.Experiment) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return list, err
}

// CancelExperiment ends an experiment with an error, and keeps what it has found so far.
func (a *Appliance) CancelExperiment(ctx context.Context, id string) error {
	if e, isHere := a.lab.running.get(id); isHere {
		e.cancel(errExperimentCancelled)
		return nil
	}
	x, err := a.Experiment(ctx, id, 0)
	if err != nil || x.Ended() {
		return err
	}
	return a.experimentCancels().Put(ctx, id, true)
}
