package model

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseDuration reads a duration that is not negative, such as 30s, 1h30m or 7d.
func ParseDuration(text string) (time.Duration, error) {
	const day, maxDays = 24 * time.Hour, 36500
	var total time.Duration
	rest := text
	if count, after, found := strings.Cut(text, "d"); found {
		days, err := strconv.ParseFloat(count, 64)
		if err == nil && days >= 0 && days <= maxDays {
			total, rest = time.Duration(days*float64(day)), "0s"+after
		}
	}
	more, err := time.ParseDuration(rest)
	if err != nil || more < 0 || total+more < 0 {
		return 0, fmt.Errorf("%q is not a duration; write one like 30s, 15m, 12h or 7d", text)
	}
	return total + more, nil
}
