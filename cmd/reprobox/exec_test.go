package main

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func TestMoreMissesThanLinesAreExplained(t *testing.T) {
	for missed, explained := range map[int]bool{1: false, 7: true} {
		var log strings.Builder
		traffic := client.ProxyTraffic{Requests: 17, Missed: missed, Misses: []client.Miss{{Method: "GET", URL: "http://shop.test/gone"}}}
		printTraffic(term.NewPrinter(&log), traffic)
		if strings.Contains(log.String(), "listed once") != explained {
			t.Errorf("%d missed:\n%s", missed, &log)
		}
	}
}
