package stage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"strconv"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func (s *Stage) waitFor(ctx context.Context, a *attempt) error {
	s.begin(a)
	return s.persist(ctx, a, func() error {
		reading, err := s.read(ctx, a.Step)
		if err == nil && !reading.Holds {
			return &page.ProblemError{Problem: fmt.Sprintf("wanted %s, found %s", reading.Expected, reading.Actual), Permanent: reading.Permanent}
		}
		return err
	})
}

func (s *Stage) expect(ctx context.Context, a *attempt) error {
	s.begin(a)
	// A count or an absence means little while requests are still on their way.
	if a.Request != "" || a.NoPageErrors {
		if err := s.world.Quiet(ctx, actQuietMS); err != nil {
			return err
		}
	}
	reading := page.Reading{Actual: "the page did not load"}
	_, err := s.poll(ctx, a.timeoutMS, func() (bool, error) {
		latest, err := s.read(ctx, a.Step)
		if err == nil {
			reading = latest
		}
		return reading.Holds || reading.Permanent, err
	})
	if err != nil {
		return err
	}
	check := evidence.Check{
		Name: cmp.Or(a.Name, fmt.Sprint("step ", a.n)), Status: evidence.Pass, Expected: reading.Expected, Actual: reading.Actual, Step: a.n,
	}
	if !reading.Holds {
		check.Status, a.result.Status = evidence.Fail, card.StepFailed
	}
	s.progress.checks = append(s.progress.checks, check)
	return nil
}

func (s *Stage) read(ctx context.Context, step card.Step) (page.Reading, error) {
	switch {
	case step.NoPageErrors:
		return s.readPageErrors(), nil
	case step.Request != "":
		return s.readRequestCount(step), nil
	}
	at, err := s.scene(ctx, step)
	if problem, is := errors.AsType[*page.ProblemError](err); is {
		return page.Reading{Expected: expectation(step), Actual: problem.Problem, Permanent: problem.Permanent}, nil
	} else if err != nil {
		return page.Reading{}, err
	}
	s.active = at.tab
	return page.Read(ctx, at.doc, step)
}

// expectation words a step's condition for when its document is not there to ask.
func expectation(step card.Step) string {
	if text := cmp.Or(step.Text, step.Contains); text != nil {
		return *text
	}
	return cmp.Or(step.State, "its element")
}

func (s *Stage) readPageErrors() page.Reading {
	const none = "no page errors"
	for _, entry := range s.journal.consoleEntries() {
		if entry.Uncaught {
			return page.Reading{Expected: none, Actual: entry.Text, Permanent: true}
		}
	}
	return page.Reading{Holds: true, Expected: none, Actual: none}
}

func (s *Stage) readRequestCount(step card.Step) page.Reading {
	pattern, err := match.ParsePattern(step.Request)
	if err != nil || step.Count == nil {
		return page.Reading{Expected: step.Request, Actual: fmt.Sprint("not a pattern with a count: ", err), Permanent: true}
	}
	var run evidence.Run
	s.world.Traffic(&run)
	count := 0
	for _, request := range run.Requests {
		if pattern.Fits(request.Method, request.URL) {
			count++
		}
	}
	return page.Reading{Holds: count == *step.Count, Permanent: count > *step.Count, Expected: strconv.Itoa(*step.Count), Actual: strconv.Itoa(count)}
}

func (s *Stage) captureFrame(ctx context.Context, a *attempt) error {
	var tab *browser.Tab
	if err := s.persist(ctx, a, func() (err error) { tab, err = s.tab(a.Tab); return err }); err != nil {
		return err
	}
	if err := s.world.BeforePicture(ctx); err != nil {
		return err
	}
	s.begin(a)
	s.active = tab
	return s.takeFrame(ctx, a.n, a.Step, tab)
}

func (s *Stage) takeFrame(ctx context.Context, n int, step card.Step, tab *browser.Tab) error {
	picture, err := s.picture(ctx, tab, PictureOptions{FullPage: step.FullPage})
	if err != nil {
		return err
	}
	size, err := png.DecodeConfig(bytes.NewReader(picture))
	if err != nil {
		return fmt.Errorf("reading the browser's picture: %w", err)
	}
	hash, err := s.keep(picture)
	if err != nil {
		return err
	}
	s.progress.frames = append(s.progress.frames, evidence.Frame{
		Name: cmp.Or(step.Name, fmt.Sprint("step-", n)), SHA256: hash, Step: n, Width: size.Width, Height: size.Height,
		Renderer: s.engine.renderer(s.slot).Fingerprint,
	})
	return nil
}

// PictureOptions choose what a picture shows and its format.
type PictureOptions struct {
	JPEG bool
	// Quality is a JPEG's, from 1 to 100.
	Quality int
	// FullPage shows the whole page, always as a PNG.
	FullPage bool
}

// Picture draws the tab that the last step used. In a replay that takes one tick.
func (s *Stage) Picture(ctx context.Context, options PictureOptions) ([]byte, error) {
	var picture []byte
	err := s.do(ctx, func(ctx context.Context) (err error) {
		picture, err = s.picture(ctx, s.shownTab(), options)
		return err
	})
	return picture, err
}

// paintLimitMS is how long a document may keep its first paint back.
const paintLimitMS = 5000

func (s *Stage) picture(ctx context.Context, tab *browser.Tab, options PictureOptions) ([]byte, error) {
	if options.FullPage {
		return s.world.FullPage(ctx, tab)
	}
	var encoding browser.Encoding
	if options.JPEG {
		encoding.Quality = cmp.Or(options.Quality, 80)
	}
	var picture []byte
	drawn, err := s.poll(ctx, paintLimitMS, func() (_ bool, err error) {
		picture, err = s.world.Tick(ctx, tab, &encoding)
		return len(picture) > 0, err
	})
	if err == nil && !drawn {
		return nil, stop("the tab has drawn nothing")
	}
	return picture, err
}
