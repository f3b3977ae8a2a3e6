package origin

import (
	"cmp"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// largestAnswer bounds the answers that are searched.
const largestAnswer = 4 << 20

// Given lists the card's answers that a run's page had by a page time, the newest first. It leaves out those whose
// body an overlay changed, since the page never saw the card's.
func Given(c *card.Card, bodies card.Blobs, overlays []evidence.Overlay, run evidence.Run, byMS float64) (answers []*Answer) {
	seen := map[int]bool{}
	for _, r := range slices.Backward(run.Requests) {
		if r.From != evidence.FromCard || r.Exchange == nil || seen[*r.Exchange] || r.EndMS == nil || *r.EndMS > byMS ||
			!slices.Contains([]card.Kind{card.KindFetch, card.KindXHR, card.KindDocument}, r.Kind) {
			continue
		}
		if seen[*r.Exchange] = true; slices.ContainsFunc(overlays, func(o evidence.Overlay) bool { return ChangesBody(o) && fits(o, r) }) {
			continue
		}
		if response := c.Exchanges[*r.Exchange].Response; response != nil && response.Body != nil && response.Body.Size <= largestAnswer {
			// An answer that the page was given can be read again.
			body, _ := card.ReadBlob(bodies, response.Body)
			answers = append(answers, &Answer{Exchange: *r.Exchange, Method: r.Method, URL: r.URL, Body: body})
		}
	}
	return answers
}

// ChangesBody reports whether an overlay gives the page other fields than the card has.
func ChangesBody(o evidence.Overlay) bool { return o.Body != nil || len(o.Patch)+len(o.Merge) > 0 }

func fits(o evidence.Overlay, r evidence.Request) bool {
	pattern, err := match.ParsePattern(o.Pattern)
	return (o.Exchange == nil || *o.Exchange == *r.Exchange) && (o.Pattern == "" || err == nil && pattern.Fits(r.Method, r.URL))
}

// Leads names, for a run's first failed checks, the answers that hold what they found. It replays nothing.
func Leads(c *card.Card, bodies card.Blobs, overlays []evidence.Overlay, run evidence.Run) (leads []evidence.Lead) {
	const mostChecks, mostLeads, longestText = 3, 3, 2000
	checks := 0
	for _, check := range run.Checks {
		if check.Status != evidence.Fail || check.Step < 1 || check.Step > min(len(c.Journey), len(run.Steps)) || len(check.Actual) > longestText || !c.Journey[check.Step-1].FoundValue(check.Actual) {
			continue
		}
		if checks++; checks > mostChecks {
			break
		}
		var fields []*Field
		for _, answer := range Given(c, bodies, overlays, run, run.Steps[check.Step-1].EndMS) {
			fields = append(fields, answer.Fields(check.Actual)...)
		}
		suspects := Suspects(check.Actual, fields)
		slices.SortStableFunc(suspects, func(a, b Suspect) int { return cmp.Compare(b.weight(), a.weight()) })
		perAnswer := groupBy(suspects, func(s Suspect) *Answer { return s.Fields[0].Answer })
		for _, same := range perAnswer[:min(len(perAnswer), mostLeads)] {
			answer := same[0].Fields[0].Answer
			leads = append(leads, evidence.Lead{Step: check.Step, Method: answer.Method, URL: answer.URL, Exchange: answer.Exchange, Fields: same[0].Name})
		}
	}
	return leads
}

// weight is greater for what is less likely to fit by chance.
func (s Suspect) weight() int {
	if s.Fields[0].Steering {
		return 0
	}
	return min(len(s.Fields[0].String()), 20) + min(len(s.Fields), 2)
}
