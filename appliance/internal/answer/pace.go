package answer

import (
	"net/http"
	"net/url"
	"regexp"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// contentHash is what a bundler adds to a name: chart-Bx3_a9Qz.js, main.3f2a1b9c.chunk.js.
var contentHash = regexp.MustCompile(`[.-][\w-]{8}(\.\w+)$|[.-][0-9a-f]{8,}((?:\.\w+)+)$`)

func withoutHash(path string) string { return contentHash.ReplaceAllString(path, "$1$2") }

// counterparts holds the card's whole answers to GET, by URL and by URL without a hash, queries aside.
type counterparts struct {
	origin          string
	server          *url.URL
	exact, unhashed map[string][]*card.Exchange
}

func counterpartsOf(c *card.Card, origin string, server *url.URL) counterparts {
	all := counterparts{origin, server, map[string][]*card.Exchange{}, map[string][]*card.Exchange{}}
	for i := range c.Exchanges {
		if x := &c.Exchanges[i]; x.Request.Method == http.MethodGet && x.Ending == card.EndComplete {
			name := withoutQuery(match.ParseURL(x.Request.URL))
			all.exact[name], all.unhashed[withoutHash(name)] = append(all.exact[name], x), append(all.unhashed[withoutHash(name)], x)
		}
	}
	return all
}

func (c counterparts) of(u *url.URL) []*card.Exchange {
	name := withoutQuery(u)
	if c.server != nil && weburl.OriginOf(u) == weburl.OriginOf(c.server) {
		name = c.origin + u.Path
	}
	if exact := c.exact[name]; exact != nil {
		return exact
	}
	return c.unhashed[withoutHash(name)]
}

// timing has a file of the app take as long as its counterpart did in the capture.
// Served at once, it would hide a bug that needs a slow script, and pass for the fix.
func (c counterparts) timing(r Request) Timing {
	candidates := c.of(match.ParseURL(r.URL))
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
