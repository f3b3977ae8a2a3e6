package match

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Request is what a replayed page sent.
type Request struct {
	Method string
	URL    string
	Header http.Header
	Body   []byte
	Kind   card.Kind
	At     card.Moment
}

// NoOperation marks an exchange that is not a GraphQL batch.
const NoOperation = -1

// Pick is a recorded answer.
type Pick struct {
	// Exchange is the index of the exchange that matched.
	Exchange int
	// Operation is the place of the answer in that exchange's batch, or NoOperation.
	Operation int
	// Body is the exchange that holds the body: another one for a 304.
	Body int
	// Again is set when the run has had this answer before.
	Again bool
}

// Result is a match or a miss.
type Result struct {
	Miss *Miss
	// Picks has one answer, or one for each operation of a GraphQL batch.
	Picks []Pick
	// Regrouped is set when the answer must be put together from the picks, and
	// Batch when that makes an array.
	Regrouped, Batch bool
	// Slice is set when only a part of the recorded body is wanted.
	Slice *Slice
	Echo  *Echo
	uses  []*use
}

// Delivered notes that the page has the answer, so that an equal request is no longer its double.
func (r *Result) Delivered() {
	for _, u := range r.uses {
		u.delivered.Store(true)
	}
}

// Matcher matches the requests of one run. It is safe for concurrent use.
type Matcher struct {
	card      *card.Card
	bodies    card.Blobs
	ledger    *Ledger
	fromState bool
	ownCode   bool
	// forServer is set when the requests are those of the app's server.
	forServer bool
	eras      []int
	standIns  map[string]bool
	// secrets finds the stand-ins that are long enough to be known inside other text.
	secrets *finder
	rules   *Rules

	mu           sync.Mutex
	urls         []*url.URL
	places       map[string]*place
	sortedPlaces []string
	placesByEnd  map[string][]string
	readPaths    map[string]bool
	readSites    map[string]bool
	mintedKeys   map[string]bool
	history      *history
	sent         progress
	ties         ties
	credentials  *knownCredentials
	provenances  map[string]provenance
	told         [][]byte
	usedRules    map[string]bool
}

// New returns a matcher for a run whose page reports to ledger. With fromState
// the run starts after the card's last write.
func New(c *card.Card, bodies card.Blobs, ledger *Ledger, fromState bool) *Matcher {
	if ledger == nil {
		ledger = &Ledger{}
	}
	m := &Matcher{
		card: c, bodies: bodies, ledger: ledger, fromState: fromState, eras: erasOf(c.Journey),
		standIns: map[string]bool{}, secrets: &finder{}, mintedKeys: map[string]bool{}, usedRules: map[string]bool{},
		sent: progress{byResource: map[string]int{}},
		ties: ties{news: map[string]tie{}, olds: map[string]string{}},
	}
	for _, r := range c.Redactions {
		if r.StandIn != "" {
			m.standIns[r.StandIn] = true
		}
		if len(r.StandIn) >= 8 {
			m.secrets.add(r.StandIn)
		}
	}
	return m
}

// ForServer is [New] for the calls of the app's own server. Neither is ever given the other's exchanges.
func ForServer(c *card.Card, bodies card.Blobs, ledger *Ledger, fromState bool) *Matcher {
	m := New(c, bodies, ledger, fromState)
	m.forServer = true
	return m
}

func (m *Matcher) sees(x *card.Exchange) bool { return (x.Kind == card.KindServer) == m.forServer }

func (m *Matcher) imported() bool { return m.card.Source == card.SourceImport }

func (m *Matcher) exchange(e *entry) *card.Exchange { return &m.card.Exchanges[e.index] }

// Match answers a request and moves the run on. Its error is a blob that cannot be read.
func (m *Matcher) Match(r Request) (*Result, error) {
	return m.match(r, true)
}

// Peek is Match without any effect on the run.
func (m *Matcher) Peek(r Request) (*Result, error) { return m.match(r, false) }

// Assign moves the run on as if a request had matched this exchange.
func (m *Matcher) Assign(index int) (*Result, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.index()
	meanings, err := recordedMeanings(&m.card.Exchanges[index], m.bodies, nil)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(meanings, func(meant meaning) bool { return meant.write }) {
		m.noteWrite(index)
	}
	return &Result{Picks: []Pick{{Exchange: index, Operation: NoOperation, Body: index}}, Echo: m.newEcho()}, nil
}

func (m *Matcher) match(r Request, commit bool) (*Result, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	ruled := r
	var aside setAside
	ruled.URL, aside = m.rules.address(r.URL)
	tables, err := m.tablesFor(ruled.URL)
	if err != nil {
		return nil, err
	}
	meanings := meaningsOf(ruled, m.keyTest(m.epoch(r.At)))
	for i := range meanings {
		meanings[i] = m.rules.strip(meanings[i], aside)
	}
	if commit && len(meanings) > 1 {
		// A batch that misses in one operation must leave the others unsent.
		if trial, err := m.matchAll(r, meanings, tables, false); err != nil || trial.Miss != nil {
			return trial, err
		}
	}
	return m.matchAll(r, meanings, tables, commit)
}

func (m *Matcher) matchAll(r Request, meanings []meaning, tables []*table, commit bool) (*Result, error) {
	result := &Result{Echo: m.newEcho(), Batch: meanings[0].batched}
	for i, meant := range meanings {
		c, miss, err := m.matchOne(r, meant, tables)
		if miss != nil || err != nil {
			return &Result{Miss: miss}, err
		}
		e := c.entry
		body, reason := m.bodyFor(c.group, e, r)
		if reason != "" {
			return &Result{Miss: &Miss{Reason: reason, Nearest: e.index}}, nil
		}
		result.Picks = append(result.Picks, Pick{Exchange: e.index, Operation: e.operation, Body: body, Again: e.last != nil})
		if result.Batch && (e.operation != i || e.batchSize != len(meanings) || e.index != result.Picks[0].Exchange) ||
			!result.Batch && e.operation != NoOperation {
			result.Regrouped = true
		}
		if c.cut {
			result.Slice = sliceOf(m.exchange(e), r.Header.Get("Range"), true)
		}
		if commit {
			m.commit(c, r, result)
			m.noteRules(meant.aside, e.aside)
		}
	}
	return result, nil
}

// choice is the entry that answers one meaning.
type choice struct {
	fit
	entry *entry
	// cursor is where the lineup stands afterwards.
	cursor int
	cut    bool
}

func (m *Matcher) matchOne(r Request, meant meaning, tables []*table) (choice, *Miss, error) {
	var miss *Miss
	for _, f := range m.fits(meant.fields, m.epoch(r.At), tables...) {
		c := choice{fit: f}
		var reason string
		if c.lineup, c.cut, reason = m.byRange(m.preferUnchanged(c.lineup, meant), r); reason == "" {
			c.lineup, reason = m.byHeaders(c.lineup, r)
		}
		if reason != "" {
			if miss == nil {
				miss = &Miss{Reason: reason, Nearest: c.lineup.entries[0].index}
			}
			continue
		}
		if !meant.write {
			c.lineup = m.withoutAbandoned(c.lineup)
		}
		refusal, err := m.settleEntitled(&c, r)
		if err != nil || c.entry != nil {
			return c, nil, err
		}
		miss = cmp.Or(miss, refusal)
	}
	if miss != nil {
		return choice{}, miss, nil
	}
	r.URL, _ = m.rules.address(r.URL)
	miss, err := m.explain(r, meant.fields, tables)
	return choice{}, miss, err
}

// settle picks the entry of c's lineup, or none if each is tied to other values.
func (m *Matcher) settle(c *choice, at card.Moment) error {
	if settled, err := m.settleExactly(c, at); settled || err != nil {
		return err
	}
	for len(c.lineup.entries) > 0 {
		place, err := m.choose(c.lineup, c.group, at)
		if err != nil {
			return err
		}
		e := c.lineup.entries[place]
		c.cursor = max(c.lineup.cursor, place+1)
		// Requests that raced in the capture may be sent in another order.
		if same := c.verbatim(c.lineup); same != nil && same.index > e.index && e.last == nil && overlap(m.exchange(e), m.exchange(same)) {
			e, c.cursor = same, c.lineup.cursor
		}
		if m.agrees(c.fit, e) {
			c.entry = e
			break
		}
		c.lineup = c.lineup.where(func(other *entry) bool { return m.agrees(c.fit, other) })
	}
	return nil
}

func (m *Matcher) commit(c choice, r Request, result *Result) {
	c.lineup.cursor = c.cursor
	c.entry.last = &use{at: r.At}
	result.uses = append(result.uses, c.entry.last)
	if r.Kind == card.KindPreflight {
		return // the browser sends these as it likes, so they say nothing of which value is which
	}
	m.tie(result.Echo, c.entry, c.entry.olds, c.holes, c.group.write)
	m.tieHeaders(result.Echo, c.entry, r, c.group.write)
	if c.group.write {
		m.noteWrite(c.entry.index)
	}
}
