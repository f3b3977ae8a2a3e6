package steps

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const (
	// effectMS is how long a page may take to show an answer, or to send the request that follows from it.
	effectMS = 250
	// atOnceMS is the same for what follows with no timer between: three frames and a margin.
	atOnceMS = 60
)

// span is when a step acted.
type span struct{ startMS, endMS float64 }

// awaitedAnswers picks the requests that a check, which held at heldMS, waits for: those that were
// under way or about to be sent, and those that follow from their answers. Polls and streams never end.
func awaitedAnswers(requests []evidence.Request, acted span, heldMS float64) []evidence.Request {
	var awaited []evidence.Request
	for i, request := range requests {
		if request.EndMS != nil && *request.EndMS <= heldMS {
			continue
		}
		var soonMS float64
		switch request.Kind {
		case card.KindFetch, card.KindXHR, card.KindScript, card.KindStylesheet:
			soonMS = effectMS
		case card.KindDocument:
			// A page may say "Saved" and then leave by a timer.
			soonMS = atOnceMS
		default:
			continue
		}
		follows := func(earlier evidence.Request) bool {
			return earlier.EndMS != nil && request.StartMS >= *earlier.EndMS-atOnceMS && request.StartMS <= *earlier.EndMS+soonMS
		}
		if (request.StartMS <= heldMS+soonMS || slices.ContainsFunc(awaited, follows)) && !isPoll(request, requests[:i], acted) {
			awaited = append(awaited, request)
		}
	}
	return awaited
}

var digits = regexp.MustCompile(`\d+`)

// isPoll reports whether the page has asked the same before and been answered, with no step between to give it a reason.
func isPoll(request evidence.Request, earlier []evidence.Request, acted span) bool {
	path, query, _ := strings.Cut(request.URL, "?")
	repeats := 0
	for _, other := range earlier {
		otherPath, otherQuery, _ := strings.Cut(other.URL, "?")
		unprompted := other.StartMS >= acted.endMS || request.StartMS < acted.startMS
		if other.Method != request.Method || otherPath != path || other.EndMS == nil || *other.EndMS > request.StartMS+atOnceMS || !unprompted {
			continue
		}
		if request.Method == http.MethodGet && digits.ReplaceAllString(otherQuery, "0") == digits.ReplaceAllString(query, "0") {
			return true
		}
		repeats++
	}
	// One address may serve every call, as GraphQL's does, and a page may need a few in a row.
	const chain = 3
	return repeats >= chain
}
