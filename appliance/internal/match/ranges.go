package match

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"

	"github.com/reprobox/reprobox/cardstore/card"
)

// Slice is the part of a recorded body that answers a request for another range.
type Slice struct {
	// Offset and Size place it in the recorded body.
	Offset, Size int64
	// Status is 206, 416 for a range past the end, or 200 when all of it was asked for.
	Status int
	// ContentRange is the header's value, empty with status 200.
	ContentRange string
}

var (
	rangeText        = regexp.MustCompile(`^bytes=(\d{0,18})-(\d{0,18})$`)
	contentRangeText = regexp.MustCompile(`^bytes (\d{1,18})-\d+/(\d{1,18})$`)
)

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// held says which bytes of a resource an exchange holds, and the size of the whole.
func held(x *card.Exchange) (start, size, total int64, ok bool) {
	r := x.Response
	if r == nil || r.Body == nil {
		return 0, 0, 0, false
	}
	if parts := contentRangeText.FindStringSubmatch(r.Header.Get("Content-Range")); parts != nil && r.Status == http.StatusPartialContent {
		return number(parts[1]), r.Body.Size, number(parts[2]), true
	}
	if x.Ending == card.EndComplete {
		return 0, r.Body.Size, r.Body.Size, r.Status == http.StatusOK
	}
	total = number(r.Header.Get("Content-Length"))
	return 0, r.Body.Size, total, r.Status == http.StatusOK && total >= r.Body.Size
}

// sliceOf cuts the wanted range from an exchange. With short, the slice may end
// early, which makes a media element ask for the rest.
func sliceOf(x *card.Exchange, wanted string, short bool) *Slice {
	start, size, total, ok := held(x)
	if !ok {
		return nil
	}
	if wanted == "" {
		if size != total {
			return nil
		}
		return &Slice{Size: size, Status: http.StatusOK}
	}
	parts := rangeText.FindStringSubmatch(wanted)
	if parts == nil || parts[1]+parts[2] == "" {
		return nil
	}
	first, last := number(parts[1]), total-1
	switch {
	case parts[1] == "":
		first = max(0, total-number(parts[2]))
	case parts[2] != "":
		last = min(last, number(parts[2]))
	}
	if first >= total {
		return &Slice{Status: http.StatusRequestedRangeNotSatisfiable, ContentRange: fmt.Sprintf("bytes */%d", total)}
	}
	if short {
		last = min(last, start+size-1)
	}
	if first < start || last >= start+size || last < first {
		return nil
	}
	return &Slice{Offset: first - start, Size: last - first + 1, Status: http.StatusPartialContent,
		ContentRange: fmt.Sprintf("bytes %d-%d/%d", first, last, total)}
}

// byRange narrows a lineup to the entries that were asked for the same range, or
// else hold it. cut is set when the answer must be sliced.
func (m *Matcher) byRange(l *lineup, r Request) (_ *lineup, cut bool, reason string) {
	wanted, media := r.Header.Get("Range"), r.Kind == card.KindMedia
	same := func(x *card.Exchange) bool {
		partial := x.Response != nil && x.Response.Status == http.StatusPartialContent
		return x.Request.Header.Get("Range") == wanted && (wanted != "" || !partial)
	}
	// A media element that broke off in the capture may read on this time.
	brokenOff := func(x *card.Exchange) bool { return media && wanted != "" && x.Ending == card.EndOpen }
	for i, rung := range []struct {
		keep func(*card.Exchange) bool
		cut  bool
	}{
		{func(x *card.Exchange) bool { return same(x) && !brokenOff(x) }, false},
		{func(x *card.Exchange) bool { return sliceOf(x, wanted, false) != nil }, true},
		{same, false},
		{func(x *card.Exchange) bool { return media && sliceOf(x, wanted, true) != nil }, true},
		{ignoresRange, false},
	} {
		key := "range " + strconv.Itoa(i) + strconv.FormatBool(media) + wanted
		if kept := l.subset(key, func(e *entry) bool { return rung.keep(m.exchange(e)) }); len(kept.entries) > 0 {
			return kept, rung.cut, ""
		}
	}
	return l, false, "header range: " + showHeader(wanted) + ", recorded " + showHeader(m.exchange(l.entries[0]).Request.Header.Get("Range"))
}

// ignoresRange reports whether any range would have had this answer, as with a redirect.
func ignoresRange(x *card.Exchange) bool {
	return x.Response != nil && x.Response.Status >= http.StatusMultipleChoices && x.Response.Status != http.StatusRequestedRangeNotSatisfiable
}

// bodyFor finds the exchange that holds the body which e's lacks: that of a 304
// whose validator this request does not send, or one that was not kept. It is
// the latest before e, or else the first after it.
func (m *Matcher) bodyFor(g *group, e *entry, r Request) (index int, reason string) {
	x := m.exchange(e)
	if x.Response == nil {
		return e.index, ""
	}
	status := x.Response.Status
	revalidated := status == http.StatusNotModified && (!sameValidator(x.Request.Header, r.Header) || m.imported())
	lost := x.Response.BodyMissing && status/100 == 2 && r.Method != http.MethodHead && r.Kind != card.KindBeacon && r.Kind != card.KindPreflight
	if !revalidated && !lost {
		return e.index, ""
	}
	whole := g.all.subset("whole", func(other *entry) bool {
		o := m.exchange(other)
		return o.Response != nil && o.Response.Status == http.StatusOK && !o.Response.BodyMissing && o.Ending == card.EndComplete
	})
	switch {
	case revalidated && x.Response.Body != nil:
		return e.index, ""
	case len(whole.entries) > 0 && !g.write:
		return whole.entries[max(whole.search(e.index)-1, 0)].index, ""
	case lost:
		return e.index, "the card has this exchange without its body"
	case sameValidator(x.Request.Header, r.Header):
		return e.index, ""
	}
	return e.index, "the card has only a 304 Not Modified for this, and not the cached body; record again with the cache off"
}

func sameValidator(recorded, sent http.Header) bool {
	for _, name := range []string{"If-None-Match", "If-Modified-Since"} {
		if value := sent.Get(name); value != "" {
			return value == recorded.Get(name)
		}
	}
	return false
}
