package match

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Purpose is what a request that missed was for.
type Purpose int

// The purposes of a request.
const (
	Reads Purpose = iota
	// Writes would have changed something on a server.
	Writes
	// Reports only tell someone of the visit, as analytics do.
	Reports
)

var (
	// ownReportPath leaves out the words that an app's own data may have too, such as events and logs.
	ownReportPath = regexp.MustCompile(`(?i)(?:^|[/_.-])(?:analytics|telemetry|beacons?|rum|vitals|insights|pageviews?|csp-report)(?:/|$)`)
	// collectorName is how a third party that counts visits names its host or its path.
	collectorName = regexp.MustCompile(`(?i)(?:^|[/_.-])(?:stats?|statistics|metrics|collector|pixel|matomo|piwik|plausible|umami|clarity|heap(?:analytics)?|fullstory|logrocket|bugsnag|rollbar|` +
		`googletagmanager|googlesyndication|cloudflareinsights|rudderstack|snowplow|statsig|tr|hit|impressions?)(?:[/.-]|$)`)
)

// PurposeOf tells a request's purpose by its method, its body and where it goes. In doubt, a POST writes.
func (m *Matcher) PurposeOf(r Request) Purpose {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.index()
	u := ParseURL(r.URL)
	method := cmp.Or(r.Header.Get("Access-Control-Request-Method"), r.Method)
	switch {
	case (method == http.MethodPost || method == http.MethodGet) && m.goesToCollector(u, r.Kind, method):
		return Reports
	case r.Kind == card.KindPreflight && changesState(method), slices.ContainsFunc(meaningsOf(r, nil), func(meant meaning) bool { return meant.write }):
		return Writes
	}
	return Reads
}

func (m *Matcher) goesToCollector(u *url.URL, kind card.Kind, method string) bool {
	switch site := Site(u); {
	case m.readPaths[u.Host+u.Path] && !reportHost.MatchString(u.Host):
		return false
	case site == Site(ParseURL(m.card.Origin)), m.readSites[site] && !reportHost.MatchString(u.Host) && !collectorName.MatchString(u.Host):
		return (method == http.MethodPost || kind == card.KindImage) && ownReportPath.MatchString(u.Path)
	}
	return kind == card.KindBeacon || reportHost.MatchString(u.Host) || collectorName.MatchString(u.Host) ||
		(method == http.MethodPost || kind == card.KindImage) && (reportPath.MatchString(u.Path) || collectorName.MatchString(u.Path))
}
