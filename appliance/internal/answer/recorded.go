package answer

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// fromCard drafts the answer that a match picked.
func (s *Source) fromCard(r Request, result *match.Result) (*draft, error) {
	pick := slowest(s.card, result.Picks)
	d := s.recorded(pick)
	d.Delivered = result.Delivered
	if d.Status == 0 && d.ending == card.EndOpen && strings.HasSuffix(r.Header.Get("Sec-Fetch-Dest"), "worker") {
		// A replay waits for each worker to start. A tab's HAR lists a shared worker's script in this way.
		return s.missed(r, &match.Miss{Reason: "the card has this worker's request, but not its script", Nearest: -1}), nil
	} else if d.Status == 0 {
		return d, nil
	}
	for _, values := range d.Header {
		for i, value := range values {
			values[i] = result.Echo.Text(value)
		}
	}
	if s.isOwnAlias(r.URL) {
		allowOrigin(r, d.Header)
	}
	if d.Status == http.StatusSwitchingProtocols {
		return s.accept(r, d, result)
	}
	if slice := result.Slice; slice != nil {
		d.Status, d.chunks, d.ending = slice.Status, nil, card.EndComplete
		d.body.offset, d.body.size = slice.Offset, slice.Size
		if d.Header.Del("Content-Range"); slice.ContentRange != "" {
			d.Header.Set("Content-Range", slice.ContentRange)
		}
		return d, nil
	}
	if result.Regrouped {
		if err := s.regroup(d, result); err != nil {
			return nil, err
		}
	}
	if err := d.echo(r, result.Echo); err != nil {
		return nil, fmt.Errorf("read the card's answer to %s: %w", r.URL, err)
	}
	return d, nil
}

// recorded drafts an exchange as it was.
func (s *Source) recorded(pick match.Pick) *draft {
	x := &s.card.Exchanges[pick.Exchange]
	timing := func(at card.Moment) Timing {
		t := Timing{DelayMS: max(0, at.MS-x.Start.MS)}
		if !pick.Again {
			t.Recorded = &at
		}
		return t
	}
	d := &draft{Answer: Answer{From: evidence.FromCard, Exchange: &pick.Exchange}, ending: x.Ending, end: timing(x.End)}
	if x.Response == nil {
		if d.ending == card.EndOpen {
			d.end = Timing{}
		} else {
			d.ending = card.EndFailed
		}
		return d
	}
	d.head = timing(x.Response.At)
	if x.Kind == card.KindScript || x.Kind == card.KindStylesheet {
		d.end.HeldMS = max(0, d.end.DelayMS-d.head.DelayMS)
	}
	holder := s.card.Exchanges[pick.Body].Response
	d.Status, d.Header, d.body = holder.Status, canonical(holder.Header), stored(s.bodies, holder.Body)
	if pick.Body != pick.Exchange {
		// A 304 updates the headers of the answer that it confirms.
		d.Header.Del("Set-Cookie")
		for name, values := range canonical(x.Response.Header) {
			if name != "Content-Length" && name != "Content-Type" {
				d.Header[name] = values
			}
		}
		d.ending = card.EndComplete
	} else {
		upTo := int64(0)
		for _, c := range x.Response.Chunks {
			upTo += c.Size
			d.chunks = append(d.chunks, chunk{timing(c.At), upTo})
		}
	}
	if d.Status == http.StatusNotModified && holder.Body != nil {
		d.Status = http.StatusOK // some tools write the cached body into the 304
	}
	if x.Ending == card.EndOpen {
		d.end = d.head
	}
	return d
}

// canonical copies a header, under the names that Get finds.
func canonical(header http.Header) http.Header {
	copied := make(http.Header, len(header))
	for _, name := range sortedNames(header) {
		for _, value := range header[name] {
			copied.Add(name, value)
		}
	}
	return copied
}
