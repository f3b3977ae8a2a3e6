package schedule

import (
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Traffic fills in a run's requests, misses and code. digest gives the hash of
// what a request was sent, if that was size bytes.
func (s *Scheduler) Traffic(run *evidence.Run, digest func(request Handle, size int64) string) {
	delivered := map[evidence.Code]bool{}
	for _, l := range s.loads {
		plan := l.plan
		if plan == nil || plan.Quiet {
			continue
		}
		if plan.Miss != nil {
			miss := *plan.Miss
			miss.Step = l.at.Step
			run.Misses = append(run.Misses, miss)
		}
		if l.Kind == card.KindPreflight {
			continue
		}
		request := evidence.Request{
			Method: l.Method, URL: l.URL, Kind: l.Kind, Step: l.at.Step, From: plan.From, Exchange: plan.Exchange, StartMS: l.at.MS, EndMS: l.endMS,
			LastMessageMS: l.messageMS,
		}
		if l.sent > 0 {
			request.Status, request.Failed = plan.Status, plan.Parts[l.sent-1].Ending == card.EndFailed
		}
		if l.endMS != nil && !request.Failed && plan.Status/100 == 2 {
			request.SHA256 = digest(l.held.Handle, l.sentBytes)
		}
		run.Requests = append(run.Requests, request)
		if l.Kind.IsCode() && request.SHA256 != "" {
			code := evidence.Code{URL: l.URL, Kind: l.Kind, From: plan.From, SHA256: request.SHA256}
			if !delivered[code] {
				delivered[code], run.Code = true, append(run.Code, code)
			}
		}
	}
	run.Misses = append(run.Misses, s.socketMisses...)
}
