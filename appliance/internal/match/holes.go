package match

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// cutter makes templates of the values that one exchange sent.
type cutter struct {
	m      *Matcher
	minted *finder
	// now is when they were sent, in epoch milliseconds.
	now int64
}

var nothing = &finder{}

func (m *Matcher) cutterFor(x *card.Exchange) cutter {
	c := cutter{m: m, minted: nothing, now: m.epoch(x.Start)}
	if len(x.Minted) > 0 {
		c.minted = newFinder(x.Minted)
	}
	return c
}

func (m *Matcher) epoch(at card.Moment) int64 { return m.card.StartTime.UnixMilli() + int64(at.MS) }

// template returns nil for a value that must be sent as it was.
func (c cutter) template(f field) *template {
	if f.name == "method" || f.name == "origin" {
		return nil
	}
	var t template
	// A short stand-in may turn up in other text by chance.
	const distinctive = 8
	if c.m.standIns[f.value] && (len(f.value) >= distinctive || c.m.namesSecret(f)) {
		t.cut(f.value, 0, span{0, len(f.value)}, hole{kind: holeSecret})
		return &t
	}
	from := 0
	if !c.minted.empty() || !c.m.secrets.empty() {
		for _, at := range find(f.value, c.minted, c.m.secrets) {
			t.cut(f.value, from, at, c.holeFor(f.value[at.start:at.end]))
			from = at.end
		}
	}
	switch {
	case len(t.holes) > 0:
		return &t
	case c.m.imported():
		return c.guess(f)
	}
	return nil
}

func (m *Matcher) namesSecret(f field) bool {
	for _, r := range m.card.Redactions {
		if r.StandIn == f.value && strings.HasSuffix(strings.ToLower(f.name), strings.ToLower(r.Name)) {
			return true
		}
	}
	return false
}

func (c cutter) holeFor(old string) hole {
	if c.m.standIns[old] {
		return hole{kind: holeSecret}
	}
	if t, ok := parseInstant(old, c.now); ok {
		if t.ms >= c.m.card.StartTime.UnixMilli()-2000 && t.ms <= c.now+2*jQueryCount {
			return hole{kind: holeClock}
		}
		return hole{kind: holeClock, shift: t.shiftFrom(c.now)}
	}
	if decimalText.FindString(old) == old && !strings.HasPrefix(old, "0.") {
		return hole{kind: holeElapsed}
	}
	return hole{kind: holeRandom}
}

// mintedKey tells flattener which recorded names are minted.
func (c cutter) mintedKey(key string) bool {
	if c.minted.empty() || len(find(key, c.minted)) == 0 {
		return false
	}
	c.m.mintedKeys[key] = true
	return true
}

// minted reports whether the page of this run made content, as it made what the hole held.
func (m *Matcher) minted(h hole, f field, content string, now int64) bool {
	switch h.kind {
	case holeSecret, holeBuster:
		return true
	case holeClock:
		if t, ok := parseInstant(content, now); ok {
			return m.ledger.isReading(t.minus(h.shift), countedUp(f)) || m.imported() && isNear(t, now)
		}
	case holeElapsed:
		if ms, err := strconv.ParseFloat(content, 64); err == nil && m.ledger.isElapsed(ms) {
			return true
		}
	case holeRandom:
	}
	return m.ledger.isRandom(content)
}

var (
	busterName = regexp.MustCompile(`(?i)^query (?:_+|_t|_ts|_dc|_r|_cb|_rsc|cb|rnd|rand|nonce|no[-_]?cache|_?cache[-_]?(?:bust|break|kill)(?:er)?|bust)$`)
	// These names may also carry data, so the new value must be one that the page minted.
	mintedName = regexp.MustCompile(`(?i)[ .](?:(?:x-)?(?:request|req|trace|correlation|client[-_]?mutation)[-_]?id|rid|idempotency[-_]?key|nonce|random|state|code_challenge|code_verifier)$`)
	drawText   = regexp.MustCompile(`^0\.\d{10,}$`)
	jsonpName  = regexp.MustCompile(`^jQuery\d{12,}_\d{13}$`)
	timeText   = regexp.MustCompile(dateText.String() + `|\d+(?:\.\d+)?`)
)

// isNear reports whether an import's time can be a reading taken for a request sent at now.
func isNear(t instant, now int64) bool { return t.ms > now-10_000 && t.ms < now+5000 }

// guess makes a template for an import, of whose page nothing is known.
func (c cutter) guess(f field) *template {
	var t template
	whole := span{0, len(f.value)}
	switch {
	case f.value == "":
	case busterName.MatchString(f.name) || jsonpName.MatchString(f.value):
		t.cut(f.value, 0, whole, hole{kind: holeBuster})
	case drawText.MatchString(f.value) || len(f.value) >= 8 && mintedName.MatchString(f.name):
		t.cut(f.value, 0, whole, hole{kind: holeRandom})
	case len(f.value) >= 10 && len(f.value) <= maxText:
		from := 0
		for _, at := range timeText.FindAllStringIndex(f.value, -1) {
			if when, ok := parseInstant(f.value[at[0]:at[1]], c.now); ok && isNear(when, c.now) {
				t.cut(f.value, from, span{at[0], at[1]}, hole{kind: holeClock})
				from = at[1]
			}
		}
	}
	if len(t.holes) == 0 {
		return nil
	}
	return &t
}
