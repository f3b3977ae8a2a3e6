package seal

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync/atomic"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/serverlink"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Replay starts the server, sealed: source answers all its calls.
func (s *Server) Replay(ctx context.Context, c *card.Card, source *answer.Source) error {
	if s == nil {
		return nil
	}
	return s.start(ctx, &replayer{card: c, source: source}, serverlink.Start{Sealed: true, Seed: c.Seed, Time: c.StartTime})
}

type replayer struct {
	card   *card.Card
	source *answer.Source
	// err is the first failure of a route, an overlay or the card.
	err atomic.Pointer[error]
}

func (r *replayer) fail(err error) { r.err.CompareAndSwap(nil, &err) }

func (r *replayer) serve(call intercept.Call, cause string, minted match.Minted) {
	held := intercept.Hold(call)
	plan, err := r.source.AnswerCall(call.Request.Context(), answer.Call{
		Request: answer.Request{Method: call.Request.Method, URL: call.URL, Header: call.Request.Header, Body: held.Body}, Cause: cause, Minted: minted,
	})
	if err != nil {
		r.fail(err)
		call.Drop()
	}
	for i, part := range plan.Parts {
		var head *intercept.Head
		if i == 0 && plan.Status != 0 {
			head = &intercept.Head{Status: plan.Status, Header: plan.Header}
		}
		held.Send(head, part, io.Discard, r.fail)
	}
	held.Serve()
}

func (r *replayer) traffic(run *evidence.Run, report serverlink.Report) error {
	requests, misses := r.source.Calls()
	standIns := redact.Reuse(r.card)
	run.Server.Output = scrubbed(string(r.source.Conceal([]byte(run.Server.Output))), standIns)
	for i, request := range requests {
		if request.Exchange == nil {
			requests[i].URL = scrubbed(request.URL, standIns)
		}
	}
	for i, miss := range misses {
		misses[i].URL, misses[i].Reason = scrubbed(miss.URL, standIns), scrubbed(miss.Reason, standIns)
	}
	for _, o := range report.Outside {
		if o.Refused {
			misses = append(misses, evidence.Miss{
				Method: "CONNECT", URL: o.Name, Kind: card.KindServer, Data: true,
				Reason: "the app's server opened a connection of its own, as to a database, and a card holds only HTTP through the proxy",
			})
		}
	}
	run.Requests, run.Misses = merged(run.Requests, requests), append(run.Misses, misses...)
	if err := r.err.Load(); err != nil {
		return *err
	}
	if len(requests) == 0 && !report.Watched && r.wasAskedForData(run) {
		return &serverlink.Failure{Code: model.CodeServerNotAttached, Message: "the app's server made none of the calls that it made in the capture, " +
			"so it may have gone past the proxy to a real backend; check that its HTTP client obeys HTTP_PROXY and HTTPS_PROXY"}
	}
	return nil
}

// wasAskedForData reports whether the server answered a request that had caused calls in the capture.
func (r *replayer) wasAskedForData(run *evidence.Run) bool {
	return slices.ContainsFunc(run.Requests, func(request evidence.Request) bool {
		return request.From == evidence.FromApp && request.Status/100 == 2 &&
			slices.ContainsFunc(r.card.Exchanges, func(x card.Exchange) bool { return x.CausedBy == request.Method+" "+request.URL })
	})
}

func (*replayer) close() {}

// merged puts each call after the page's requests that had begun by then.
func merged(requests, calls []evidence.Request) []evidence.Request {
	all := slices.Concat(requests, calls)
	slices.SortStableFunc(all, func(a, b evidence.Request) int { return cmp.Compare(a.StartMS, b.StartMS) })
	return all
}
