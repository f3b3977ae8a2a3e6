package appliance

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// salvageTime bounds the gathering of evidence from a run that broke.
const salvageTime = 5 * time.Second

// CheckPattern returns an error unless text is a pattern for requests.
func CheckPattern(text string) error {
	_, err := match.ParsePattern(text)
	return err
}

// checkAnswers tries a card's remaps, and the routes, overlays and remaps of options.
func checkAnswers(c *card.Card, bodies card.Blobs, options evidence.Options) error {
	options.App = ""
	if _, err := answer.New(answer.Config{Card: c, Bodies: bodies, Run: options, Dial: refuseDial}); err != nil {
		return invalid(model.CodeBadOptions, "%v", err)
	}
	return nil
}

// checkReplay refuses options that cannot work, and an app or a route that is down.
func (a *Appliance) checkReplay(ctx context.Context, opened *cardstore.OpenedCard, req model.RunRequest) error {
	c, options := opened.Card, req.Options
	switch {
	case options.State && c.MCP != nil:
		return refuseMCP(c, "whose widget only its steps can draw; run it without --state")
	case req.MCP != nil:
		return invalid(model.CodeBadOptions, "an MCP server was named, and a frozen run has none; set live, or leave it out")
	case options.State && c.Final == nil:
		return invalid(model.CodeBadOptions, "the card holds no final state: it was imported, or its steps were edited; run it without --state")
	case req.Profile != "" || len(req.Fills) > 0 || len(req.Files) > 0:
		return invalid(model.CodeBadOptions, "a profile, fills and files apply to a real backend, and a replay has none; set live, or leave them out")
	case reflect.DeepEqual(options, evidence.Options{}):
		return nil
	}
	if err := checkAnswers(c, opened, options); err != nil {
		return err
	}
	r, err := a.reachFor(req.Tunnel, options, nil)
	if err != nil {
		return err
	}
	defer r.close()
	if err := r.probe(ctx, options); err != nil {
		return err
	}
	if options.App != "" && !isURL(options.App) {
		return checkFolder(ctx, opened, options, r.app)
	}
	return nil
}

// checkFolder asks an app's folder for the card's first page.
func checkFolder(ctx context.Context, opened *cardstore.OpenedCard, options evidence.Options, app http.RoundTripper) error {
	source, err := answer.New(answer.Config{Card: opened.Card, Bodies: opened, App: app,
		Run: evidence.Options{App: options.App, CodePaths: options.CodePaths, DataPaths: options.DataPaths}})
	if err != nil {
		return invalid(model.CodeBadOptions, "%v", err)
	}
	for _, e := range opened.Card.Exchanges {
		page := answer.Request{Method: e.Request.Method, URL: e.Request.URL, Kind: e.Kind, Header: http.Header{}}
		if e.Kind == card.KindDocument && source.IsCode(page) {
			if _, err := source.Answer(ctx, page); err != nil {
				return invalid(model.CodeAppDown, "%v", err)
			}
			break
		}
	}
	return nil
}

// replay runs a card, sealed.
func (a *Appliance) replay(ctx context.Context, j job) (evidence.Run, error) {
	options := j.Request.Options
	r, err := a.reachFor(j.Request.Tunnel, options, nil)
	if err != nil {
		return evidence.Run{}, err
	}
	defer r.close()
	opened, err := a.openCard(ctx, j.Request.Card)
	if err != nil {
		return evidence.Run{}, err
	}
	defer opened.Close()

	play := func(options evidence.Options) (evidence.Run, error) {
		work, stop := a.bounded(ctx, r, 0)
		defer stop()
		st, err := a.engine.Replay(work, stage.ReplayOptions{
			Card: opened.Card, Bodies: opened, Blobs: a.store.Blobs(ctx), Run: options, App: r.app, Dial: r.dial,
		})
		if err != nil {
			return evidence.Run{}, withCause(work, err)
		}
		defer st.Close()
		return playThrough(work, st)
	}
	run, err := play(options)
	if err == nil && stage.TraceShows(opened.Card, options) {
		// So the run is one without, and the first play only lends it its trace.
		traced := run
		options.Trace = false
		if run, err = play(options); err != nil {
			run = traced
		} else {
			borrowTrace(&run, traced)
		}
	}
	if options.App != "" {
		run.Warnings = append(run.Warnings, capturedCodeWarnings(run)...)
	}
	if err == nil && !j.SharedRoutes {
		err = unusedPattern(run, options)
	}
	return run, r.blame(err)
}

func borrowTrace(run *evidence.Run, traced evidence.Run) {
	for i := range min(len(run.Steps), len(traced.Steps)) {
		step, shown := &run.Steps[i], traced.Steps[i]
		if step.Status != shown.Status || step.EndMS != shown.EndMS {
			run.Warnings = append(run.Warnings, fmt.Sprintf("the trace ends before step %d, which went differently when it was played for its picture", i+1))
			return
		}
		step.Picture, step.Snapshot = shown.Picture, shown.Snapshot
	}
}

// playThrough plays a journey unattended, and returns its evidence also beside an error.
func playThrough(ctx context.Context, st *stage.Stage) (evidence.Run, error) {
	err := st.Play(ctx, -1, func(int, evidence.Step) {})
	if err == nil || errors.Is(err, stage.ErrManual) {
		run, err := st.Evidence(ctx)
		if err == nil && run.Status == evidence.Errored {
			err = &stage.Error{Code: run.ErrorCode, Message: run.Reason}
		}
		return run, withCause(ctx, err)
	}
	err = withCause(ctx, err)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), salvageTime)
	defer cancel()
	run, _ := st.Evidence(ctx) // The first error says more.
	return run, err
}

// unusedPattern fails a run that went through without ever meeting a route or a
// remap: it did not test what it was asked to.
func unusedPattern(run evidence.Run, options evidence.Options) error {
	if run.Status == evidence.Stopped {
		return nil
	}
	patterns := slices.Concat(
		mapped(options.Routes, func(r evidence.Route) string { return r.Pattern }),
		mapped(options.Remaps, func(r card.Remap) string { return r.Pattern }),
	)
	for _, text := range patterns {
		pattern, err := match.ParsePattern(text)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(run.Requests, func(r evidence.Request) bool { return pattern.Fits(r.Method, r.URL) }) {
			return invalid(model.CodeUnusedPattern, "the pattern %q fits no request of this run; compare it with the run's requests, or with `reprobox inspect CARD --exchanges`", text)
		}
	}
	return nil
}
