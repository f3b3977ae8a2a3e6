package answer

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/reprobox/reprobox/cardstore/card"
)

// hopByHop describes one connection, not the message.
var hopByHop = []string{"Connection", "Keep-Alive", "Proxy-Connection", "Proxy-Authenticate", "Proxy-Authorization", "Te", "Trailer", "Transfer-Encoding", "Upgrade"}

// unsealing would make Chromium use another protocol, send reports or repeat a
// request, or describes bytes that are not the ones sent.
var unsealing = []string{"Alt-Svc", "Alternate-Protocol", "Nel", "Report-To", "Reporting-Endpoints", "Expect-Ct",
	"Public-Key-Pins", "Public-Key-Pins-Report-Only", "Critical-Ch", "Use-As-Dictionary", "Content-Encoding",
	"Sec-Websocket-Extensions", folderHeader}

var reportDirective = regexp.MustCompile(`(?i)(?:^|;)\s*report-(?:uri|to)\b[^;,]*`)

func sortedNames(header http.Header) []string { return slices.Sorted(maps.Keys(header)) }

func dropHopByHop(header http.Header) {
	for _, value := range header.Values("Connection") {
		for name := range strings.SplitSeq(value, ",") {
			header.Del(strings.TrimSpace(name))
		}
	}
	for _, name := range hopByHop {
		header.Del(name)
	}
}

func (s *Source) cleanHeader(r Request, header http.Header) {
	dropHopByHop(header)
	for _, name := range unsealing {
		header.Del(name)
	}
	maps.DeleteFunc(header, func(name string, _ []string) bool { return !httpguts.ValidHeaderFieldName(name) })
	for _, name := range []string{"Content-Security-Policy", "Content-Security-Policy-Report-Only"} {
		for i, policy := range header[name] {
			header[name][i] = strings.TrimLeft(reportDirective.ReplaceAllString(policy, ""), "; ")
		}
	}
	s.shiftDates(r, header)
}

// shiftDates moves what Chromium's network process compares with the real time.
// What a page can read stays on the card's clock, or two replays would differ.
func (s *Source) shiftDates(r Request, header http.Header) {
	sent, ok := parseDate(header.Get("Date"))
	if !ok {
		// Left out, it would be filled in with the real time.
		sent = s.card.StartTime.Add(time.Duration(r.At.MS) * time.Millisecond)
		header.Set("Date", formatDate(sent))
	}
	shift := s.now().Sub(s.card.StartTime)
	for i, cookie := range header["Set-Cookie"] {
		header["Set-Cookie"][i] = shiftCookie(cookie, sent, shift)
	}
	if r.Kind == card.KindFetch || r.Kind == card.KindXHR || r.Kind == card.KindOther || r.Kind == card.KindServer {
		return
	}
	for _, name := range []string{"Date", "Expires"} {
		if t, ok := parseDate(header.Get(name)); ok {
			header.Set(name, formatDate(t.Add(shift)))
		}
	}
}

var (
	expiresAttribute = regexp.MustCompile(`(?i);\s*expires\s*=([^;]*)`)
	maxAgeAttribute  = regexp.MustCompile(`(?i);\s*max-age\s*=`)
)

// shiftCookie keeps a cookie's lifetime. It adds Max-Age, because Chromium
// reads Expires against the Date header, which is not always shifted.
func shiftCookie(cookie string, sent time.Time, shift time.Duration) string {
	at := expiresAttribute.FindStringSubmatchIndex(cookie)
	if at == nil {
		return cookie
	}
	expires, ok := parseDate(cookie[at[2]:at[3]])
	if !ok {
		return cookie
	}
	if expires.After(sent) {
		cookie = cookie[:at[2]] + formatDate(expires.Add(shift)) + cookie[at[3]:]
	}
	if maxAgeAttribute.MatchString(cookie) {
		return cookie
	}
	return cookie + "; Max-Age=" + strconv.FormatInt(max(0, expires.Unix()-sent.Unix()), 10)
}

var dateLayouts = []string{"Mon, 2 Jan 2006 15:04:05 MST", "Mon, 2-Jan-2006 15:04:05 MST", "Mon, 2-Jan-06 15:04:05 MST", time.RFC1123Z, time.RFC850, time.ANSIC}

func parseDate(text string) (time.Time, bool) {
	if text = strings.TrimSpace(text); text != "" {
		for _, layout := range dateLayouts {
			if t, err := time.Parse(layout, text); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

func formatDate(t time.Time) string {
	if t.Year() > 9999 {
		t = time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC)
	}
	return t.UTC().Format(http.TimeFormat)
}
