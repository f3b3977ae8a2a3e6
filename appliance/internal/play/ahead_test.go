package play

import (
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

type countedBlobs struct {
	card.MemoryBlobs
	opened atomic.Int32
}

func (c *countedBlobs) Open(b card.Blob) (io.ReadCloser, error) {
	c.opened.Add(1)
	return c.MemoryBlobs.Open(b)
}

func TestHowOftenABodyIsUnpackedForThreeReads(t *testing.T) {
	for name, c := range map[string]struct {
		kind card.Kind
		size int64
		want int32
	}{
		"a script":            {card.KindScript, 100, 1},
		"a script past reach": {card.KindScript, mostAhead + 1, 3},
		"data":                {card.KindFetch, 100, 3},
	} {
		var packed countedBlobs
		text := strings.Repeat("x", 100)
		body, _ := card.PutBytes(&packed, []byte(text))
		body.Size = c.size // The card's word for the size decides, so no large body is needed.
		x := card.Exchange{Kind: c.kind, Response: &card.Response{Body: body}}
		bodies, stop := unpackAhead(t.Context(), &card.Card{Exchanges: []card.Exchange{x, x, {Kind: c.kind}}}, &packed)
		for range 3 {
			if got, err := card.ReadBlob(bodies, body); err != nil || string(got) != text {
				t.Errorf("%s: read %d bytes: %v", name, len(got), err)
			}
		}
		if stop(); packed.opened.Load() != c.want {
			t.Errorf("%s was unpacked %d times, want %d", name, packed.opened.Load(), c.want)
		}
	}
}

func TestAScriptThatCannotBeUnpackedFailsItsReader(t *testing.T) {
	lost := &card.Blob{SHA256: "abc", Size: 1}
	c := &card.Card{Exchanges: []card.Exchange{{Kind: card.KindScript, Response: &card.Response{Body: lost}}}}
	bodies, stop := unpackAhead(t.Context(), c, new(card.MemoryBlobs))
	defer stop()
	if _, err := card.ReadBlob(bodies, lost); err == nil || !strings.Contains(err.Error(), "abc") {
		t.Errorf("got %v", err)
	}
}
