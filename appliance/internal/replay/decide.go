package replay

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/injected"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/appliance/internal/schedule"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// appFetches is how many files are fetched from the app at once.
const appFetches = 8

// decide finds answers in the order they were asked for. Only the app's files, on which no other answer depends, are fetched side by side.
func (p *Player) decide(ctx context.Context, questions []schedule.Question) {
	// A tab that waits for a dev server to compile its document has not hung.
	defer p.Browser.Excuse()()
	var fetches errgroup.Group
	fetches.SetLimit(appFetches)
	for _, q := range questions {
		decide := func() error {
			p.apply(schedule.Decided{Question: q, Plan: p.plan(ctx, q)})
			return nil
		}
		if p.Source.IsCode(q.Request) {
			fetches.Go(decide)
		} else {
			_ = decide()
		}
	}
	_ = fetches.Wait()
}

func (p *Player) plan(ctx context.Context, q schedule.Question) *answer.Answer {
	plan, err := p.Source.Answer(ctx, q.Request)
	if err != nil {
		p.fail(err)
		plan = &answer.Answer{Quiet: true, Parts: []answer.Part{{Ending: card.EndFailed}}}
	}
	if q.TopLevel {
		plan = withErrorPage(plan)
	}
	if q.Request.Kind == card.KindDocument {
		plan.Header = injected.WithoutIsolation(plan.Header)
	}
	return plan
}

// withErrorPage puts a page in place of a tab's document that would not come,
// or that Chromium would replace with an error page of its own.
func withErrorPage(plan *answer.Answer) *answer.Answer {
	empty := !slices.ContainsFunc(plan.Parts, func(part answer.Part) bool { return part.Size > 0 })
	if !empty || (plan.Status > 0 && plan.Status < http.StatusBadRequest) {
		return plan
	}
	detail := "It did not load in the capture either."
	switch plan.From {
	case evidence.FromMiss:
		detail = plan.Miss.URL + ": " + plan.Miss.Reason
	case evidence.FromApp:
		detail = "The app's server dropped the connection."
	}
	head, body := intercept.ErrorPage("This page is not in the card", detail)
	replaced := *plan
	if plan.Status == 0 {
		replaced.Status = head.Status
	} else {
		head, body = intercept.ErrorPage(http.StatusText(plan.Status), "")
	}
	replaced.Header = head.Header
	replaced.Parts = []answer.Part{{Size: int64(len(body)), Ending: card.EndComplete, Open: func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(body)), nil
	}}}
	return &replaced
}
