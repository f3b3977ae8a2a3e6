package variant

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Bake writes overlays into a card's exchanges, as if the server had answered so.
// run is a run of the card with those overlays, and gives the order of its answers.
func Bake(c *card.Card, blobs card.BlobStore, overlays []evidence.Overlay, run evidence.Run) error {
	held := map[int]bool{}
	for _, o := range overlays {
		for i := range c.Exchanges {
			if !fits(o, i, c.Exchanges[i]) {
				continue
			}
			if err := bake(c.Exchanges[:i+1], blobs, o); err != nil {
				return fmt.Errorf("changing the answer of %s: %w", c.Exchanges[i].Request.URL, err)
			}
			held[i] = held[i] || o.DelayMS > 0
		}
	}
	keepOrder(c, held, run)
	return nil
}

func fits(o evidence.Overlay, index int, x card.Exchange) bool {
	if o.Exchange != nil && *o.Exchange != index {
		return false
	}
	if o.Pattern == "" {
		return true
	}
	pattern, err := match.ParsePattern(o.Pattern)
	return err == nil && pattern.Fits(x.Request.Method, x.Request.URL) && (x.Kind != card.KindPreflight || pattern.Method() != "")
}

// bake changes the last of the exchanges.
func bake(exchanges []card.Exchange, blobs card.BlobStore, o evidence.Overlay) error {
	x := &exchanges[len(exchanges)-1]
	if x.Ending == card.EndOpen && (o.Drop || o.Status != 0 || o.Body != nil) {
		x.Ending, x.End = card.EndComplete, x.Start
		if x.Response != nil {
			x.End = x.Response.At
		}
	}
	if x.Response == nil && (o.Status != 0 || o.Body != nil) {
		x.Response, x.Ending, x.Error = &card.Response{At: x.End, Status: http.StatusOK}, card.EndComplete, ""
	}
	if o.Drop {
		x.Response, x.Messages, x.Ending, x.Error = nil, nil, card.EndFailed, "the connection was dropped"
	}
	delay(x, float64(o.DelayMS))
	r := x.Response
	if r == nil {
		return nil
	}
	if r.Header == nil {
		r.Header = http.Header{}
	}
	for name, value := range o.Headers {
		if r.Header.Set(name, value); value == "" {
			r.Header.Del(name)
		}
	}
	isRedirect := r.Status/100 == 3 && r.Status != http.StatusNotModified
	if o.Body != nil || len(o.Patch)+len(o.Merge) > 0 && !isRedirect {
		body, err := changedBody(blobs, bodyOf(exchanges), o)
		if err != nil {
			return err
		}
		if r.Body, err = card.PutBytes(blobs, body); err != nil {
			return err
		}
		r.Chunks, r.BodyMissing = nil, false
		r.Header.Del("Content-Length")
		if r.Status == http.StatusNotModified || r.Status == http.StatusNoContent {
			r.Status = http.StatusOK
		}
	}
	r.Status = cmp.Or(o.Status, r.Status)
	return nil
}

func changedBody(blobs card.Blobs, recorded *card.Blob, o evidence.Overlay) ([]byte, error) {
	body, err := card.ReadBlob(blobs, recorded)
	if o.Body != nil {
		body = []byte(*o.Body)
	}
	if err == nil && len(o.Patch) > 0 {
		var patch jsonpatch.Patch
		if patch, err = jsonpatch.DecodePatch(o.Patch); err == nil {
			options := jsonpatch.NewApplyOptions()
			options.EscapeHTML = false
			body, err = patch.ApplyWithOptions(body, options)
		}
	}
	if err == nil && len(o.Merge) > 0 {
		body, err = jsonpatch.MergePatch(body, o.Merge)
	}
	return body, err
}

// delay also unties the answer from its step, so that the next does not wait for it.
func delay(x *card.Exchange, ms float64) {
	if ms <= 0 {
		return
	}
	later := func(m *card.Moment) { m.MS, m.Step = m.MS+ms, card.NoStep }
	if x.Ending != card.EndOpen {
		later(&x.End)
	}
	if x.Response != nil {
		later(&x.Response.At)
		for i := range x.Response.Chunks {
			later(&x.Response.Chunks[i].At)
		}
	}
}

// keepOrder moves each held answer behind those that came before it in the run.
// A replay releases answers in the order of the capture's clock, which is not the page's.
func keepOrder(c *card.Card, held map[int]bool, run evidence.Run) {
	for range held {
		for _, late := range run.Requests {
			if late.Exchange == nil || late.EndMS == nil || !held[*late.Exchange] {
				continue
			}
			x := &c.Exchanges[*late.Exchange]
			for _, early := range run.Requests {
				if early.Exchange != nil && *early.Exchange != *late.Exchange && early.EndMS != nil && *early.EndMS < *late.EndMS {
					begins := x.End.MS
					if x.Response != nil {
						begins = x.Response.At.MS
					}
					delay(x, c.Exchanges[*early.Exchange].End.MS+1-begins)
				}
			}
		}
	}
}

// FirstURL is that of the first exchange that one of the overlays changes.
func FirstURL(c *card.Card, overlays []evidence.Overlay) string {
	for i, x := range c.Exchanges {
		if slices.ContainsFunc(overlays, func(o evidence.Overlay) bool { return fits(o, i, x) }) {
			return x.Request.URL
		}
	}
	return ""
}
