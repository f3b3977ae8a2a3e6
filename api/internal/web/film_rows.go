package web

import (
	"slices"
	"strconv"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	mostOwnRows         = 500
	mostEarlierRows     = 4
	mostEarlierFailures = 20
)

// rows are a step's requests or console messages. The cause of a failed check
// lies before it, so the failures and the last few of the earlier steps come too, newest first.
type rows[T any] struct {
	Own, Earlier []T
	// Count includes those of the step's own that there is no room for.
	Count int
}

func rowsOf[Event, Row any](events []Event, step int, rowOf func(Event) (row Row, step int), failed func(Row) bool) rows[Row] {
	var r rows[Row]
	for _, event := range events {
		if row, at := rowOf(event); max(at, 0) == step {
			r.Own = append(r.Own, row)
		} else if at < step {
			r.Earlier = append(r.Earlier, row)
		}
	}
	slices.Reverse(r.Earlier)
	kept := r.Earlier[:min(len(r.Earlier), mostEarlierRows)]
	for _, row := range r.Earlier[len(kept):] {
		if failed(row) && len(kept) < mostEarlierRows+mostEarlierFailures {
			kept = append(kept, row)
		}
	}
	r.Count, r.Own, r.Earlier = len(r.Own), r.Own[:min(len(r.Own), mostOwnRows)], kept
	return r
}

type filmRequest struct {
	evidence.Request
	// Answer is a status, or what happened in its place, and Tone its colour.
	Answer, Tone string
	Base         string
	Miss         string
	Sent, Got    *card.Blob
	Overlaid     *string
}

func (f filmSource) console() []card.ConsoleEntry {
	if f.hasRun() {
		return f.told.Console
	}
	return f.card.Console
}

func (f filmSource) consoleRows(step int) rows[card.ConsoleEntry] {
	return rowsOf(f.console(), step, func(e card.ConsoleEntry) (card.ConsoleEntry, int) { return e, e.Step },
		func(e card.ConsoleEntry) bool { return e.Level == "error" })
}

func (f filmSource) callRows(step int) []evidence.Call {
	calls := f.told.Calls
	if !f.hasRun() {
		calls = f.card.Calls
	}
	return rowsOf(calls, step, func(c evidence.Call) (evidence.Call, int) { return c, c.Step }, func(evidence.Call) bool { return false }).Own
}

func (f filmSource) requests() []evidence.Request {
	if f.hasRun() {
		return f.told.Requests
	}
	return capturedRequests(f.exchanges)
}

// failed leaves out the icon that a browser asks for by itself.
func (r filmRequest) failed() bool { return r.Tone == "bad" && pathOf(r.URL) != "/favicon.ico" }

func (f filmSource) requestRows(step int) rows[filmRequest] {
	return rowsOf(f.requests(), step, func(r evidence.Request) (filmRequest, int) { return f.requestRow(r), r.Step }, filmRequest.failed)
}

func capturedRequests(exchanges []card.Exchange) []evidence.Request {
	var requests []evidence.Request
	for i, e := range exchanges {
		request := evidence.Request{Method: e.Request.Method, URL: e.Request.URL, Kind: e.Kind, Step: e.Start.Step, From: evidence.FromCard, Exchange: &i, Failed: e.Ending == card.EndFailed}
		if e.Response != nil {
			request.Status = e.Response.Status
		}
		if e.Kind != card.KindSourceMap {
			requests = append(requests, request)
		}
	}
	return requests
}

func (f filmSource) requestRow(request evidence.Request) filmRequest {
	row := filmRequest{Request: request, Base: f.base, Answer: strconv.Itoa(request.Status), Overlaid: f.told.OverlaidBody(request)}
	switch {
	case request.From == evidence.FromMiss:
		row.Answer, row.Tone = "miss", "bad"
		if i := slices.IndexFunc(f.told.Misses, func(m evidence.Miss) bool { return m.URL == request.URL && m.Step == request.Step }); i >= 0 {
			row.Miss = f.told.Misses[i].Reason
		}
	case request.From == evidence.FromBlocked:
		row.Answer, row.Tone = "blocked", "warn"
	case request.Failed:
		row.Answer, row.Tone = "failed", "bad"
	case request.Status == 0:
		row.Answer = "open"
	case request.Status >= 400:
		row.Tone = "bad"
	}
	if i := request.Exchange; i != nil && *i >= 0 && *i < len(f.exchanges) {
		row.Sent = f.exchanges[*i].Request.Body
		if response := f.exchanges[*i].Response; response != nil {
			row.Got = response.Body
		}
	}
	return row
}
