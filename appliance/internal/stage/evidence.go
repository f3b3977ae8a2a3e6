package stage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Evidence is the record of the stage so far. The caller fills in the run's
// identity, options and wall time. It works on a broken stage too.
func (s *Stage) Evidence(ctx context.Context) (evidence.Run, error) {
	var run evidence.Run
	err := s.inTurn(ctx, func(ctx context.Context) error {
		p := &s.progress
		run = evidence.Run{
			Renderer: s.engine.renderer(s.slot), PageMS: s.world.Now().MS, Steps: p.allSteps(), Console: s.console(ctx),
			Checks: append([]evidence.Check{}, p.checks...), Frames: append([]evidence.Frame{}, p.frames...),
			Misses: []evidence.Miss{}, Requests: []evidence.Request{}, Warnings: slices.Clone(p.warnings),
		}
		s.world.Traffic(&run)
		s.journal.fill(&run)
		s.addCalls(ctx, &run)
		if s.broken == nil {
			if err := s.inspect(ctx, &run); err != nil && !errors.Is(err, browser.ErrGone) {
				s.broken = explain(err)
			}
		}
		s.judge(&run)
		return nil
	})
	return run, err
}

func (p *progress) allSteps() []evidence.Step {
	steps := append([]evidence.Step{}, p.steps...)
	for i, step := range p.journey[len(p.steps):] {
		result := evidence.Step{Action: step.Action, Name: step.Name, Status: card.StepSkipped}
		if i == 0 && p.atManual() {
			result.Status, result.Error = card.StepStopped, step.String()+": it needs a person; open the card on a stage, do it there and resume"
		}
		steps = append(steps, result)
	}
	return append(steps, p.extra...)
}

func (s *Stage) console(ctx context.Context) []card.ConsoleEntry {
	entries := s.journal.consoleEntries()
	s.mapper.Resolve(ctx, entries)
	return entries
}

// inspect adds what must be read from the living page.
func (s *Stage) inspect(ctx context.Context, run *evidence.Run) (err error) {
	if run.Downloads, err = s.downloads(ctx); err != nil {
		return err
	}
	if s.options.Coverage {
		if err := s.cover(ctx, run); err != nil {
			return err
		}
	}
	seen, err := s.observeTab(ctx, s.shownTab(), page.OutlineOptions{})
	if err != nil {
		return err
	}
	run.Outline = page.Render(seen.Nodes)
	if s.options.Measure {
		run.Measurements, err = s.measure(ctx, *run)
	}
	return err
}

func (s *Stage) judge(run *evidence.Run) {
	stopped := slices.IndexFunc(run.Steps, func(step evidence.Step) bool { return step.Status == card.StepStopped })
	failed := slices.IndexFunc(run.Checks, func(check evidence.Check) bool { return check.Status == evidence.Fail })
	switch {
	case s.broken != nil:
		run.Status, run.Reason = evidence.Errored, s.broken.Error()
		if known, is := errors.AsType[*Error](s.broken); is {
			run.ErrorCode = known.Code
		}
	case stopped >= 0:
		run.Status, run.Reason = evidence.Stopped, fmt.Sprintf("step %d, %s", stopped+1, run.Steps[stopped].Error)
	case failed >= 0:
		check := run.Checks[failed]
		run.Status, run.Reason = evidence.Failed, fmt.Sprintf("check %q: expected %q, got %q", check.Name, check.Expected, check.Actual)
	case s.options.Strict && len(run.Misses) > 0:
		miss := run.Misses[0]
		run.Status, run.Reason = evidence.Failed, fmt.Sprintf("%s %s missed: %s", miss.Method, miss.URL, miss.Reason)
	default:
		run.Status = evidence.Passed
	}
}

// Measure counts facts about the page as it is now.
func (s *Stage) Measure(ctx context.Context) ([]evidence.Measurement, error) {
	var measurements []evidence.Measurement
	err := s.do(ctx, func(ctx context.Context) (err error) {
		run := evidence.Run{Console: s.console(ctx)}
		s.world.Traffic(&run)
		measurements, err = s.measure(ctx, run)
		return err
	})
	return measurements, err
}

func (s *Stage) measure(ctx context.Context, run evidence.Run) ([]evidence.Measurement, error) {
	doc, err := s.shownTab().Document(ctx, page.Script)
	if err != nil {
		return nil, err
	}
	measurements, err := page.Measure(ctx, doc)
	return append(measurements, page.MeasureRun(run)...), err
}

// downloadPatience is how long evidence waits for a file that is still being saved.
const downloadPatience = 2 * time.Second

func (s *Stage) downloads(ctx context.Context) ([]evidence.Download, error) {
	unfinished := func(d download) bool { return !d.ended }
	for begun := time.Now(); time.Since(begun) < downloadPatience && ctx.Err() == nil && slices.ContainsFunc(s.journal.startedDownloads(), unfinished); {
		time.Sleep(5 * time.Millisecond)
	}
	var downloads []evidence.Download
	for _, d := range s.journal.startedDownloads() {
		if d.complete {
			blob, err := s.keepFile(filepath.Join(s.browser.Dir, d.id))
			if err != nil {
				return nil, fmt.Errorf("keeping the download %s: %w", d.Name, err)
			}
			d.SHA256, d.Size = blob.SHA256, blob.Size
		}
		downloads = append(downloads, d.Download)
	}
	return downloads, nil
}

func (s *Stage) keepFile(name string) (card.Blob, error) {
	file, err := os.Open(name)
	if err != nil {
		return card.Blob{}, err
	}
	defer file.Close()
	return s.blobs.Put(file)
}
