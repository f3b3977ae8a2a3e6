package play

import (
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/reprobox/reprobox/cardstore/card"
)

// mostAhead is how many bytes of a card's code one run keeps unpacked.
const mostAhead = 32 << 20

// unpacked holds a card's scripts and style sheets, which a run reads for the page and again for its stacks and coverage.
type unpacked struct {
	card.Blobs
	files map[card.Blob]func() ([]byte, error)
}

// unpackAhead reads them in their recorded order, beside the replay, until stop is called.
func unpackAhead(ctx context.Context, c *card.Card, packed card.Blobs) (_ card.Blobs, stop func()) {
	u := unpacked{packed, map[card.Blob]func() ([]byte, error){}}
	var order []card.Blob
	left := int64(mostAhead)
	for _, x := range c.Exchanges {
		if x.Kind != card.KindScript && x.Kind != card.KindStylesheet || x.Response == nil {
			continue
		}
		if body := x.Response.Body; body != nil && body.Size <= left && u.files[*body] == nil {
			u.files[*body] = sync.OnceValues(func() ([]byte, error) { return card.ReadBlob(packed, body) })
			order, left = append(order, *body), left-body.Size
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	var reading sync.WaitGroup
	reading.Go(func() {
		for i := 0; i < len(order) && ctx.Err() == nil; i++ {
			_, _ = u.files[order[i]]() // Open gives the error to whoever needs the file.
		}
	})
	return u, func() {
		cancel()
		reading.Wait()
	}
}

func (u unpacked) Open(b card.Blob) (io.ReadCloser, error) {
	read := u.files[b]
	if read == nil {
		return u.Blobs.Open(b)
	}
	data, err := read()
	if err != nil {
		return nil, err
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}
