package match

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// MarkMinted fills Exchange.Minted at the end of a capture, from what the page was handed.
func MarkMinted(exchanges []card.Exchange, blobs card.Blobs, l *Ledger) error {
	start := l.firstReading()
	for i := range exchanges {
		x := &exchanges[i]
		marks := map[string]bool{}
		now := start + int64(x.Start.MS)
		mintedKey := func(key string) bool { return len(l.scan(field{value: key}, now)) > 0 }
		note := func(fields []field) {
			for _, f := range fields {
				for _, part := range l.scan(f, now) {
					marks[part] = true
				}
			}
		}
		meanings, err := recordedMeanings(x, blobs, mintedKey)
		if err != nil {
			return err
		}
		for _, m := range meanings {
			note(m.fields)
		}
		note(headerFields(x.Request.Header))
		for _, message := range x.Messages {
			if !message.FromClient {
				continue
			}
			data, err := MessageData(blobs, message)
			if err != nil {
				return unreadable(x, err)
			}
			now = start + int64(message.At.MS)
			note(messageFields(data, mintedKey))
		}
		x.Minted = slices.Sorted(maps.Keys(marks))
	}
	return nil
}

// firstReading stands in for the capture's start, which it follows by the time
// that the page took to load.
func (l *Ledger) firstReading() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.clock) == 0 {
		return 0
	}
	return slices.Min(slices.Collect(maps.Keys(l.clock)))
}

// headerFields lists the headers that a page can set.
func headerFields(header http.Header) []field {
	var fields []field
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if lowered := strings.ToLower(name); !browserHeader.MatchString(lowered) {
			fields = append(fields, field{name: "header " + lowered, value: strings.Join(header[name], ", ")})
		}
	}
	return fields
}

// MessageData returns a socket message's payload.
func MessageData(blobs card.Blobs, m card.Message) ([]byte, error) {
	if m.Binary == nil {
		return []byte(m.Text), nil
	}
	return card.ReadBlob(blobs, m.Binary)
}

func unreadable(x *card.Exchange, err error) error {
	return fmt.Errorf("read what the page sent to %s: %w", x.Request.URL, err)
}
