package match

import (
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/reprobox/reprobox/cardstore/card"
)

var (
	// browserHeader names what the browser sets for its own ends.
	browserHeader = regexp.MustCompile(`^(?::|sec-(?:ch|fetch|gpc|purpose|websocket-(?:key|version|ext))|proxy-|if-(?:none-match|modified-since|range)$|` +
		`(?:host|cookie|referer|user-agent|connection|upgrade|upgrade-insecure-requests|content-length|content-type|accept-encoding|cache-control|pragma|priority|range|te|dnt)$)`)
	// nonceHeader names what differs in each request without selecting an answer.
	nonceHeader = regexp.MustCompile(`(?:request|correlation|trace|span|invocation|transaction)-?id|trace|baggage|idempoten|nonce|signature|timestamp|date$|dpop|newrelic|x-datadog|x-b3`)
	// hintHeader names what selects an answer when it was recorded, and may be
	// spelled otherwise by another browser or with another secret.
	hintHeader = regexp.MustCompile(`^header (?:accept|accept-language|origin|authorization|last-event-id|access-control-request-.*|sec-websocket-protocol)$`)
)

// tellingHeaders holds the headers in which the entries of a lineup differ.
type tellingHeaders struct {
	names []string
	// holders lists the entries by header and value; "" is a header that was not sent.
	holders map[string]map[string][]*entry
	// shapes lists the distinct templates of each header, and shaped the entries by header and template.
	shapes map[string][]*template
	shaped map[string]map[string][]*entry
}

func (m *Matcher) tellingHeaders(l *lineup) *tellingHeaders {
	if l.telling != nil {
		return l.telling
	}
	t := &tellingHeaders{holders: map[string]map[string][]*entry{}, shapes: map[string][]*template{}, shaped: map[string]map[string][]*entry{}}
	l.telling = t
	if !slices.ContainsFunc(l.entries, func(e *entry) bool { return !SameAnswer(m.exchange(e), m.exchange(l.entries[0])) }) {
		return t
	}
	values := make([]map[string]string, len(l.entries))
	for i, e := range l.entries {
		values[i] = headerValues(headerFields(m.exchange(e).Request.Header))
		for name := range values[i] {
			if t.holders[name] == nil {
				t.holders[name], t.shaped[name] = map[string][]*entry{}, map[string][]*entry{}
			}
		}
	}
	maps.DeleteFunc(t.holders, func(name string, _ map[string][]*entry) bool { return nonceHeader.MatchString(name) })
	for i, e := range l.entries {
		c := m.cutterFor(m.exchange(e))
		for name, holders := range t.holders {
			value := values[i][name]
			holders[value] = append(holders[value], e)
			if cut := c.template(field{name: name, value: value}); cut != nil {
				key := cut.key()
				if t.shaped[name][key] == nil {
					t.shapes[name] = append(t.shapes[name], cut)
				}
				t.shaped[name][key] = append(t.shaped[name][key], e)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.holders)) {
		if len(t.holders[name]) > 1 {
			t.names = append(t.names, name)
		}
	}
	return t
}

func headerValues(fields []field) map[string]string {
	values := make(map[string]string, len(fields))
	for _, f := range fields {
		values[f.name] = f.value
	}
	return values
}

// SameAnswer reports whether two exchanges got the same status, body and redirect.
func SameAnswer(a, b *card.Exchange) bool {
	if a.Response == nil || b.Response == nil || a.Kind == card.KindPreflight || a.Kind == card.KindWebSocket {
		return a == b
	}
	bodyOf := func(r *card.Response) card.Blob {
		if r.Body == nil {
			return card.Blob{}
		}
		return *r.Body
	}
	return a.Response.Status == b.Response.Status && bodyOf(a.Response) == bodyOf(b.Response) &&
		a.Response.Header.Get("Location") == b.Response.Header.Get("Location")
}

// byHeaders narrows a lineup by the headers that tell its entries apart. It
// gives a reason in place of a lineup when the request is like none of them.
func (m *Matcher) byHeaders(l *lineup, r Request) (*lineup, string) {
	isPage := r.Kind == card.KindDocument
	if alike := l.subset("page "+strconv.FormatBool(isPage), func(e *entry) bool {
		return m.exchange(e).Kind == card.KindDocument == isPage
	}); len(alike.entries) > 0 {
		l = alike
	}
	if len(l.entries) == 1 || !setsHeaders(r.Kind) {
		return l, ""
	}
	sent := headerValues(headerFields(r.Header))
	for _, name := range m.tellingHeaders(l).names {
		t := m.tellingHeaders(l)
		if len(t.holders[name]) < 2 {
			continue
		}
		key, entries := m.holdersOf(t, field{name: name, value: sent[name]}, m.epoch(r.At))
		if len(entries) == 0 {
			if hintHeader.MatchString(name) || m.imported() && sent[name] == "" {
				continue
			}
			recorded := headerValues(headerFields(m.exchange(l.entries[0]).Request.Header))[name]
			return l, name + ": " + showHeader(sent[name]) + ", recorded " + showHeader(recorded)
		}
		l = l.cached(name+key, func() *lineup { return &lineup{entries: entries} })
	}
	return l, ""
}

func showHeader(value string) string {
	if value == "" {
		return absent
	}
	return clip(value, 0)
}

// setsHeaders reports whether a page can choose the headers of such a request.
func setsHeaders(kind card.Kind) bool {
	switch kind {
	case card.KindScript, card.KindStylesheet, card.KindImage, card.KindFont, card.KindMedia, card.KindDocument, card.KindSourceMap:
		return false
	default:
		return true
	}
}

// holdersOf returns the entries that sent this header, and a name for that choice.
func (m *Matcher) holdersOf(t *tellingHeaders, f field, now int64) (string, []*entry) {
	for _, shape := range t.shapes[f.name] {
		contents, ok := shape.fill(f.value, func(i int, content string) bool { return m.minted(shape.holes[i], f, content, now) })
		if !ok {
			continue
		}
		asRecorded, settled := shape.literals[0], true
		for i, content := range contents {
			if old, tied := m.ties.olds[content]; tied && shape.holes[i].kind == holeRandom {
				content = old
			} else if shape.holes[i].kind != holeSecret {
				settled = false
			}
			asRecorded += content + shape.literals[i+1]
		}
		if holders := t.holders[f.name][asRecorded]; settled && len(holders) > 0 {
			return "=" + asRecorded, holders
		}
		if holders := t.holders[f.name][f.value]; len(holders) > 0 && shape.holes[0].kind == holeSecret {
			break
		}
		return "~" + shape.key(), t.shaped[f.name][shape.key()]
	}
	return "=" + f.value, t.holders[f.name][f.value]
}

// tieHeaders ties the minted values in the headers of a request to those of its exchange.
func (m *Matcher) tieHeaders(echo *Echo, e *entry, r Request, write bool) {
	x := m.exchange(e)
	if len(x.Minted) == 0 && !m.imported() {
		return
	}
	c, sent := m.cutterFor(x), headerValues(headerFields(r.Header))
	for _, recorded := range headerFields(x.Request.Header) {
		cut := c.template(recorded)
		if cut == nil {
			continue
		}
		f := field{name: recorded.name, value: sent[recorded.name]}
		contents, ok := cut.fill(f.value, func(i int, content string) bool {
			return content == cut.olds[i] || m.minted(cut.holes[i], f, content, m.epoch(r.At))
		})
		for i := 0; ok && i < len(contents); i++ {
			// A header does not decide the match, so it must not undo a tie that did.
			if old, tied := m.ties.olds[contents[i]]; tied && old != cut.olds[i] {
				echo.own.add(cut.olds[i], contents[i])
				continue
			}
			m.tie(echo, e, cut.olds[i:], []filled{{hole: cut.holes[i], field: f, content: contents[i]}}, write)
		}
	}
}
