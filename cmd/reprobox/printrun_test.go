package main

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func TestOnlyAMissOfDataComesWithARemedy(t *testing.T) {
	for _, c := range []struct {
		miss client.Miss
		want bool
	}{
		{client.Miss{URL: "/api/cart", Data: true}, true},
		{client.Miss{URL: "/analytics", Data: true, Report: true}, false},
		{client.Miss{URL: "/logo.png"}, false},
	} {
		var out strings.Builder
		printFindings(term.NewPrinter(&out), client.Run{Misses: []client.Miss{c.miss}})
		if strings.Contains(out.String(), "capture --update") != c.want {
			t.Errorf("a miss of %s prints\n%s", c.miss.URL, out.String())
		}
	}
}
