package match

import (
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"sort"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/reprobox/reprobox/cardstore/card"
)

// history lists the recorded writes, as ascending indexes of exchanges.
type history struct {
	all        []int
	byResource map[string][]int
}

// progress holds the latest recorded write that this run has sent, plus 1.
type progress struct {
	all        int
	byResource map[string]int
}

var (
	genericSegment = regexp.MustCompile(`^(?:api|rest|v\d+(?:\.\d+)?|)$`)
	reportPath     = regexp.MustCompile(`(?i)(?:^|[/_.-])(?:analytics|telemetry|beacons?|collect|track(?:ing)?|metrics|rum|vitals|logs?|logging|events?|pageviews?|ping|heartbeat|envelope|traces|csp-report)(?:/|$)`)
	reportHost     = regexp.MustCompile(`analytics|telemetry|sentry|segment\.|mixpanel|amplitude|datadoghq|posthog|hotjar|doubleclick|nr-data`)
)

// resourceOf names what a URL is about: its host and the first telling part of its path.
func resourceOf(u *url.URL) string {
	for segment := range strings.SplitSeq(u.Path, "/") {
		if !genericSegment.MatchString(segment) {
			return u.Host + "/" + strings.TrimSuffix(strings.TrimSuffix(segment, ".json"), "s")
		}
	}
	return u.Host
}

// isReport tells a write that only informs someone, so that no read depends on it.
func (m *Matcher) isReport(index int) bool {
	x, u := &m.card.Exchanges[index], m.urls[index]
	if m.rules.ignoringHost(u) != "" {
		return true
	}
	if m.readPaths[u.Host+u.Path] && !reportHost.MatchString(u.Host) {
		return false
	}
	unanswered := x.Response == nil || x.Response.Body == nil
	return x.Kind == card.KindBeacon || reportHost.MatchString(u.Host) ||
		x.Request.Method == http.MethodPost && reportPath.MatchString(u.Path) ||
		unanswered && !m.readSites[Site(u)]
}

// Site is the domain that one owner registered: shop.co.uk for static.shop.co.uk.
func Site(u *url.URL) string {
	if site, err := publicsuffix.EffectiveTLDPlusOne(u.Hostname()); err == nil {
		return site
	}
	return u.Hostname()
}

// writes is put together when a read first has several recordings, since it
// takes the bodies of requests to tell a GraphQL query from a mutation.
func (m *Matcher) writes() (*history, error) {
	if m.history != nil {
		return m.history, nil
	}
	h := &history{byResource: map[string][]int{}}
	for i := range m.card.Exchanges {
		x := &m.card.Exchanges[i]
		if !m.sees(x) || !changesState(x.Request.Method) || m.isReport(i) {
			continue
		}
		meanings := []meaning{{write: true}}
		if body := x.Request.Body; body != nil && body.Size <= maxText && x.Request.Method == http.MethodPost {
			var err error
			if meanings, err = recordedMeanings(x, m.bodies, nil); err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(meanings, func(m meaning) bool { return m.write }) {
			continue
		}
		h.all = append(h.all, i)
		if resource := resourceOf(m.urls[i]); !meanings[0].graphQL {
			h.byResource[resource] = append(h.byResource[resource], i)
		}
	}
	m.history = h
	return h, nil
}

func (m *Matcher) noteWrite(index int) {
	if m.isReport(index) {
		return
	}
	resource := resourceOf(m.urls[index])
	m.sent.all = max(m.sent.all, index+1)
	m.sent.byResource[resource] = max(m.sent.byResource[resource], index+1)
}

// firstFrom is the first of writes that is at least index.
func firstFrom(writes []int, index int) int {
	if at := sort.SearchInts(writes, index); at < len(writes) {
		return writes[at]
	}
	return math.MaxInt
}

// window returns the part of a lineup that was recorded after the writes which
// this run has sent, and before the others. Writes to the read's own resource decide first.
func (m *Matcher) window(l *lineup, g *group, at card.Moment) (lo, hi int, err error) {
	h, err := m.writes()
	if err != nil {
		return 0, 0, err
	}
	if m.fromState {
		return m.finalWindow(l, h), len(l.entries), nil
	}
	lo, hi = 0, len(l.entries)
	if resource := resourceOf(m.urls[l.entries[0].index]); !g.graphQL && len(h.byResource[resource]) > 0 {
		lo, hi = m.between(l, lo, hi, h.byResource[resource], m.sent.byResource[resource], at)
	}
	lo, hi = m.between(l, lo, hi, h.all, m.sent.all, at)
	return lo, hi, nil
}

// between narrows lo and hi to the entries between the last write sent and the next.
func (m *Matcher) between(l *lineup, lo, hi int, writes []int, sent int, at card.Moment) (int, int) {
	place := func(index int) int { return min(max(l.search(index), lo), hi) }
	first := place(sent - 1)
	if first == hi {
		return m.lastAnswered(l, lo, hi), hi
	}
	if end := place(firstFrom(writes, sent)); first < end {
		return first, end
	}
	// The capture has no read in this very state. Take the one that fewer writes set apart from it.
	later := l.entries[first]
	if first > lo {
		now := sort.SearchInts(writes, sent)
		lacking := now - sort.SearchInts(writes, l.entries[first-1].index)
		extra := sort.SearchInts(writes, later.index) - now
		if extra > lacking || m.era(m.exchange(later).Start) > m.era(at) {
			return m.lastAnswered(l, lo, first), first
		}
	}
	return first, place(firstFrom(writes, later.index+1))
}

// lastAnswered passes over reads that were still waiting when the page left.
func (m *Matcher) lastAnswered(l *lineup, lo, hi int) int {
	for i := hi - 1; i >= lo; i-- {
		if m.exchange(l.entries[i]).Response != nil {
			return i
		}
	}
	return hi - 1
}

// finalWindow is where a run from the saved state starts: after the last write,
// with the last action that asked for this.
func (m *Matcher) finalWindow(l *lineup, h *history) int {
	last := m.lastAnswered(l, 0, len(l.entries))
	first := 0
	if len(h.all) > 0 {
		first = min(l.search(h.all[len(h.all)-1]), last)
	}
	era := m.era(m.exchange(l.entries[last]).Start)
	return first + sort.Search(last-first, func(i int) bool { return m.era(m.exchange(l.entries[first+i]).Start) >= era })
}
