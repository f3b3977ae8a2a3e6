package answer

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/framework"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
)

// counterpart is the index of the exchange by which the capture asked the same of its server, or -1.
// Only the method and the path count: queries and bodies hold ids that differ from build to build.
func (s *Source) counterpart(r Request) int {
	p, path := &s.pages, match.ParseURL(r.URL).Path
	p.mu.Lock()
	defer p.mu.Unlock()
	best, bestRank := -1, -1
	for _, i := range p.byPath()[path] {
		x := &s.card.Exchanges[i]
		if x.Request.Method != r.Method || (x.Kind == card.KindDocument) != (r.Kind == card.KindDocument) {
			continue
		}
		rank := 0
		for _, holds := range []bool{x.Start.Step == r.At.Step, !p.used[i], x.Request.URL == r.URL} {
			if rank *= 2; holds {
				rank++
			}
		}
		if rank > bestRank {
			best, bestRank = i, rank
		}
	}
	return best
}

// compareWithCapture gives a server's answer the pace of its counterpart, and notes when it went wrong where that did not.
func (s *Source) compareWithCapture(r Request, d *draft) error {
	var was outcome
	if i := s.counterpart(r); i >= 0 {
		x := &s.card.Exchanges[i]
		if x.Ending == card.EndComplete {
			d.end = Timing{DelayMS: max(0, x.End.MS-x.Start.MS)}
			if s.pages.use(i) && x.Start.Step == r.At.Step {
				d.end.Recorded = &x.End
			}
			d.head = d.end
		}
		// What the card answers next depends on the writes so far.
		if _, err := s.matcher.Assign(i); err != nil {
			return err
		}
		if x.Response == nil && x.Ending == card.EndFailed {
			was = outcomeOf(0, nil, nil)
		} else if x.Response != nil {
			body, err := card.ReadBlob(s.bodies, x.Response.Body)
			if err != nil {
				return err
			}
			was = outcomeOf(x.Response.Status, canonical(x.Response.Header), body)
		}
	}
	s.noteFault(r, was, outcomeOf(d.Status, d.Header, d.body.data))
	return nil
}

// Dropped ends the fault of a server that gave no answer at all, perhaps because it was ending.
const Dropped = "a dropped connection"

// outcome is what a server's answer does to the journey. Its zero value gives what was asked for.
type outcome struct{ failure, redirect string }

func outcomeOf(status int, header http.Header, body []byte) outcome {
	switch to := framework.Redirect(header, body); {
	case status == 0:
		return outcome{failure: Dropped}
	case status >= http.StatusBadRequest:
		return outcome{failure: strings.TrimSpace(fmt.Sprintf("%d %s", status, http.StatusText(status)))}
	case to != "" && status != http.StatusCreated:
		// Next.js adds how to go there.
		to, _, _ = strings.Cut(to, ";")
		return outcome{redirect: match.ParseURL(to).Path}
	case framework.Failed(body):
		return outcome{failure: "an error"}
	}
	return outcome{}
}

func (s *Source) noteFault(r Request, was, is outcome) {
	asked := r.Method + " " + match.ParseURL(r.URL).Path
	var fault string
	switch {
	case strings.HasPrefix(match.ParseURL(r.URL).Path, "/__"): // a dev server's own
	case is.failure != "" && was.failure == "":
		fault = "the app's server answered " + asked + " with " + is.failure
	case is.redirect != "" && is.redirect != was.redirect:
		fault = "the app's server answered " + asked + " with a redirect to " + is.redirect
	}
	s.pages.change(func() {
		if fault != "" && s.pages.facts.Fault == "" {
			s.pages.facts.Fault, s.pages.facts.FaultStep = fault, r.At.Step
		}
	})
}
