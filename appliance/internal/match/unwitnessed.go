package match

import (
	"strconv"
	"strings"
	"time"
	"unicode"
)

// UnwitnessedLedger is the ledger of a browser whose pages report nothing. Where
// the capture's page minted a value, any value of the same form then passes as minted.
func UnwitnessedLedger() *Ledger { return &Ledger{unwitnessed: true} }

// looksMinted judges content by its form alone. now is the card's time; the page
// may keep that or the real one.
func (m *Matcher) looksMinted(h hole, old, content string, now int64) bool {
	if !m.ledger.unwitnessed {
		return false
	}
	switch h.kind {
	case holeClock:
		today := time.Now().UnixMilli()
		return isReadingBetween(content, h.shift, m.card.StartTime.UnixMilli(), now) ||
			isReadingBetween(content, h.shift, today-(now-m.card.StartTime.UnixMilli()), today)
	case holeElapsed:
		_, err := strconv.ParseFloat(content, 64)
		return err == nil
	case holeRandom:
		return sameForm(old, content)
	default:
		return false
	}
}

func isReadingBetween(content string, shift, from, to int64) bool {
	t, ok := parseInstant(content, to)
	return ok && t.ms-shift > from-minute && t.ms-shift < to+minute
}

// sameForm allows for the few trailing digits by which spelled-out draws differ in length.
func sameForm(old, content string) bool {
	const slack, shortestDraw, fixedWidth = 3, 9, 24
	punctuation := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return -1
			}
			return r
		}, text)
	}
	// Base64 and nanoid draw their punctuation too.
	drawn := func(text string) bool { return strings.Trim(punctuation(text), "-_+/=") == "" }
	if len(old) == len(content) {
		return punctuation(old) == punctuation(content) || strings.Count(old, "-") != 4 && len(old) > shortestDraw && drawn(old) && drawn(content)
	}
	return len(old) >= shortestDraw && len(old) < fixedWidth && punctuation(old) == punctuation(content) &&
		max(len(old)-len(content), len(content)-len(old)) <= slack
}
