package answer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"golang.org/x/net/http/httpguts"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

type overlay struct {
	evidence.Overlay
	label   string
	pattern match.Pattern
	patch   jsonpatch.Patch

	mu        sync.Mutex
	delivered int
	answers   []evidence.Overlaid
}

// addOverlays also tries each overlay on every recorded answer that it fits, so that a run does not start in vain.
func (s *Source) addOverlays(overlays []evidence.Overlay) error {
	for i, given := range overlays {
		o := &overlay{Overlay: given, label: "overlay " + strconv.Itoa(i+1)}
		if name := cmp.Or(given.Name, given.Pattern); name != "" {
			o.label = "overlay " + strconv.Quote(name)
		}
		if err := o.parse(len(s.card.Exchanges)); err != nil {
			return fmt.Errorf("%s: %w", o.label, err)
		}
		s.overlays = append(s.overlays, o)
	}
	if len(s.overlays) == 0 {
		return nil
	}
	fitted := map[*overlay]bool{}
	for i, x := range s.card.Exchanges {
		r := Request{Method: x.Request.Method, URL: x.Request.URL, Kind: x.Kind}
		fitting := s.overlaysFor(r, &i)
		if len(fitting) == 0 {
			continue
		}
		d := s.recorded(match.Pick{Exchange: i, Body: i})
		for _, o := range fitting {
			fitted[o] = true
			if d.Status == http.StatusNotModified {
				continue // its body is that of another exchange
			}
			if _, err := o.apply(r, d); err != nil {
				return err
			}
		}
	}
	for _, o := range s.overlays {
		if !fitted[o] {
			return fmt.Errorf("%s fits no exchange of the card: `reprobox inspect` lists their methods and URLs", o.label)
		}
	}
	return nil
}

func (o *overlay) parse(exchanges int) (err error) {
	switch {
	case o.Pattern == "" && o.Exchange == nil:
		return errors.New("it names no answer: give a pattern or an exchange")
	case o.Status != 0 && (o.Status < 200 || o.Status > 599):
		return fmt.Errorf("status %d is not one from 200 to 599", o.Status)
	case o.DelayMS < 0:
		return errors.New("delay_ms is negative: an answer can only be held longer")
	case len(o.Merge) > 0 && !json.Valid(o.Merge):
		return errors.New("merge is not JSON")
	case !o.patches() && o.Body == nil && o.Status == 0 && len(o.Headers) == 0 && o.DelayMS == 0 && !o.Drop:
		return errors.New("it changes nothing: give patch, merge, body, status, headers, delay_ms or drop")
	}
	for name, value := range o.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("header %q has a character that HTTP does not allow", name)
		}
	}
	if o.Exchange != nil {
		if err := checkExchange(*o.Exchange, exchanges); err != nil {
			return err
		}
	}
	if len(o.Patch) > 0 {
		if o.patch, err = jsonpatch.DecodePatch(o.Patch); err != nil {
			return fmt.Errorf("patch is not a list of JSON patch operations (RFC 6902): %w", err)
		}
	}
	if o.Pattern != "" {
		o.pattern, err = match.ParsePattern(o.Pattern)
	}
	return err
}

func (o *overlay) patches() bool { return len(o.Patch) > 0 || len(o.Merge) > 0 }

func (s *Source) overlaysFor(r Request, exchange *int) []*overlay {
	var fitting []*overlay
	for _, o := range s.overlays {
		if o.Exchange != nil && (exchange == nil || *exchange != *o.Exchange) {
			continue
		}
		// A pattern is meant for the request, not for its preflight.
		if o.Pattern == "" || o.pattern.Fits(r.Method, r.URL) && (r.Kind != card.KindPreflight || o.pattern.Method() != "") {
			fitting = append(fitting, o)
		}
	}
	return fitting
}

func (s *Source) applyOverlays(r Request, d *draft) error {
	if d.Quiet || d.From == evidence.FromMiss || d.From == evidence.FromBlocked {
		return nil
	}
	var applied []*overlay
	for _, o := range s.overlaysFor(r, d.Exchange) {
		changed, err := o.apply(r, d)
		if err != nil {
			return err
		}
		if changed {
			applied = append(applied, o)
		}
	}
	if len(applied) == 0 {
		return nil
	}
	told, err := overlaid(r, d, applied)
	if err != nil {
		return err
	}
	inner := d.Delivered
	d.Delivered = sync.OnceFunc(func() {
		if inner != nil {
			inner()
		}
		for _, o := range applied {
			o.note(told)
		}
	})
	return nil
}

// apply reports false when the answer has nothing that the overlay could change.
func (o *overlay) apply(r Request, d *draft) (bool, error) {
	if o.Status != 0 || o.Body != nil {
		if d.Status == 0 {
			d.Header, d.ending = http.Header{}, card.EndComplete
			allowOrigin(r, d.Header)
		}
		if d.Socket != nil && o.Status != 0 {
			d.Socket, d.ending, d.end = nil, card.EndComplete, d.head
		}
		if !hasBody(http.MethodGet, d.Status) && d.Socket == nil {
			d.Status = http.StatusOK
		}
		d.Status = cmp.Or(o.Status, d.Status)
	}
	if o.Body != nil {
		d.replaceBody([]byte(*o.Body))
	}
	if d.Status != 0 {
		// A redirect's answer is that of the next hop.
		if o.patches() && d.Status/100 != 3 {
			if err := o.patchBody(d); err != nil {
				return false, fmt.Errorf("%s does not apply to the answer of %s %s: %w; correct it or narrow its pattern", o.label, r.Method, r.URL, err)
			}
		} else if o.patches() && o.Status == 0 && len(o.Headers) == 0 && o.DelayMS == 0 && !o.Drop {
			return false, nil
		}
		for _, name := range slices.Sorted(maps.Keys(o.Headers)) {
			if d.Header.Set(name, o.Headers[name]); o.Headers[name] == "" {
				d.Header.Del(name)
			}
		}
	} else if o.DelayMS == 0 && !o.Drop {
		return false, nil
	}
	if o.Drop {
		d.Status, d.Header, d.Socket, d.ending = 0, nil, nil, card.EndFailed
		if d.head.DelayMS > 0 {
			d.end = d.head
		}
	}
	if o.DelayMS > 0 {
		d.delay(float64(o.DelayMS))
	}
	return true, nil
}

func (o *overlay) patchBody(d *draft) error {
	data, err := d.body.read()
	if err != nil {
		return err
	}
	if !json.Valid(data) {
		return errors.New("its body is not JSON")
	}
	if first := bytes.TrimSpace(data)[0]; len(o.Patch) > 0 && first != '{' && first != '[' {
		return errors.New("its body is one value, with no parts to patch; replace it with body")
	}
	if len(o.Patch) > 0 {
		options := jsonpatch.NewApplyOptions()
		options.EscapeHTML, options.AccumulatedCopySizeLimit = false, 64<<20
		if data, err = o.patch.ApplyWithOptions(data, options); err != nil {
			return err
		}
	}
	if len(o.Merge) > 0 {
		if data, err = jsonpatch.MergePatch(data, o.Merge); err != nil {
			return err
		}
	}
	d.replaceBody(data)
	return nil
}

// delay holds every part longer, and so takes it out of the recorded order.
func (d *draft) delay(ms float64) {
	later := func(t *Timing) { *t = Timing{DelayMS: t.DelayMS + ms} }
	later(&d.head)
	later(&d.end)
	for i := range d.chunks {
		later(&d.chunks[i].Timing)
	}
}

// Overlays tells how often each overlay has reached the page.
func (s *Source) Overlays() []evidence.Delivery {
	var deliveries []evidence.Delivery
	for _, o := range s.overlays {
		o.mu.Lock()
		deliveries = append(deliveries, evidence.Delivery{Name: o.Name, Pattern: o.Pattern, Delivered: o.delivered > 0, Count: o.delivered, Answers: slices.Clone(o.answers)})
		o.mu.Unlock()
	}
	return deliveries
}

// A run keeps this much of what an overlay delivered.
const mostOverlaid, longestOverlaid = 10, 8 << 10

// overlaid describes an answer as the page gets it.
func overlaid(r Request, d *draft, applied []*overlay) (evidence.Overlaid, error) {
	told := evidence.Overlaid{Method: r.Method, URL: r.URL, Status: d.Status}
	if d.Status == 0 || !slices.ContainsFunc(applied, func(o *overlay) bool { return o.Body != nil || o.patches() }) {
		return told, nil
	}
	body, err := d.body.read()
	told.Body, told.Cut = new(strings.ToValidUTF8(string(body[:min(len(body), longestOverlaid)]), "")), len(body) > longestOverlaid
	return told, err
}

func (o *overlay) note(told evidence.Overlaid) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.delivered++
	if len(o.answers) < mostOverlaid && !slices.ContainsFunc(o.answers, func(a evidence.Overlaid) bool { return reflect.DeepEqual(a, told) }) {
		o.answers = append(o.answers, told)
	}
}
