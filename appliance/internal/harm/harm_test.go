package harm

import (
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

func TestAnErrorIsNewUnlessOnlyItsBuildDiffers(t *testing.T) {
	for _, c := range []struct {
		captured, thrown string
		isNew            bool
	}{
		{"TypeError: t.track is not a function", "TypeError: stats.track is not a function\n    at x", false},
		{"TypeError: t.track is not a function", "TypeError: t.save is not a function", true},
		{"TypeError: Cannot destructure property 'a' of 'e' as it is null.", "TypeError: Cannot destructure property 'a' of 'cart' as it is null.", false},
		{"TypeError: Cannot read properties of null (reading 'a')", "TypeError: Cannot read properties of null (reading 'b')", true},
		{"ReferenceError: ga is not defined", "ReferenceError: total is not defined", true},
		{"Error: late at 1767000000000", "Error: late at 1767000000017", false},
		{"Error: status 404", "Error: status 500", true},
		{"", "Error: the ad is late", false},
	} {
		held := &card.Card{Console: []card.ConsoleEntry{{Text: c.captured, Uncaught: true}}, Allow: card.Allow{Errors: []string{"ad is late"}}}
		run := evidence.Run{Console: []card.ConsoleEntry{{Text: c.thrown, Uncaught: true}, {Text: c.thrown, Uncaught: true}, {Text: "handled", Level: "error"}}}
		if got := Suspects(held, run); len(got) > 1 || (len(got) == 1) != c.isNew {
			t.Errorf("%q after %q: %v", c.thrown, c.captured, got)
		}
	}
}

func TestAMissedWriteIsHarmUnlessItIsAllowedOrOld(t *testing.T) {
	write := func(method, path string) evidence.Miss {
		return evidence.Miss{Method: method, URL: "https://shop.test" + path, Write: true}
	}
	run := evidence.Run{Misses: []evidence.Miss{write("DELETE", "/orders/7"), write("PUT", "/drafts/1"), write("POST", "/seen"), {Method: "GET", URL: "https://shop.test/a"}}}
	got := Without(Suspects(&card.Card{Allow: card.Allow{Writes: []string{"PUT /drafts/*"}}}, run), evidence.Run{Misses: run.Misses[2:]})
	if len(got) != 1 || got[0].Text != "DELETE https://shop.test/orders/7" {
		t.Errorf("got %v", got)
	}
}

func TestARepeatedWriteIsHarm(t *testing.T) {
	order := evidence.Request{Method: "POST", URL: "https://shop.test/orders"}
	again := order
	again.Repeated = true
	if got := Suspects(&card.Card{}, evidence.Run{Requests: []evidence.Request{order, again}}); len(got) != 1 || got[0].Kind != evidence.NewWrite {
		t.Errorf("got %v", got)
	}
}
