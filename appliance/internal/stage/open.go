package stage

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/capture"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/replay"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	// loadLimitMS is how long a document may take to parse, and loadTailMS how
	// long its images and frames may take beyond that, before steps go on.
	loadLimitMS = 30_000
	loadTailMS  = 5_000
)

// Capture opens a URL against real servers. The stage outlives ctx.
func (e *Engine) Capture(ctx context.Context, o CaptureOptions) (*Stage, error) {
	if err := card.CheckURL(o.URL); err != nil {
		return nil, &Error{CodeBadOptions, err.Error()}
	}
	draft := &card.Card{
		Format: card.Format, Source: card.SourceCapture, URL: o.URL, MCP: o.MCP, Origin: o.AppOrigin, Environment: o.Environment,
		Seed: cmp.Or(o.Seed, rand.Text()), Journey: slices.Clone(o.Journey), Files: maps.Clone(o.Files), Initial: o.Initial,
	}
	var app *answer.Source
	if o.App != nil {
		var err error
		run := evidence.Options{App: cmp.Or(o.Run.App, "the app"), CodePaths: o.Run.CodePaths, DataPaths: o.Run.DataPaths}
		known := *draft
		known.Exchanges = o.AppExchanges
		if app, err = answer.New(answer.Config{Card: &known, Bodies: o.Blobs, Ledger: new(match.Ledger), Run: run, App: o.App, Now: time.Now}); err != nil {
			return nil, &Error{CodeBadOptions, err.Error()}
		}
	}
	slot, err := e.newSlot(ctx, true)
	if err != nil {
		return nil, err
	}
	s := e.newStage(slot, draft, o.Blobs, o.Run)
	s.capture = capture.New(capture.Options{Browser: s.browser, Blobs: o.Blobs, Dial: o.Dial, Proxy: o.Proxy, AllowPage: o.AllowPage, App: app})
	s.mcp.recording = o.Recording
	s.world, s.scripts, s.files = s.capture, injected.ForCapture(draft.Seed), o.Blobs
	draft.StartTime = s.capture.StartTime.UTC().Truncate(time.Millisecond)
	draft.Environment.UserAgent = cmp.Or(draft.Environment.UserAgent, s.slot.process.UserAgent)
	return s.start(ctx, s.openURL)
}

// Replay opens a card, sealed, at its start or in its final state. The stage outlives ctx.
func (e *Engine) Replay(ctx context.Context, o ReplayOptions) (*Stage, error) {
	if err := card.CheckURL(o.Card.URL); err != nil {
		return nil, &Error{CodeBadOptions, err.Error()}
	}
	run := o.Run
	if run.State {
		if o.Card.Final == nil || card.CheckURL(o.Card.Final.URL) != nil {
			return nil, &Error{CodeBadOptions, "the card has no saved final state; run its journey instead"}
		}
		if o.App == nil {
			run.Remaps = slices.Concat(run.Remaps, routeRemap(o.Card))
		}
	}
	recording, err := frozenCalls(&o)
	if err != nil {
		return nil, err
	}
	ledger := new(match.Ledger)
	source, err := answer.New(answer.Config{Card: o.Card, Bodies: o.Bodies, Ledger: ledger, Run: run, App: o.App, Dial: o.Dial, Now: time.Now})
	if err != nil {
		return nil, &Error{CodeBadOptions, err.Error()}
	}
	own := *o.Card
	own.Files = maps.Clone(own.Files)
	slot, err := e.acquire(ctx)
	if err != nil {
		return nil, err
	}
	s := e.newStage(slot, &own, o.Blobs, o.Run)
	s.screen.keep, s.mcp.recording = o.Watchable, recording
	s.world = replay.New(replay.Options{
		Card: o.Card, Source: source, Ledger: ledger, Browser: s.browser, WithoutJourney: run.State, DrawAll: o.Watchable || drawsAll(run),
	})
	s.scripts, s.files = injected.ForReplay(o.Card), card.Layered{Top: o.Blobs, Base: o.Bodies}
	if run.State {
		return s.start(ctx, s.openFinalState)
	}
	return s.start(ctx, s.openURL)
}

func (s *Stage) openURL(ctx context.Context) error {
	if err := s.restoreStorage(ctx, s.card.Initial); err != nil {
		return err
	}
	failure, err := s.navigate(ctx, s.active, s.card.URL)
	if err != nil {
		return err
	}
	if failure != "" && s.capture != nil {
		return &Error{CodeUnreachable, fmt.Sprintf("%s could not be opened: %s; check that its server is running and the address is right", s.card.URL, failure)}
	}
	return s.settleStep(ctx, nil)
}

// navigate opens a URL in a tab, and returns why it could not.
func (s *Stage) navigate(ctx context.Context, tab *browser.Tab, url string) (failure string, err error) {
	left := tab.Place().Visit
	departure, err := tab.Navigate(ctx, url)
	if err != nil {
		return "", err
	}
	// In real time no barrier waits for the document.
	if departure.NewDocument && s.slot.process.RealTime {
		if _, err := s.poll(ctx, loadLimitMS, func() (bool, error) { return tab.Closed() || tab.Place().Visit != left, nil }); err != nil {
			return "", err
		}
	}
	if s.capture != nil {
		if err := s.capture.PageFailure(); err != nil {
			departure.Failure = err.Error()
		}
	}
	return departure.Failure, nil
}

// awaitLoads waits, once for each document, until the tabs have loaded.
func (s *Stage) awaitLoads(ctx context.Context) error {
	for _, tab := range s.browser.OpenTabs() {
		if s.awaited[tab] == tab.Place().Visit {
			continue
		}
		for _, wait := range []struct {
			limitMS float64
			over    func(browser.Place) bool
		}{
			{loadLimitMS, func(p browser.Place) bool { return p.Parsed }},
			{loadTailMS, func(p browser.Place) bool { return !p.Loading }},
		} {
			if _, err := s.poll(ctx, wait.limitMS, func() (bool, error) { return tab.Closed() || wait.over(tab.Place()), nil }); err != nil {
				return err
			}
		}
		s.awaited[tab] = tab.Place().Visit
	}
	return nil
}

// poll lets time pass until holds does, for at most limitMS. A page that is
// between two documents holds nothing.
func (s *Stage) poll(ctx context.Context, limitMS float64, holds func() (bool, error)) (bool, error) {
	for deadline := s.world.Now().MS + limitMS; ; {
		held, err := holds()
		if err != nil && !errors.Is(err, browser.ErrGone) {
			return false, err
		}
		if held && err == nil {
			return true, nil
		}
		if s.world.Now().MS >= deadline {
			return false, nil
		}
		if err := s.world.Pass(ctx, deadline); err != nil {
			return false, err
		}
	}
}

func (s *Stage) wait(ctx context.Context, ms float64) error {
	_, err := s.poll(ctx, ms, func() (bool, error) { return false, nil })
	return err
}
