package match

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// span is a part of a text.
type span struct{ start, end int }

// scanner finds the minted parts of one field. The surest tests come first, and
// each leaves alone what an earlier one took.
type scanner struct {
	ledger *Ledger
	field  field
	// now is when the field was sent, in epoch milliseconds.
	now   int64
	taken []bool
	found []span
}

// scan returns the minted parts of a field's value, in order.
func (l *Ledger) scan(f field, now int64) []string {
	if len(f.value) < shortestMark || len(f.value) > maxText {
		return nil
	}
	s := scanner{ledger: l, field: f, now: now, taken: make([]bool, len(f.value))}
	s.wholes()
	for _, word := range words(f.value, isAlphanumeric) {
		s.clocksIn(word)
	}
	s.randoms()
	slices.SortFunc(s.found, func(a, b span) int { return a.start - b.start })
	parts := make([]string, len(s.found))
	for i, at := range s.found {
		parts[i] = f.value[at.start:at.end]
	}
	return parts
}

func (s *scanner) try(at span, minted func(string) bool) bool {
	if slices.Contains(s.taken[at.start:at.end], true) || !minted(s.field.value[at.start:at.end]) {
		return false
	}
	for i := at.start; i < at.end; i++ {
		s.taken[i] = true
	}
	s.found = append(s.found, at)
	return true
}

var (
	decimalText = regexp.MustCompile(`\d+\.\d+`)
	timingName  = regexp.MustCompile(`(?i)(?:[ .](?:t|ts|_|at)|time|timestamp|now|elapsed|perf)$`)
)

// wholes takes what has punctuation inside.
func (s *scanner) wholes() {
	each := func(hint string, expr *regexp.Regexp, minted func(string) bool) {
		if strings.Contains(s.field.value, hint) {
			for _, at := range expr.FindAllStringIndex(s.field.value, -1) {
				s.try(span{at[0], at[1]}, minted)
			}
		}
	}
	each("-", uuidText, s.isRandom)
	each(":", dateText, s.isClock)
	each(".", decimalText, func(text string) bool { return s.isClock(text) || s.isElapsed(text) || s.isRandom(text) })
}

func (s *scanner) isRandom(text string) bool {
	s.ledger.mu.Lock()
	defer s.ledger.mu.Unlock()
	return s.ledger.rolled().made(text, marginWord)
}

// isElapsed wants a name that speaks of time, unless the number is too long to be a price.
func (s *scanner) isElapsed(text string) bool {
	const telling = 8
	ms, err := strconv.ParseFloat(text, 64)
	return err == nil && len(text) >= shortestMark && s.ledger.isElapsed(ms) &&
		(len(text) >= telling || timingName.MatchString(s.field.name))
}

func (s *scanner) isClock(text string) bool {
	t, ok := parseInstant(text, s.now)
	if !ok {
		return false
	}
	if s.ledger.isReading(t, countedUp(s.field)) {
		return true
	}
	shift := t.shiftFrom(s.now)
	read := t.minus(shift)
	// Whole seconds meet a reading by chance so often that the shift must be round and the reading fresh.
	const fresh = 4000
	if t.coarse && (shift%(5*minute) != 0 || read.ms < s.now-fresh || read.ms > s.now+fresh) {
		return false
	}
	// A time on the full minute was picked or rounded, not computed from a reading.
	return (t.coarse || t.ms%minute != 0) && s.ledger.isReading(read, 0)
}

func (s *scanner) isExactClock(text string) bool {
	t, ok := parseInstant(text, s.now)
	return ok && s.ledger.isReading(t, 0)
}

func (s *scanner) clocksIn(word span) {
	text := s.field.value[word.start:word.end]
	if len(text) < 8 || len(text) > longestWord {
		return
	}
	for _, run := range words(text, isDigit) {
		s.try(span{word.start + run.start, word.start + run.end}, s.isClock)
	}
	for _, radix := range []int{10, 16, 36} {
		now := strconv.FormatInt(s.now, radix)
		// The first digits change too slowly to differ, but for a carry.
		before := strconv.FormatInt(s.now-day, radix)
		for at := word.start; at+len(now) <= word.end; at++ {
			if first := s.field.value[at] | ' '; first == now[0] || first == before[0] {
				s.try(span{at, at + len(now)}, s.isExactClock)
			}
		}
	}
}

// longestWord is the length above which a word is content, such as an encoded file.
const longestWord = 1024

// randoms tries words and what continues on the tape, the longest first, so
// that an id with punctuation in it is not taken in pieces.
func (s *scanner) randoms() {
	s.ledger.mu.Lock()
	defer s.ledger.mu.Unlock()
	d, text := s.ledger.rolled(), s.field.value
	var candidates []span
	for _, isPart := range []func(byte) bool{isBase64, isURLSafe, isAlphanumeric, isDigit} {
		for _, word := range words(text, isPart) {
			if size := word.end - word.start; size >= gram && size <= longestWord {
				candidates = append(candidates, word)
			}
		}
	}
	for at, reached := 0, 0; at+gram <= len(text); at++ {
		if s.taken[at] || reached-at > longestWord/8 {
			continue
		}
		end := at + d.tape.longest(text[at:])
		if next := slices.Index(s.taken[at:end], true); next >= 0 {
			end = at + next
		}
		if end-at >= gram && end > reached {
			candidates, reached = append(candidates, span{at, end}), end
		}
	}
	slices.SortFunc(candidates, func(a, b span) int { return cmp.Or((b.end-b.start)-(a.end-a.start), a.start-b.start) })
	for _, at := range slices.Compact(candidates) {
		margin := float64(marginInside)
		if s.isEdge(at.start-1) && s.isEdge(at.end) {
			margin = marginWord
		}
		s.try(at, func(part string) bool { return d.made(part, margin) })
	}
}

func (s *scanner) isEdge(at int) bool {
	return at < 0 || at >= len(s.taken) || s.taken[at] || !isAlphanumeric(s.field.value[at])
}

func words(text string, isPart func(byte) bool) []span {
	var found []span
	for at := 0; at < len(text); at++ {
		start := at
		for at < len(text) && isPart(text[at]) {
			at++
		}
		if at > start {
			found = append(found, span{start, at})
		}
	}
	return found
}

func isDigit(c byte) bool        { return c >= '0' && c <= '9' }
func isAlphanumeric(c byte) bool { return isDigit(c) || c|' ' >= 'a' && c|' ' <= 'z' }
func isURLSafe(c byte) bool      { return isAlphanumeric(c) || c == '-' || c == '_' }
func isBase64(c byte) bool       { return isAlphanumeric(c) || c == '+' || c == '/' || c == '=' }
