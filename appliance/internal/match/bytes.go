package match

import (
	"fmt"
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

// reread gives the fields of a recording with their bytes, which a table does not keep.
type reread func(*entry) []field

func (m *Matcher) rereadRequest(e *entry) []field {
	x := m.exchange(e)
	body, err := card.ReadBlob(m.bodies, x.Request.Body)
	if err != nil {
		return nil // the miss then names the hashes
	}
	return meaningsOf(Request{Method: x.Request.Method, URL: x.Request.URL, Header: x.Request.Header, Body: body}, nil)[0].fields
}

// describe is String, but shows where bytes that are compared by their hash begin to differ.
func (d difference) describe(e *entry, again reread) string {
	if d.sent == nil || d.recorded == nil || !d.sent.hashed && !d.recorded.hashed {
		return d.String()
	}
	fields := again(e)
	at := slices.IndexFunc(fields, func(f field) bool { return f.name == d.name })
	if at < 0 {
		return d.String()
	}
	sent, recorded := d.sent.bytes(), fields[at].bytes()
	same := 0
	for same < len(sent) && same < len(recorded) && sent[same] == recorded[same] {
		same++
	}
	return fmt.Sprintf("%s from byte %d: %s, recorded %s", d.name, same, excerpt(sent, same), excerpt(recorded, same))
}

func (f field) bytes() []byte {
	if f.data != nil {
		return *f.data
	}
	return []byte(f.value)
}

// excerpt shows the bytes from an offset, as text if they are that.
func excerpt(data []byte, from int) string {
	const width = 16
	shown := data[from:min(len(data), from+width)]
	switch {
	case len(shown) == 0:
		return fmt.Sprintf("the end (%d bytes)", len(data))
	case slices.ContainsFunc(shown, func(b byte) bool { return b < ' ' || b > '~' }):
		return fmt.Sprintf("% x (of %d bytes)", shown, len(data))
	}
	return fmt.Sprintf("%q (of %d bytes)", shown, len(data))
}
