package brief

import (
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/api/client"
)

func TestThePagesOfAReplyAreShortAndHoldAllOfIt(t *testing.T) {
	whole := client.Reply{Source: "a.js:1", Frames: []string{"hash"}}
	for i := range 500 {
		whole.Hits = append(whole.Hits, client.Hit{Step: i, Value: strings.Repeat("x", i%400)})
	}
	var hits []client.Hit
	for page := ReplyOf(whole, 0); ; page = ReplyOf(whole, page.Next) {
		if size(page) > replyBytes+200 || page.Total != 500 || page.Frames != nil {
			t.Fatalf("a page has %d bytes, of a total of %d", size(page), page.Total)
		}
		if hits = append(hits, page.Hits...); page.Next == 0 {
			break
		}
	}
	if !slices.Equal(hits, whole.Hits) {
		t.Errorf("the pages hold %d hits", len(hits))
	}
	if text, _ := JSON(ReplyOf(client.Reply{Hits: []client.Hit{}}, 0)); string(text) != `{"hits":[],"replays":0}` {
		t.Errorf("a line that never ran gave %s", text)
	}
}
