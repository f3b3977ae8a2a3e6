package cardtext

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func TestOnlyWhatChangedDiffers(t *testing.T) {
	bodies := new(card.MemoryBlobs)
	capture := func(cart string, ms float64) *card.Card {
		c := &card.Card{Name: "cart\x1b[2J", Seed: cart, Journey: []card.Step{{Action: card.Click, Element: card.Element{Selector: "a > b"}}}}
		for kind, body := range map[card.Kind]string{card.KindScript: "code()", card.KindFetch: cart, card.KindXHR: "\xff"} {
			blob, _ := card.PutBytes(bodies, []byte(body))
			c.Exchanges = append(c.Exchanges, card.Exchange{
				Kind: kind, Start: card.Moment{MS: ms}, Request: card.Request{Method: "GET", URL: "/" + string(kind)},
				Response: &card.Response{Status: 200, Header: http.Header{"Etag": {cart}}, Body: blob},
			})
		}
		return c
	}
	before, err := Of(capture(`{"price":30,"quantity":2}`, 1), bodies)
	after, _ := Of(capture(`{"price":35,"quantity":2}`, 2), bodies)
	changed := slices.DeleteFunc(strings.Split(after, "\n"), func(line string) bool { return slices.Contains(strings.Split(before, "\n"), line) })
	if err != nil || !slices.Equal(changed, []string{`  <   "price": 35,`}) || strings.Replace(before, "30", "35", 1) != after {
		t.Errorf("%q changed, %v, in:\n%s", changed, err, after)
	}
	for _, want := range []string{`step {"action":"click","selector":"a > b"}`, "script GET /script -> 200\n  < 6 bytes, ", "xhr GET /xhr -> 200\n  < 1 bytes, "} {
		if !strings.Contains(after, want) {
			t.Errorf("%q is not in:\n%s", want, after)
		}
	}
	if strings.Contains(after, "\x1b") {
		t.Error("the card's text can steer a terminal")
	}
}
