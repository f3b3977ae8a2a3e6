package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func (a *attempt) waitFor(ctx context.Context) error {
	a.begin()
	return a.tabs.Persist(ctx, a.timeoutMS, func() error {
		reading, err := a.read(ctx, a.Step)
		if err == nil && !reading.Holds {
			return &page.ProblemError{Problem: fmt.Sprintf("wanted %s, found %s", reading.Expected, reading.Actual), Permanent: reading.Permanent}
		}
		return err
	})
}

func (a *attempt) expect(ctx context.Context) error {
	a.begin()
	// A count or an absence means little while requests are still on their way.
	if a.Request != "" || a.NoPageErrors {
		if err := a.tabs.World.Quiet(ctx, tabs.QuietMS); err != nil {
			return err
		}
	}
	reading := page.Reading{Actual: "the page did not load"}
	_, err := a.tabs.Poll(ctx, a.timeoutMS, func() (bool, error) {
		latest, err := a.read(ctx, a.Step)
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
	a.runner.Checks = append(a.runner.Checks, check)
	return nil
}

func (a *attempt) read(ctx context.Context, step card.Step) (page.Reading, error) {
	switch {
	case step.NoPageErrors:
		return a.readPageErrors(), nil
	case step.Request != "":
		return a.readRequestCount(step), nil
	}
	at, err := a.tabs.Scene(ctx, step)
	if problem, is := errors.AsType[*page.ProblemError](err); is {
		return page.Reading{Expected: expectation(step), Actual: problem.Problem, Permanent: problem.Permanent}, nil
	} else if err != nil {
		return page.Reading{}, err
	}
	a.tabs.Show(at.Tab)
	return page.Read(ctx, at.Doc, step)
}

// expectation words a step's condition for when its document is not there to ask.
func expectation(step card.Step) string {
	if text := cmp.Or(step.Text, step.Contains); text != nil {
		return *text
	}
	return cmp.Or(step.State, "its element")
}

func (a *attempt) readPageErrors() page.Reading {
	const none = "no page errors"
	for _, entry := range a.runner.Journal.Console() {
		if entry.Uncaught {
			return page.Reading{Expected: none, Actual: entry.Text, Permanent: true}
		}
	}
	return page.Reading{Holds: true, Expected: none, Actual: none}
}

func (a *attempt) readRequestCount(step card.Step) page.Reading {
	pattern, err := match.ParsePattern(step.Request)
	if err != nil || step.Count == nil {
		return page.Reading{Expected: step.Request, Actual: fmt.Sprint("not a pattern with a count: ", err), Permanent: true}
	}
	var run evidence.Run
	a.tabs.World.Traffic(&run)
	count := 0
	for _, request := range run.Requests {
		if pattern.Fits(request.Method, request.URL) {
			count++
		}
	}
	return page.Reading{Holds: count == *step.Count, Permanent: count > *step.Count, Expected: strconv.Itoa(*step.Count), Actual: strconv.Itoa(count)}
}
