package match

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// instant is a time as a page spelled it.
type instant struct {
	ms int64
	// coarse is set for a spelling in whole seconds.
	coarse bool
}

const (
	minute = int64(60_000)
	day    = 24 * 60 * minute
	// farthestShift bounds how far from now a time that was computed from the clock may lie.
	farthestShift = 400 * day
	// jQueryCount is how far jQuery may have counted up from its one reading of the clock.
	jQueryCount = 10_000
)

var (
	dateText = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?` +
		`|[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT` +
		`|[A-Z][a-z]{2} [A-Z][a-z]{2} \d\d \d{4} \d\d:\d\d:\d\d GMT[+-]\d{4}`)
	dateLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", time.DateTime,
		"Mon, 02 Jan 2006 15:04:05 GMT", "Mon Jan 02 2006 15:04:05 GMT-0700"}
)

// parseInstant reads text as a time that is not far from now. A time without a
// zone is read as UTC, which makes it a reading shifted by the zone's offset.
func parseInstant(text string, now int64) (instant, bool) {
	within := func(t instant, span int64) (instant, bool) { return t, t.ms > now-span && t.ms < now+span }
	whole, _, hasFraction := strings.Cut(text, ".")
	if (len(whole) == 10 || len(whole) == 13) && strings.Trim(text, digits+".") == "" {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return instant{}, false
		}
		if len(whole) == 13 {
			return within(instant{ms: int64(value)}, farthestShift)
		}
		return within(instant{ms: int64(math.Round(value * 1000)), coarse: !hasFraction}, farthestShift)
	}
	if radix := clockRadix(len(text)); radix != 0 {
		ms, err := strconv.ParseInt(text, radix, 64)
		if err != nil {
			return instant{}, false
		}
		return within(instant{ms: ms}, day)
	}
	if len(text) >= len(time.DateTime) && strings.Count(text, ":") >= 2 {
		for _, layout := range dateLayouts {
			if t, err := time.Parse(layout, text); err == nil {
				return within(instant{ms: t.UnixMilli(), coarse: !hasFraction}, farthestShift)
			}
		}
	}
	return instant{}, false
}

// clockRadix is the base in which epoch milliseconds have this many digits, or 0.
func clockRadix(length int) int {
	switch length {
	case 8:
		return 36
	case 11:
		return 16
	}
	return 0
}

// shiftFrom is the whole number of minutes, in ms, between now and t: "seven days ago".
func (t instant) shiftFrom(now int64) int64 {
	return int64(math.Round(float64(t.ms-now)/float64(minute))) * minute
}

func (t instant) minus(ms int64) instant { return instant{ms: t.ms - ms, coarse: t.coarse} }

// countedUp is how far past a reading the value of this field may be.
func countedUp(f field) int64 {
	if f.name == "query _" || strings.Contains(f.value, "jQuery") {
		return jQueryCount
	}
	return 0
}
