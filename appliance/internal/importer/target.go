package importer

import (
	"html"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// placeTargets gives each step its tab and frame. The Recorder names a popup and an
// iframe from another site alike, by their address, and only the HAR tells them apart.
func (a *archive) placeTargets(c *card.Card, flow Flow) error {
	if len(flow.targets) == 0 {
		return nil
	}
	framed, err := a.framedPages()
	if err != nil {
		return err
	}
	tabs := []string{c.URL}
	for i := range c.Journey {
		target, elsewhere := flow.targets[i]
		if !elsewhere {
			continue
		}
		frames, holder := a.framesAround(target, framed, c.Origin)
		step := &c.Journey[i]
		if len(frames) == 0 {
			if !slices.Contains(tabs[1:], target) {
				tabs = append(tabs, target)
			}
			step.Tab = 1 + slices.Index(tabs[1:], target)
			continue
		}
		step.Tab = max(0, slices.IndexFunc(tabs, func(address string) bool { return holder != "" && weburl.Origin(address) == weburl.Origin(holder) }))
		if step.Action.Navigates() {
			*step = card.Step{Action: card.Manual, Value: new("Open " + quote(*step.Value) + " in the frame " + quote(target) + " by hand: a journey navigates only tabs")}
			continue
		}
		step.Frame = strings.TrimSuffix(strings.Join(append(frames, step.Frame), " >> "), " >> ")
	}
	return nil
}

var frameSource = regexp.MustCompile(`(?i)<iframe\s[^<>]*?\bsrc\s*=\s*["']?([^"'\s>]+)`)

// framedPages holds the addresses that were loaded into a frame, as the browser's header or the markup says.
func (a *archive) framedPages() (map[string]bool, error) {
	framed := map[string]bool{}
	for _, e := range a.entries {
		if e.Kind != card.KindDocument {
			continue
		}
		if strings.HasSuffix(e.Request.Header.Get("Sec-Fetch-Dest"), "frame") {
			framed[e.Request.URL] = true
		}
		if !e.hasBody() {
			continue
		}
		body, err := card.ReadBlob(a.blobs, e.Response.Body)
		if err != nil {
			return nil, err
		}
		for _, m := range frameSource.FindAllSubmatch(body, -1) {
			framed[resolved(e.Request.URL, html.UnescapeString(string(m[1])))] = true
		}
	}
	return framed, nil
}

func resolved(base, reference string) string {
	if u, err := url.Parse(base); err == nil {
		if u, err = u.Parse(reference); err == nil {
			address, _ := networkURL(u.String())
			return address
		}
	}
	return ""
}

// framesAround lists the selectors of the frames that lead to a page, outermost first, and
// the address of the tab that holds them. There are none for a page that is in no frame.
func (a *archive) framesAround(address string, framed map[string]bool, ownOrigin string) (selectors []string, holder string) {
	const deepest = 10
	address, _ = networkURL(address)
	for len(selectors) < deepest {
		first := a.firstInItsFrame(address)
		if first >= 0 {
			address = a.entries[first].Request.URL
		}
		if !framed[address] {
			break
		}
		// Its src may lack the scheme, or have another query in a replay.
		source, _, _ := strings.Cut(address, "?")
		if source = strings.TrimPrefix(source, ownOrigin+"/"); strings.Contains(source, "://") {
			source = strings.TrimSuffix(source[strings.Index(source, "//"):], "/")
		}
		selectors = slices.Insert(selectors, 0, "iframe[src*="+strconv.Quote(source)+"]")
		if first < 0 {
			break
		}
		holder = a.entries[first].Request.Header.Get("Referer")
		outer := slices.IndexFunc(a.entries[:first], func(e *entry) bool {
			return holder != "" && framed[e.Request.URL] && weburl.Origin(holder) != ownOrigin && weburl.Origin(e.Request.URL) == weburl.Origin(holder)
		})
		if outer < 0 {
			break
		}
		address = a.entries[outer].Request.URL
	}
	return selectors, holder
}

// firstInItsFrame goes back over the redirects and the links of its own site that led to a page, since
// a frame's src stays as it was. It is -1 when the HAR lacks the page.
func (a *archive) firstInItsFrame(address string) int {
	at := slices.IndexFunc(a.entries, func(e *entry) bool { return e.Kind == card.KindDocument && e.Request.URL == address })
	for i := at - 1; i > a.startIndex; i-- {
		e, later := a.entries[i], a.entries[at].Request
		if e.Kind != card.KindDocument || e.Response == nil {
			continue
		}
		redirected := isRedirect(e.Response.Status) && resolved(e.Request.URL, e.Response.Header.Get("Location")) == later.URL
		linked := later.Header.Get("Referer") == e.Request.URL && weburl.Origin(e.Request.URL) == weburl.Origin(later.URL) &&
			e.Request.Header.Get("Sec-Fetch-Dest") == later.Header.Get("Sec-Fetch-Dest")
		if redirected || linked {
			at = i
		}
	}
	return at
}
