package answer

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// repeatable names what is sent by POST and does no harm twice.
var repeatable = regexp.MustCompile(`(?i)(?:^|[/_.-])(?:search|query|find|get|list|load|lookup|filter|validate|preview|quote|poll|sync|rpc|ping|heartbeat|token|refresh)|[?&]EIO=`)

// noteRepeat notes a POST that the capture sent once, when the run sends it again. The page
// gets the recorded answer once more, as from a server that takes the order twice.
func (s *Source) noteRepeat(r Request, result *match.Result) {
	pick := result.Picks[0]
	x := &s.card.Exchanges[pick.Exchange]
	if r.Method != http.MethodPost {
		return
	}
	s.findings.mu.Lock()
	defer s.findings.mu.Unlock()
	if s.findings.posts == nil {
		s.findings.posts = map[int]*post{}
	}
	first := s.findings.posts[pick.Exchange]
	if first == nil {
		s.findings.posts[pick.Exchange] = &post{at: r.At, key: r.Header.Get("Idempotency-Key")}
		return
	}
	switch u := match.ParseURL(r.URL); {
	case !pick.Again, repeatable.MatchString(u.RequestURI()), first.key != "" && first.key == r.Header.Get("Idempotency-Key"):
	// After a failure, another try is right.
	case x.Ending != card.EndComplete || x.Response == nil || x.Response.Status >= http.StatusBadRequest || len(s.overlaysFor(r, &pick.Exchange)) > 0:
	// React's development mode runs each effect twice.
	case r.At == first.at && s.app.hasDevClient():
	default:
		first.repeated = first.repeated || s.matcher.PurposeOf(match.Request(r)) == match.Writes && !s.isPolled(x)
	}
}

// post is the first use of a recorded POST.
type post struct {
	at       card.Moment
	key      string
	repeated bool
}

// isPolled knows a request of which the number depends on how long a run lasts.
func (s *Source) isPolled(x *card.Exchange) bool {
	const often = 3
	equal := 0
	for i := range s.card.Exchanges {
		if other := &s.card.Exchanges[i].Request; other.Method == x.Request.Method && other.URL == x.Request.URL {
			equal++
		}
	}
	return equal >= often
}

func (a *app) hasDevClient() bool {
	if a == nil {
		return false
	}
	a.supply.mu.Lock()
	defer a.supply.mu.Unlock()
	return a.hasWebpackClient.Load() || slices.ContainsFunc(slices.Collect(maps.Keys(a.supply.linked)), func(address string) bool {
		return strings.HasSuffix(address, "/@vite/client")
	})
}

// markRepeats needs the lock.
func (f *findings) markRepeats(requests []evidence.Request) {
	seen := map[int]bool{}
	for i, r := range requests {
		if r.Exchange != nil {
			requests[i].Repeated = seen[*r.Exchange] && f.posts[*r.Exchange] != nil && f.posts[*r.Exchange].repeated
			seen[*r.Exchange] = true
		}
	}
}
