package tablog

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/cardedit"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// network gathers exchanges from DevTools' events, which may come in any order.
type network struct {
	blobs card.BlobStore
	// hops are in the order they were sent, and byID has those of each request, one for each redirect.
	hops []*hop
	byID map[string]*request
	// carried are the cookies that the browser had before the recording.
	carried  []cookie
	seenHost map[string]bool
	// epochMS turns DevTools' timestamps into ms since 1970.
	epochMS, lastAt float64
}

type request struct {
	hops []*hop
	// sent and got are the headers as they went over the network, with the cookies, for each hop in turn.
	sent, got []headers
	cookies   [][]associatedCookie
}

type hop struct {
	card.Exchange
	tab      int
	fragment string
	sent     []byte
	// got is the answer, and hasBody tells an empty one from one that was lost.
	got              []byte
	hasBody, wasText bool
	// lostPart is set when a part of the request's body is not known.
	lostPart bool
}

type headers map[string]string

// header splits the values that DevTools joins, and leaves out HTTP/2's own.
func (h headers) header() http.Header {
	header := http.Header{}
	for name, values := range h {
		if !strings.HasPrefix(name, ":") {
			header[http.CanonicalHeaderKey(name)] = strings.Split(values, "\n")
		}
	}
	return header
}

type associatedCookie struct {
	BlockedReasons []string
	Cookie         cookie
}

type response struct {
	Status  int
	Headers headers
	// Opcode and PayloadData are those of a socket's frame.
	Opcode      int
	PayloadData string
}

// event has the fields of every event of the domain Network that is read.
type event struct {
	RequestID, Type, URL, ErrorText, LoaderID string
	Timestamp, WallTime                       float64
	Canceled                                  bool
	Request                                   struct {
		URL, URLFragment, Method string
		Headers                  headers
		PostDataEntries          []struct{ Bytes *[]byte }
	}
	Response, RedirectResponse *response
	Headers                    headers
	AssociatedCookies          []associatedCookie
	Data, BufferedData         []byte
	Body, PostData             *string
	Base64Encoded              bool
}

func newNetwork(blobs card.BlobStore) network {
	return network{blobs: blobs, byID: map[string]*request{}, seenHost: map[string]bool{}}
}

func (n *network) take(l line) error {
	var e event
	if err := json.Unmarshal(l.Params, &e); err != nil {
		return err
	}
	if e.WallTime > 0 {
		n.epochMS = (e.WallTime - e.Timestamp) * 1000
	}
	at := card.Moment{MS: l.At}
	if n.lastAt = l.At; e.Timestamp > 0 && n.epochMS != 0 {
		at.MS = e.Timestamp*1000 + n.epochMS
	}
	r := n.byID[e.RequestID]
	if r == nil {
		if len(n.byID) >= card.MaxExchanges {
			return &card.LimitError{Limit: card.LimitExchanges, Max: card.MaxExchanges}
		}
		r = &request{}
		n.byID[e.RequestID] = r
	}
	switch name := strings.TrimPrefix(l.Method, "Network."); name {
	case "requestWillBeSentExtraInfo":
		r.sent, r.cookies = append(r.sent, e.Headers), append(r.cookies, e.AssociatedCookies)
	case "responseReceivedExtraInfo":
		r.got = append(r.got, e.Headers)
	case "requestWillBeSent":
		n.begin(r, e, l.Tab, at)
	case "webSocketCreated":
		e.Request.URL, e.Request.Method = e.URL, http.MethodGet
		n.begin(r, e, l.Tab, at).Kind = card.KindWebSocket
	default:
		if len(r.hops) > 0 {
			return r.hops[len(r.hops)-1].take(name, e, at, n.blobs)
		}
	}
	return nil
}

func (n *network) begin(r *request, e event, tab int, at card.Moment) *hop {
	if len(r.hops) > 0 && e.RedirectResponse != nil {
		// One event tells of both. The answer came first, so what the next request repeats is the server's.
		const earlierMS = 0.01
		last, answered := r.hops[len(r.hops)-1], card.Moment{MS: at.MS - earlierMS}
		last.answer(e.RedirectResponse, answered)
		last.Ending, last.End, last.hasBody = card.EndComplete, answered, true
	}
	h := &hop{tab: tab, fragment: e.Request.URLFragment, Exchange: card.Exchange{
		Kind: browser.KindOf(e.Type), Start: at, Ending: card.EndOpen,
		Request: card.Request{Method: e.Request.Method, URL: e.Request.URL, Header: e.Request.Headers.header()},
	}}
	switch {
	case h.Request.Header.Get("Access-Control-Request-Method") != "":
		h.Kind = card.KindPreflight
	case h.Kind == card.KindOther && e.LoaderID == "":
		h.Kind = card.KindScript // A worker's own script is loaded for no document.
	}
	for _, part := range e.Request.PostDataEntries {
		if h.lostPart = h.lostPart || part.Bytes == nil; part.Bytes != nil {
			h.sent = append(h.sent, *part.Bytes...)
		}
	}
	r.hops, n.hops = append(r.hops, h), append(n.hops, h)
	return h
}

func (h *hop) answer(r *response, at card.Moment) {
	h.Response = &card.Response{At: at, Status: r.Status, Header: r.Headers.header()}
}

func (h *hop) take(name string, e event, at card.Moment, blobs card.BlobStore) (err error) {
	switch {
	case e.Response != nil && (name == "responseReceived" || name == "webSocketHandshakeResponseReceived"):
		h.answer(e.Response, at)
	case e.Response != nil && strings.HasPrefix(name, "webSocketFrame"):
		return h.addMessage(*e.Response, name == "webSocketFrameSent", at, blobs)
	case name == "webSocketWillSendHandshakeRequest":
		h.Start, h.Request.Header = at, e.Request.Headers.header()
	case name == "getRequestPostData" && e.PostData != nil:
		h.sent, err = decode(*e.PostData, e.Base64Encoded)
		h.lostPart = h.lostPart && strings.HasPrefix(h.Request.Header.Get("Content-Type"), "multipart/")
	case name == "loadingFinished", name == "webSocketClosed" && h.Response != nil:
		h.Ending, h.End = card.EndComplete, at
	case name == "loadingFailed" && !e.Canceled, name == "webSocketClosed":
		h.Ending, h.End, h.Error = card.EndFailed, at, e.ErrorText
	case h.Response == nil:
	case name == "streamResourceContent":
		h.hasBody, h.got = true, append(e.BufferedData, h.got...)
		if len(e.BufferedData) > 0 {
			h.Response.Chunks = slices.Insert(h.Response.Chunks, 0, card.Chunk{At: h.Response.At, Size: int64(len(e.BufferedData))})
		}
	case name == "dataReceived" && len(e.Data) > 0:
		h.got, h.Response.Chunks = append(h.got, e.Data...), append(h.Response.Chunks, card.Chunk{At: at, Size: int64(len(e.Data))})
	case name == "getResponseBody" && e.Body != nil:
		h.got, err = decode(*e.Body, e.Base64Encoded)
		h.hasBody, h.wasText, h.Response.Chunks = true, !e.Base64Encoded, nil
	}
	return err
}

func decode(text string, isBase64 bool) ([]byte, error) {
	if isBase64 {
		return base64.StdEncoding.DecodeString(text)
	}
	return []byte(text), nil
}

func (h *hop) addMessage(frame response, fromClient bool, at card.Moment, blobs card.BlobStore) (err error) {
	const text, binary = 1, 2
	message := card.Message{At: at, FromClient: fromClient}
	switch frame.Opcode {
	case text:
		message.Text = frame.PayloadData
	case binary:
		var data []byte
		if data, err = decode(frame.PayloadData, true); err == nil {
			var blob card.Blob
			blob, err = blobs.Put(bytes.NewReader(data))
			message.Binary = &blob
		}
	default:
		return nil
	}
	h.Messages = append(h.Messages, message)
	return err
}

// firstPage is the load that a replay begins with, or nil.
func (n *network) firstPage() *hop {
	at := slices.IndexFunc(n.hops, func(h *hop) bool { return h.Kind == card.KindDocument && h.tab == 0 })
	if at < 0 || n.hops[at].Request.Method != http.MethodGet {
		return nil
	}
	return n.hops[at]
}

// fill gives c the exchanges from first on.
func (n *network) fill(c *card.Card, first *hop, moment func(atMS float64) card.Moment) error {
	cookies := map[*hop][]associatedCookie{}
	for _, r := range n.byID {
		for i, h := range r.hops {
			if i < len(r.sent) {
				h.Request.Header, cookies[h] = r.sent[i].header(), r.cookies[i]
			}
			if i < len(r.got) && h.Response != nil {
				h.Response.Header = r.got[i].header()
			}
		}
	}
	hops := slices.DeleteFunc(n.hops[slices.Index(n.hops, first):], func(h *hop) bool {
		// Other schemes are the browser's own.
		return !strings.HasPrefix(h.Request.URL, "http") && h.Kind != card.KindWebSocket
	})
	slices.SortStableFunc(hops[1:], func(a, b *hop) int { return cmp.Compare(a.Start.MS, b.Start.MS) })
	setSince := map[string]bool{}
	for _, h := range hops {
		n.noteCarried(h, cookies[h], setSince)
		if err := h.keepBodies(c, n.blobs); err != nil {
			return err
		}
		// The events of one exchange are stamped by several processes.
		latest := 0.0
		cardedit.EachMoment(&h.Exchange, func(m *card.Moment) {
			latest = max(latest, m.MS)
			*m = moment(latest)
		})
		c.Exchanges = append(c.Exchanges, h.Exchange)
	}
	return nil
}

// noteCarried takes the cookies of the first request to each host. Later ones also carry what the page's scripts wrote.
func (n *network) noteCarried(h *hop, cookies []associatedCookie, setSince map[string]bool) {
	if host := weburl.Host(h.Request.URL); !n.seenHost[host] && len(cookies) > 0 || h.Kind == card.KindDocument && !n.seenHost[host] {
		n.seenHost[host] = true
		for _, k := range cookies {
			// One for another path is still the browser's.
			usable := !slices.ContainsFunc(k.BlockedReasons, func(reason string) bool { return reason != "NotOnPath" })
			if usable && !setSince[k.Cookie.Name+"="+k.Cookie.Value] && !slices.ContainsFunc(n.carried, k.Cookie.isSame) {
				n.carried = append(n.carried, k.Cookie)
			}
		}
	}
	if h.Response != nil {
		for _, set := range (&http.Response{Header: h.Response.Header}).Cookies() {
			setSince[set.Name+"="+set.Value] = true
		}
	}
}

func (h *hop) keepBodies(c *card.Card, blobs card.BlobStore) (err error) {
	if h.lostPart {
		addLimitation(c, card.Limitation{Code: "missing_request_body", Detail: "Chrome did not tell the file that the page sent to " + weburl.Origin(h.Request.URL) + ", so a replay may miss that request"})
	}
	if h.Request.Body, err = card.PutBytes(blobs, h.sent); err != nil || h.Response == nil {
		return err
	}
	r := h.Response
	isEmpty := r.Status == http.StatusNoContent || r.Header.Get("Content-Length") == "0" || h.Request.Method == http.MethodHead ||
		slices.Contains([]card.Kind{card.KindPreflight, card.KindBeacon, card.KindWebSocket}, h.Kind)
	if r.BodyMissing = !h.hasBody && !isEmpty && h.Ending == card.EndComplete; r.BodyMissing {
		addLimitation(c, card.Limitation{Code: "missing_body", Detail: "the page left before Chrome told the answer from " + weburl.Origin(h.Request.URL) + weburl.Path(h.Request.URL)})
	}
	// Chrome hands text over as UTF-8, whatever it was sent as.
	if kind, params, err := mime.ParseMediaType(r.Header.Get("Content-Type")); err == nil && h.wasText && !strings.EqualFold(params["charset"], "utf-8") &&
		(params["charset"] != "" || kind == "text/html") {
		params["charset"] = "utf-8"
		r.Header.Set("Content-Type", mime.FormatMediaType(kind, params))
	}
	for _, name := range []string{"Content-Encoding", "Content-Length", "Transfer-Encoding", "Keep-Alive"} {
		r.Header.Del(name)
	}
	r.Chunks = intercept.KeptChunks(h.Exchange)
	r.Body, err = card.PutBytes(blobs, h.got)
	return err
}
