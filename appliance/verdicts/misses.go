package verdicts

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// newDataMiss finds a read that only after lacks; a write is harm or allowed. It compares reasons too:
// two requests to one URL may differ in their
// bodies. Readings of the clock do not count, since other code sends at other times.
func newDataMiss(start time.Time, before, after evidence.Run) *evidence.Miss {
	const slack = 10 * time.Second // jQuery counts up from its one reading.
	from, to := start.Add(-time.Second), start.Add(time.Duration(max(before.PageMS, after.PageMS))*time.Millisecond+slack)
	identity := func(miss evidence.Miss) string {
		return spelledTime.ReplaceAllStringFunc(miss.Method+" "+miss.URL+" "+miss.Reason, func(text string) string {
			if t := parseSpelledTime(text); t.After(from) && t.Before(to) {
				return "now"
			}
			return text
		})
	}
	known := map[string]bool{}
	for _, miss := range before.Misses {
		known[identity(miss)] = true
	}
	for _, miss := range after.Misses {
		if miss.Data && !miss.Write && !miss.Report && !known[identity(miss)] {
			return &miss
		}
	}
	return nil
}

var spelledTime = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d(?::|%3A)\d\d(?::|%3A)\d\d(?:\.\d+)?Z|\d{10,}(?:\.\d+)?`)

// parseSpelledTime reads an ISO time, or seconds or milliseconds since 1970. Anything else is the zero time.
func parseSpelledTime(text string) time.Time {
	whole, _, _ := strings.Cut(text, ".")
	switch count, err := strconv.ParseInt(whole, 10, 64); {
	case err == nil && len(whole) == 10:
		return time.Unix(count, 0)
	case err == nil && len(whole) == 13:
		return time.UnixMilli(count)
	}
	t, _ := time.Parse(time.RFC3339, strings.ReplaceAll(text, "%3A", ":"))
	return t
}
