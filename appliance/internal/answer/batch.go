package answer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net/http"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
)

// slowest is the pick whose answer came last, or never: a batch is as late as that.
func slowest(c *card.Card, picks []match.Pick) match.Pick {
	ends := func(p match.Pick) float64 {
		if x := &c.Exchanges[p.Exchange]; x.Ending == card.EndComplete && x.Response != nil {
			return x.End.MS
		}
		return math.Inf(1)
	}
	last := picks[0]
	for _, p := range picks[1:] {
		if ends(p) > ends(last) {
			last = p
		}
	}
	return last
}

// regroup puts the answer together from those of single operations. When one
// of them was no GraphQL result, such as a gateway's error page, that is the answer.
func (s *Source) regroup(d *draft, result *match.Result) error {
	if d.ending != card.EndComplete {
		return nil
	}
	var answers [][]byte
	for _, pick := range result.Picks {
		part := s.recorded(pick)
		data, err := part.body.read()
		if err != nil {
			return fmt.Errorf("read the card's answer to %s: %w", s.card.Exchanges[pick.Exchange].Request.URL, err)
		}
		var batch []json.RawMessage
		if pick.Operation != match.NoOperation && json.Unmarshal(data, &batch) == nil && pick.Operation < len(batch) {
			data = batch[pick.Operation]
		} else if pick.Operation != match.NoOperation || !json.Valid(data) || part.Status >= http.StatusInternalServerError {
			d.Status, d.Header, d.Exchange = part.Status, part.Header, part.Exchange
			d.replaceBody(data)
			return nil
		}
		if pick.Exchange != *d.Exchange {
			for _, cookie := range part.Header.Values("Set-Cookie") {
				d.Header.Add("Set-Cookie", cookie)
			}
		}
		answers = append(answers, data)
	}
	d.Header.Del("Etag")
	if !result.Batch {
		d.replaceBody(answers[0])
		return nil
	}
	d.replaceBody(fmt.Appendf(nil, "[%s]", bytes.Join(answers, []byte(","))))
	return nil
}
