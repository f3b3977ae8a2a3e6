package recapture

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/cardedit"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// mostQuestions bounds the reads that an update sends besides the page's.
const mostQuestions = 50

// keepData guards against a backend whose data was repaired since the capture. The captured
// code would get the old data and changed code the new, and the data would pass for a fix.
//
// So each read that the changed code replaced is sent again. Where its answer is no longer the
// recorded one, and is that of a new request, the server does not tell the two requests apart,
// and the new one gets the recorded answer too. Any other change must leave the bug in place.
func keepData(ctx context.Context, parent *card.Card, again Capture, lacking map[int][]card.Exchange, asked map[int]bool) error {
	var added []*card.Exchange
	for _, place := range slices.Sorted(maps.Keys(lacking)) {
		for i := range lacking[place] {
			if x := &lacking[place][i]; isData(*x) {
				added = append(added, x)
			}
		}
	}
	if len(added) == 0 {
		return nil
	}
	today, changed := *parent, -1
	today.Exchanges = slices.Clone(parent.Exchanges)
	for _, index := range replacedReads(parent, again, asked) {
		old := parent.Exchanges[index]
		status, answer, err := again.Backend.ask(ctx, old, again.Blobs)
		if err != nil || status/100 != 2 && status != old.Response.Status || sameAnswer(again.Blobs, old, answer) {
			continue // A server that no longer takes the request tells nothing of its data.
		}
		if twin := slices.IndexFunc(added, func(x *card.Exchange) bool { return sameAnswer(again.Blobs, *x, answer) }); twin >= 0 {
			added[twin].Response = withBody(added[twin].Response, old.Response.Status, old.Response.Body)
			added = slices.Delete(added, twin, twin+1)
			continue
		}
		if old.Kind == card.KindServer && len(added) > 0 {
			// The card has the server's pages and not its code, so nothing can tell whether the bug is still in that data.
			return fault.Invalidf(model.CodeDataChanged, "the card was not updated: the backend now answers the server's call %s %s with other data, which could pass for a fix; "+
				"restore that data and update again, or remap the new call", old.Request.Method, old.Request.URL)
		}
		body, err := again.Blobs.Put(bytes.NewReader(answer))
		if err != nil {
			return err
		}
		today.Exchanges[index].Response, changed = withBody(old.Response, status, &body), index
	}
	if changed < 0 || len(added) == 0 {
		return nil
	}
	if run, err := again.Replay(ctx, &today); err != nil || run.Status != evidence.Passed {
		return err
	}
	if run, err := again.Replay(ctx, parent); err != nil || run.Status == evidence.Passed {
		return err
	}
	old, now := parent.Exchanges[changed].Request, added[0].Request
	return fault.Invalidf(model.CodeDataChanged, "the card was not updated: the backend now answers %s %s with data on which even the captured code passes, "+
		"so its answer to %s %s would hide the bug; restore the data, or give the new request the recorded answer with `edit --remap '%[3]s %[5]s*=%[6]d'`",
		old.Method, old.URL, now.Method, now.URL, weburl.Path(now.URL), changed)
}

// replacedReads lists the reads that the changed code no longer sends. A server's state is today's
// after the journey, so of a request that was sent several times only the last can be compared.
func replacedReads(parent *card.Card, again Capture, asked map[int]bool) (indexes []int) {
	matcher, seen := match.New(parent, again.Blobs, new(match.Ledger), false), map[string]bool{}
	for index, x := range slices.Backward(parent.Exchanges) {
		if !isData(x) || isRendered(parent, again.Card, x) {
			continue
		}
		body, err := card.ReadBlob(again.Blobs, x.Request.Body)
		key := x.Request.URL + " " + string(body)
		sendable := err == nil && !cardedit.HoldsStandIn(parent, key) &&
			matcher.PurposeOf(match.Request{Method: x.Request.Method, URL: x.Request.URL, Header: x.Request.Header, Body: body, Kind: x.Kind}) == match.Reads
		if sendable && !asked[index] && !seen[key] && len(indexes) < mostQuestions {
			indexes = append(indexes, index)
		}
		seen[key] = true
	}
	return indexes
}

func isData(x card.Exchange) bool {
	return (x.Kind == card.KindFetch || x.Kind == card.KindXHR || x.Kind == card.KindServer) && x.Response != nil && x.Ending == card.EndComplete
}

func withBody(response *card.Response, status int, body *card.Blob) *card.Response {
	changed := *response
	changed.Status, changed.Body, changed.Chunks = status, body, nil
	return &changed
}

func sameAnswer(blobs card.Blobs, x card.Exchange, answer []byte) bool {
	recorded, err := card.ReadBlob(blobs, x.Response.Body)
	return err == nil && (bytes.Equal(recorded, answer) || json.Valid(recorded) && json.Valid(answer) && jsonpatch.Equal(recorded, answer))
}
