package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/journal"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// reader tells how a step's condition stands.
type reader struct {
	tabs    *tabs.Set
	journal *journal.Journal
}

// read takes whatever is laid out for visible. [page.Reading.AsSeen] is stricter.
func (r reader) read(ctx context.Context, step card.Step) (page.Reading, error) {
	switch {
	case step.NoPageErrors:
		return r.pageErrors(math.Inf(1)), nil
	case step.Request != "":
		return requestCount(step, r.traffic().Requests), nil
	}
	at, err := r.tabs.Scene(ctx, step)
	if problem, is := errors.AsType[*page.ProblemError](err); is {
		return page.Reading{Expected: expectation(step), Actual: problem.Problem, Permanent: problem.Permanent, Gone: true}, nil
	} else if err != nil {
		return page.Reading{}, err
	}
	if step.URL != "" {
		return address(step, at.Tab.Place().URL), nil
	}
	reading, err := page.Read(ctx, at.Doc, step)
	if err == nil && reading.Unseen == "" && reading.Holds != (step.State == "absent") && isAboutSight(step) {
		reading.Unseen, err = at.WhyUnseen(ctx)
	}
	return reading, err
}

// isAboutSight reports whether a step's condition depends on what a person can see.
func isAboutSight(step card.Step) bool {
	if text := cmp.Or(step.Text, step.Contains); text != nil {
		return *text != ""
	}
	return step.State == "visible" || step.State == "absent" || step.State == "" && step.Action == card.WaitFor
}

// expectation words a step's condition for when its document is not there to ask.
func expectation(step card.Step) string {
	if text := cmp.Or(step.Text, step.Contains); text != nil {
		return *text
	}
	return cmp.Or(step.URL, step.State, "its element")
}

func address(step card.Step, url string) page.Reading {
	reading := page.Reading{Holds: step.FitsURL(url), Expected: step.URL, Actual: url}
	if strings.HasPrefix(step.URL, "/") {
		reading.Actual = strings.TrimPrefix(url, tabs.Origin(url))
	}
	return reading
}

func (r reader) traffic() (run evidence.Run) {
	r.tabs.World.Traffic(&run)
	return run
}

func (r reader) pageErrors(untilMS float64) page.Reading {
	const none = "no page errors"
	for _, entry := range r.journal.Console() {
		if entry.Uncaught && entry.AtMS <= untilMS {
			return page.Reading{Expected: none, Actual: entry.Text, Permanent: true}
		}
	}
	return page.Reading{Holds: true, Expected: none, Actual: none}
}

func requestCount(step card.Step, requests []evidence.Request) page.Reading {
	pattern, err := match.ParsePattern(step.Request)
	if err != nil || step.Count == nil {
		return page.Reading{Expected: step.Request, Actual: fmt.Sprint("not a pattern with a count: ", err), Permanent: true}
	}
	count := 0
	for _, request := range requests {
		if pattern.Fits(request.Method, request.URL) || request.RecordedURL != "" && pattern.Fits(request.Method, request.RecordedURL) {
			count++
		}
	}
	return page.Reading{Holds: count == *step.Count, Permanent: count > *step.Count, Expected: strconv.Itoa(*step.Count), Actual: strconv.Itoa(count)}
}
