package match

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// place holds the exchanges of one URL path. Their table is made when the path is first asked for.
type place struct {
	exchanges []int
	table     *table
}

func placeOf(u *url.URL) string { return weburl.OriginOf(u) + u.Path }

// openPlaceOf is the place shared by all paths of one length that have holes.
func openPlaceOf(u *url.URL) string {
	return weburl.OriginOf(u) + "/\x00" + strconv.Itoa(len(pathSegments(u)))
}

// index files the exchanges by place, reading no bodies.
func (m *Matcher) index() {
	if m.places != nil {
		return
	}
	m.places, m.readPaths, m.readSites = map[string]*place{}, map[string]bool{}, map[string]bool{}
	m.urls = make([]*url.URL, len(m.card.Exchanges))
	for i := range m.card.Exchanges {
		x := &m.card.Exchanges[i]
		address, _ := m.rules.address(x.Request.URL)
		u := ParseURL(address)
		if m.urls[i] = u; !m.sees(x) {
			continue
		}
		key := placeOf(u)
		if m.hasOpenPath(x, u) {
			key = openPlaceOf(u)
		}
		if m.places[key] == nil {
			m.places[key] = &place{}
		}
		m.places[key].exchanges = append(m.places[key].exchanges, i)
		if x.Request.Method == http.MethodGet && x.Kind != card.KindImage && x.Kind != card.KindScript && !m.readPaths[u.Host+u.Path] {
			m.readPaths[u.Host+u.Path], m.readSites[Site(u)] = true, true
		}
	}
}

func (m *Matcher) hasOpenPath(x *card.Exchange, u *url.URL) bool {
	if len(x.Minted) == 0 && len(m.standIns) == 0 && (!m.imported() || !strings.ContainsAny(u.Path, digits)) {
		return false
	}
	c := m.cutterFor(x)
	var f flattener
	f.path(pathSegments(u))
	for _, segment := range f.fields {
		if c.template(segment) != nil {
			return true
		}
	}
	return false
}

func (m *Matcher) tableAt(key string) (*table, error) {
	p := m.places[key]
	if p == nil {
		return &table{}, nil
	}
	if p.table != nil {
		return p.table, nil
	}
	t := &table{}
	for _, index := range p.exchanges {
		x := &m.card.Exchanges[index]
		c := m.cutterFor(x)
		ruled := *x
		var aside setAside
		ruled.Request.URL, aside = m.rules.address(x.Request.URL)
		meanings, err := recordedMeanings(&ruled, m.bodies, c.mintedKey)
		if err != nil {
			return nil, err
		}
		for i, meant := range meanings {
			e := &entry{index: index, operation: NoOperation, batchSize: len(meanings)}
			if meant.batched {
				e.operation = i
			}
			t.add(m.rules.strip(meant, aside), e, c)
		}
	}
	p.table = t
	return t, nil
}

// tablesFor returns the table of a URL's own path, then that of the paths with holes.
func (m *Matcher) tablesFor(address string) ([]*table, error) {
	m.index()
	u := ParseURL(address)
	own, err := m.tableAt(placeOf(u))
	if err != nil {
		return nil, err
	}
	open, err := m.tableAt(openPlaceOf(u))
	return []*table{own, open}, err
}

// keyTest tells flattener which names this run minted. It is nil while no
// recorded request had such a name.
func (m *Matcher) keyTest(now int64) func(string) bool {
	if len(m.mintedKeys) == 0 {
		return nil
	}
	return func(key string) bool { return m.mintedKeys[key] || len(m.ledger.scan(field{value: key}, now)) > 0 }
}

// AtPath lists the exchanges that were sent to a URL's path, whatever their method, query and body.
func (m *Matcher) AtPath(address string, at card.Moment) ([]int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	address, _ = m.rules.address(address)
	tables, err := m.tablesFor(address)
	if err != nil {
		return nil, err
	}
	fields := meaningsOf(Request{URL: address}, nil)[0].fields
	var exchanges []int
	for _, t := range tables {
		for _, g := range t.groups {
			if !slices.ContainsFunc(m.differences(fields, g, m.epoch(at)), func(d difference) bool { return strings.HasPrefix(d.name, "path ") }) {
				for _, e := range g.all.entries {
					exchanges = append(exchanges, e.index)
				}
			}
		}
	}
	slices.Sort(exchanges)
	return slices.Compact(exchanges), nil
}
