package card

import (
	"cmp"
	"maps"
	"slices"
)

// Blobs lists every blob that the card names, once each, ordered by hash.
func (c *Card) Blobs() []Blob {
	uses := c.blobUses()
	slices.SortFunc(uses, func(a, b Blob) int {
		return cmp.Or(cmp.Compare(a.SHA256, b.SHA256), cmp.Compare(a.Size, b.Size))
	})
	return slices.Compact(uses)
}

func (c *Card) blobUses() []Blob {
	uses := slices.Collect(maps.Values(c.Files))
	add := func(b *Blob) {
		if b != nil {
			uses = append(uses, *b)
		}
	}
	add(c.Picture)
	for i := range c.Exchanges {
		e := &c.Exchanges[i]
		add(e.Request.Body)
		if e.Response != nil {
			add(e.Response.Body)
		}
		for _, m := range e.Messages {
			add(m.Binary)
		}
	}
	return uses
}
