package stage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/replay"
	"github.com/reprobox/reprobox/appliance/internal/stage/journal"
	"github.com/reprobox/reprobox/appliance/internal/stage/widget"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Evidence is the record of the stage so far. The caller fills in the run's
// identity, options and wall time. It works on a broken stage too.
func (s *Stage) Evidence(ctx context.Context) (evidence.Run, error) {
	var run evidence.Run
	err := s.turns.take(ctx, func(ctx context.Context) error {
		run = s.inspector().run(ctx)
		return nil
	})
	return run, err
}

// Measure counts facts about the page as it is now.
func (s *Stage) Measure(ctx context.Context) ([]evidence.Measurement, error) {
	return inTurn(ctx, s, func(ctx context.Context) ([]evidence.Measurement, error) {
		run := evidence.Run{Console: s.inspector().console(ctx)}
		s.world.Traffic(&run)
		return measure(ctx, s.tabs.Shown(), run)
	})
}

func (s *Stage) inspector() inspector { return inspector{s} }

// inspector gathers a stage's evidence, for whoever has the turn.
type inspector struct{ *Stage }

func (s inspector) run(ctx context.Context) evidence.Run {
	var seen evidence.Run
	s.unlessBroken(func() error { return s.lookAtPage(ctx, &seen) })
	var asCaptured *evidence.Run
	if s.closing.withEvidence && s.closing.due(s.runner) {
		s.unlessBroken(func() (err error) { asCaptured, err = s.closeRun(ctx); return err })
	}
	p := &s.runner.Progress
	run := evidence.Run{
		Renderer: s.lease.Renderer(), PageMS: s.world.Now().MS, Steps: p.AllSteps(), Console: s.console(ctx),
		Checks: append([]evidence.Check{}, p.Checks...), Frames: append([]evidence.Frame{}, p.Frames...),
		Misses: []evidence.Miss{}, Requests: []evidence.Request{}, Warnings: slices.Clone(p.Warnings),
		Outline: seen.Outline, Measurements: seen.Measurements,
	}
	s.world.Traffic(&run)
	if asCaptured != nil {
		run.Misses, run.Console = asCaptured.Misses, asCaptured.Console
	}
	s.addServer(ctx, &run)
	s.journal.Fill(&run)
	if s.host != nil {
		s.addCalls(ctx, &run)
	}
	s.unlessBroken(func() error { return s.inspect(ctx, &run) })
	judge(&run, s.turns.broken, s.options.Strict)
	blameServer(&run)
	return run
}

// unlessBroken runs work that needs the living page, and breaks the stage if that fails.
func (s inspector) unlessBroken(work func() error) {
	if s.turns.broken != nil {
		return
	}
	if err := work(); err != nil && !errors.Is(err, browser.ErrGone) && !errors.Is(err, replay.ErrNoTab) {
		s.turns.broken = explain(err)
	}
}

func (s inspector) console(ctx context.Context) []card.ConsoleEntry {
	entries := s.journal.Console()
	s.mapper.Resolve(ctx, entries)
	return entries
}

// addCalls gives a run of an MCP app its calls, and checks them against the card's.
func (s inspector) addCalls(ctx context.Context, run *evidence.Run) {
	if s.turns.broken == nil {
		_, _ = s.host.Look(ctx) // Without it, the calls are those up to the last step.
	}
	s.host.AddCalls(run, s.runner.Journey, s.journal.Blocked())
	if s.recording != nil {
		widget.CheckCalls(run, len(s.runner.Steps), s.recording, s.check)
	}
}

// inspect adds what must be read from the browser.
func (s inspector) inspect(ctx context.Context, run *evidence.Run) (err error) {
	if run.Downloads, err = s.downloads(ctx); err != nil {
		return err
	}
	if s.options.Coverage {
		if err := s.coverage.add(ctx, s.tabs.Browser.Tabs()[0], s.card.Origin, run); err != nil {
			return err
		}
	}
	return nil
}

// lookAtPage gives a run the outline and the measurements of the page as it is now.
func (s inspector) lookAtPage(ctx context.Context, run *evidence.Run) error {
	seen, err := s.observer.Tab(ctx, s.tabs.Shown(), page.OutlineOptions{})
	if err != nil {
		return err
	}
	run.Outline = page.Render(seen.Nodes)
	if s.options.Measure {
		run.Console = s.console(ctx)
		s.world.Traffic(run)
		run.Measurements, err = measure(ctx, s.tabs.Shown(), *run)
	}
	return err
}

func judge(run *evidence.Run, broken error, strict bool) {
	stopped := slices.IndexFunc(run.Steps, func(step evidence.Step) bool { return step.Status == card.StepStopped })
	failed := slices.IndexFunc(run.Checks, func(check evidence.Check) bool { return check.Status == evidence.Fail })
	switch {
	case broken != nil:
		run.Status, run.Reason = evidence.Errored, broken.Error()
		if known, is := errors.AsType[*Error](broken); is {
			run.ErrorCode = known.Code
		}
	case stopped >= 0:
		run.Status, run.Reason = evidence.Stopped, fmt.Sprintf("step %d, %s", stopped+1, run.Steps[stopped].Error)
	case failed >= 0:
		check := run.Checks[failed]
		run.Status, run.Reason = evidence.Failed, fmt.Sprintf("check %q: expected %q, got %q", check.Name, check.Expected, check.Actual)
	case len(run.KeptCode) > 0:
		run.Status, run.Reason = evidence.Failed, run.KeptCode[0].String()
	case strict && len(run.Misses) > 0:
		miss := run.Misses[0]
		run.Status, run.Reason = evidence.Failed, fmt.Sprintf("%s %s missed: %s", miss.Method, miss.URL, miss.Reason)
	default:
		run.Status = evidence.Passed
	}
}

func measure(ctx context.Context, tab *browser.Tab, run evidence.Run) ([]evidence.Measurement, error) {
	doc, err := tab.Document(ctx, page.Script)
	if err != nil {
		return nil, err
	}
	measurements, err := page.Measure(ctx, doc)
	return append(measurements, page.MeasureRun(run)...), err
}

// downloadPatience is how long evidence waits for a file that is still being saved.
const downloadPatience = 2 * time.Second

func (s inspector) downloads(ctx context.Context) ([]evidence.Download, error) {
	unfinished := func(d journal.Download) bool { return !d.Ended }
	for begun := time.Now(); time.Since(begun) < downloadPatience && ctx.Err() == nil && slices.ContainsFunc(s.journal.Downloads(), unfinished); {
		time.Sleep(5 * time.Millisecond)
	}
	var downloads []evidence.Download
	for _, d := range s.journal.Downloads() {
		if d.Complete {
			blob, err := s.keepDownload(d.ID)
			if err != nil {
				return nil, fmt.Errorf("keeping the download %s: %w", d.Name, err)
			}
			d.SHA256, d.Size = blob.SHA256, blob.Size
		}
		downloads = append(downloads, d.Download)
	}
	return downloads, nil
}

func (s inspector) keepDownload(id string) (card.Blob, error) {
	file, err := s.tabs.Browser.Download(id)
	if err != nil {
		return card.Blob{}, err
	}
	return s.blobs.Put(file)
}
