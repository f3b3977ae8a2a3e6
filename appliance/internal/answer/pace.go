package answer

import (
	"net/http"
	"regexp"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
)

// contentHash is what a bundler adds to a name: chart-Bx3_a9Qz.js, main.3f2a1b9c.chunk.js.
var contentHash = regexp.MustCompile(`[.-][\w-]{8}(\.\w+)$|[.-][0-9a-f]{8,}((?:\.\w+)+)$`)

func withoutHash(path string) string { return contentHash.ReplaceAllString(path, "$1$2") }

// counterparts holds the card's whole answers on one origin, by path and by path without a hash.
type counterparts struct{ exact, unhashed map[string][]*card.Exchange }

func counterpartsOf(c *card.Card, origin string) counterparts {
	all := counterparts{map[string][]*card.Exchange{}, map[string][]*card.Exchange{}}
	for i := range c.Exchanges {
		x := &c.Exchanges[i]
		if u := match.ParseURL(x.Request.URL); match.Origin(u) == origin && x.Request.Method == http.MethodGet && x.Ending == card.EndComplete {
			bare := withoutHash(u.Path)
			all.exact[u.Path], all.unhashed[bare] = append(all.exact[u.Path], x), append(all.unhashed[bare], x)
		}
	}
	return all
}

// timing has a file of the app take as long as its counterpart did in the capture.
// Served at once, it would hide a bug that needs a slow script, and pass for the fix.
func (c counterparts) timing(r Request) Timing {
	path := match.ParseURL(r.URL).Path
	candidates := c.exact[path]
	if candidates == nil {
		candidates = c.unhashed[withoutHash(path)]
	}
	if candidates == nil {
		return Timing{}
	}
	for _, x := range candidates {
		if x.Start.Step == r.At.Step {
			return Timing{DelayMS: max(0, x.End.MS-x.Start.MS), Recorded: &x.End}
		}
	}
	// Asked for at another point of the journey, it has no place among the recorded answers.
	return Timing{DelayMS: max(0, candidates[0].End.MS-candidates[0].Start.MS)}
}
