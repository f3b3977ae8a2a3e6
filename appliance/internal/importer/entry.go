package importer

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/reprobox/reprobox/cardstore/card"
)

// entry is an exchange whose moments still count from its own start.
type entry struct {
	card.Exchange
	number  int
	started time.Time
	cookies []jsonCookie
	// exact is set for an entry that reprobox exported, which needs no repair.
	exact bool
	// lostFile is a side file that could not be read.
	lostFile string
	// lostRequestBody is set when the tool left out what the page sent.
	lostRequestBody bool
	// cut is set when the tool kept only the start of the answer's body.
	cut bool
	// viaServiceWorker is set for a request as the page saw it, when a service worker answered.
	viaServiceWorker bool
}

func (e *entry) hasBody() bool { return e.Response != nil && e.Response.Body != nil }

func at(ms float64) card.Moment { return card.Moment{MS: max(ms, 0), Step: card.NoStep} }

// add takes one entry. A bad one is a warning; the error is the store's or a limit's.
func (a *archive) add(raw json.RawMessage) error {
	a.read++
	var h harEntry
	err := json.Unmarshal(raw, &h)
	address, onNetwork := networkURL(h.Request.URL)
	method := strings.ToUpper(strings.TrimSpace(h.Request.Method))
	switch {
	case method == http.MethodConnect && !strings.HasPrefix(address, "ws"): // a proxy's own tunnel
		return nil
	case h.Request.URL == "":
		a.warnings.add("entry %d is left out: it has no request URL", a.read)
		return nil
	case !onNetwork && isLocalURL(h.Request.URL):
		a.local++
		return nil
	case !onNetwork:
		a.warnings.add("entry %d is left out: %s is not a full http or WebSocket address", a.read, quote(h.Request.URL))
		return nil
	case !httpguts.ValidHeaderFieldName(method):
		a.warnings.add("entry %d (%s) is left out: it has no valid method", a.read, quote(address))
		return nil
	case len(a.entries) == card.MaxExchanges:
		return &card.LimitError{Limit: card.LimitExchanges, Max: card.MaxExchanges}
	}
	e := &entry{number: a.read, started: parseTime(h.Started), cookies: h.Request.Cookies, exact: h.Own != nil, viaServiceWorker: h.Response.ViaServiceWorker}
	e.Request = card.Request{Method: method, URL: address}
	e.Request.Header = a.headers(e, h.Request.Headers)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		a.warn(e, "its field %s is ignored, because it holds a JSON %s", wrong.Field, wrong.Value)
	}
	if e.started.IsZero() {
		a.warn(e, "its start time %s cannot be read, so it is placed by its position in the file", quote(h.Started))
	}
	if err := a.requestBody(e, &h.Request); err != nil {
		return err
	}
	if err := a.answer(e, &h); err != nil {
		return err
	}
	a.entries = append(a.entries, e)
	return nil
}

func (a *archive) warn(e *entry, format string, args ...any) {
	a.warnings.add("entry %d (%s %s): %s", e.number, e.Request.Method, quote(e.Request.URL), fmt.Sprintf(format, args...))
}

func isLocalURL(address string) bool {
	scheme, _, _ := strings.Cut(address, ":")
	return strings.Contains(scheme, "extension") || slices.Contains([]string{"data", "blob", "about", "chrome", "file", "devtools", "resource"}, scheme)
}

// networkURL spells an address as a browser sends it.
func networkURL(address string) (string, bool) {
	address, _, _ = strings.Cut(strings.TrimSpace(address), "#")
	scheme, rest, _ := strings.Cut(address, "://")
	scheme = strings.ToLower(scheme)
	port, ok := map[string]string{"http": ":80", "ws": ":80", "https": ":443", "wss": ":443"}[scheme]
	end := strings.IndexAny(rest+"/", "/?")
	host := strings.TrimSuffix(strings.ToLower(rest[strings.LastIndexByte(rest[:end], '@')+1:end]), port)
	rest = "/" + strings.TrimPrefix(rest[end:], "/")
	return scheme + "://" + host + rest, ok && card.CheckURL("http://"+host+rest) == nil
}

func parseTime(value string) time.Time {
	value = strings.Replace(strings.TrimSpace(value), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, value); err == nil && t.UTC().Year() >= 1970 && t.UTC().Year() < 2200 {
			return t.UTC()
		}
	}
	return time.Time{}
}

// headers drops pseudo headers, and splits the values that tools join with line breaks.
func (a *archive) headers(e *entry, pairs []harPair) http.Header {
	header := http.Header{}
	for _, pair := range pairs {
		for value := range strings.SplitSeq(string(pair.Value), "\n") {
			name, value := strings.TrimSpace(string(pair.Name)), strings.TrimSpace(value)
			if httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value) {
				header.Add(name, value)
			} else if !strings.HasPrefix(name, ":") {
				a.warn(e, "its header %s is left out: HTTP does not allow its name or value", quote(name))
			}
		}
	}
	return header
}

func (a *archive) answer(e *entry, h *harEntry) error {
	status, total := int(h.Response.Status), float64(h.Time)
	if total <= 0 {
		total = float64(max(h.Timings.Send, 0) + max(h.Timings.Wait, 0) + max(h.Timings.Receive, 0))
	}
	e.Start, e.End, e.Ending = at(0), at(total), card.EndComplete
	e.Error = string(cmp.Or(h.Response.Error, h.Response.FailureText))
	if status >= 100 && status <= 999 {
		e.Response = &card.Response{At: at(total - float64(max(h.Timings.Receive, 0))), Status: status, Header: a.headers(e, h.Response.Headers)}
		completeHeaders(e.Response, h)
	} else if status > 0 {
		a.warn(e, "%d is not an HTTP status, so the request fails in a replay", status)
		e.Error = cmp.Or(e.Error, "invalid status")
	}
	e.Kind = kindOf(e, h)
	if e.Kind == card.KindWebSocket {
		e.Request.Method = http.MethodGet
		if rest, ok := strings.CutPrefix(e.Request.URL, "http"); ok {
			e.Request.URL = "ws" + rest
		}
		if err := a.messages(e, h.Messages); err != nil {
			return err
		}
	} else if e.Response != nil {
		if err := a.responseBody(e, h); err != nil {
			return err
		}
	}
	if e.Ending = endingOf(e); h.Own != nil {
		e.restore(h.Own)
	}
	if e.Ending == card.EndOpen {
		e.End = card.Moment{}
	}
	if e.Ending != card.EndFailed {
		e.Error = ""
	}
	return nil
}

// completeHeaders adds what some tools give only outside the headers.
func completeHeaders(r *card.Response, h *harEntry) {
	if h.Own != nil {
		return
	}
	setMissing := func(name, value string) {
		if r.Header.Get(name) == "" && httpguts.ValidHeaderFieldValue(value) {
			r.Header.Set(name, value)
		}
	}
	if mimeType := h.Response.Content.MimeType; strings.Contains(mimeType, "/") {
		setMissing("Content-Type", mimeType)
	}
	if h.Response.RedirectURL != "" && isRedirect(r.Status) {
		setMissing("Location", h.Response.RedirectURL)
	}
	if r.Header.Get("Set-Cookie") == "" {
		for _, c := range h.Response.Cookies {
			cookie := http.Cookie{Name: string(c.Name), Value: string(c.Value), Path: c.Path, Domain: c.Domain, HttpOnly: c.HTTPOnly, Secure: c.Secure, Expires: parseTime(string(c.Expires))}
			if cookie.Valid() == nil {
				r.Header.Add("Set-Cookie", cookie.String())
			}
		}
	}
}

func isRedirect(status int) bool {
	return status >= http.StatusMultipleChoices && status < http.StatusBadRequest && status != http.StatusNotModified
}

func endingOf(e *entry) card.Ending {
	gaveUp := strings.Contains(strings.ToLower(e.Error), "abort") || strings.Contains(strings.ToLower(e.Error), "cancel")
	switch {
	case e.Response == nil && (e.Error == "" || gaveUp):
		return card.EndOpen
	case e.Response == nil, e.Error != "" && !gaveUp && !e.hasBody() && !isRedirect(e.Response.Status):
		return card.EndFailed
	case e.Kind == card.KindEventSource && e.Response.Status == http.StatusOK:
		return card.EndOpen
	case e.Response.Status == http.StatusSwitchingProtocols && !slices.ContainsFunc(e.Messages, func(m card.Message) bool { return m.Close != 0 }):
		return card.EndOpen
	}
	return card.EndComplete
}

func (e *entry) restore(own *harOwn) {
	e.Minted = own.Minted
	if own.Ending == card.EndOpen || own.Ending == card.EndFailed || own.Ending == card.EndComplete && e.Response != nil {
		e.Ending = own.Ending
	}
	if !e.hasBody() {
		return
	}
	left := e.Response.Body.Size
	for i, chunk := range own.Chunks {
		if chunk.Size < 0 || chunk.Size > left {
			return
		}
		left, own.Chunks[i].At = left-chunk.Size, at(chunk.At.MS)
	}
	if left == 0 {
		e.Response.Chunks = own.Chunks
	}
}

// since places a time that a tool gave in seconds or milliseconds since 1970.
func (e *entry) since(t number) card.Moment {
	const firstMilliseconds = 1e11
	ms := float64(t)
	if ms < firstMilliseconds {
		ms *= 1000
	}
	if e.started.IsZero() {
		return at(0)
	}
	return at(roundMS(ms - float64(e.started.UnixMicro())/1000))
}

func roundMS(ms float64) float64 { return math.Round(ms*100) / 100 }

func (a *archive) messages(e *entry, all []harMessage) error {
	var latest card.Moment
	for i, m := range all {
		latest = at(max(latest.MS, e.since(m.Time).MS))
		message := card.Message{At: latest, FromClient: m.Type == "send"}
		data, err := base64.StdEncoding.DecodeString(m.Data)
		switch {
		case m.Type != "send" && m.Type != "receive", m.Opcode > opClose, m.Opcode < 0: // errors, pings and pongs
			continue
		case m.Opcode == opClose && err == nil && len(data) >= 2:
			message.Close, message.Text = int(binary.BigEndian.Uint16(data)), string(data[2:])
		case m.Opcode == opClose:
			const normalClosure = 1000
			message.Close = normalClosure
		case m.Opcode != opBinary:
			message.Text = m.Data
		case err != nil:
			a.warn(e, "its binary message %d is left out: it is not base64", i+1)
			continue
		default:
			blob, err := a.blobs.Put(strings.NewReader(string(data)))
			if err != nil {
				return err
			}
			message.Binary = &blob
		}
		e.Messages = append(e.Messages, message)
	}
	if len(e.Messages) > 0 && e.Response != nil && !e.exact {
		// Tools give a socket's whole life as its time.
		e.Response.At.MS = min(e.Response.At.MS, e.Messages[0].At.MS)
		e.End.MS = max(e.End.MS, latest.MS)
	}
	return nil
}

// order sorts the entries by their start and makes all moments count from the first.
func (a *archive) order() {
	previous := time.Now().UTC().Truncate(time.Millisecond)
	if i := slices.IndexFunc(a.entries, func(e *entry) bool { return !e.started.IsZero() }); i >= 0 {
		previous = a.entries[i].started
	}
	for _, e := range a.entries {
		e.started = cmp.Or(e.started, previous)
		previous = e.started
	}
	slices.SortStableFunc(a.entries, func(x, y *entry) int { return x.started.Compare(y.started) })
	a.start = a.entries[0].started
	for _, e := range a.entries {
		offset := float64(e.started.Sub(a.start).Microseconds()) / 1000
		shift := func(m *card.Moment) { m.MS = roundMS(m.MS + offset) }
		shift(&e.Start)
		if e.Ending != card.EndOpen {
			shift(&e.End)
		}
		for i := range e.Messages {
			shift(&e.Messages[i].At)
		}
		if e.Response != nil {
			shift(&e.Response.At)
			for i := range e.Response.Chunks {
				shift(&e.Response.Chunks[i].At)
			}
		}
	}
}
