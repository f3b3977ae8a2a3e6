package schedule

import (
	"net/http"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/answer"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// load is one request, from both ends: as the page sees it through DevTools,
// and as the proxy holds it. One that only the proxy saw has no ID.
type load struct {
	LoadBegan
	// firstURL is the URL before any redirect.
	firstURL string
	at       card.Moment
	// nativeMS is Chromium's clock at the end of the barrier in which the load began.
	nativeMS float64
	held     *request

	// urgent loads are answered at once, because the page's thread or the
	// DevTools session is blocked until they are.
	urgent  bool
	decided bool
	plan    *answer.Answer
	// sent counts the parts of the plan that have been released.
	sent      int
	sentBytes int64
	// overdue is set once a part has been due for a while, and its request has not come.
	overdue bool
	// overdueAt is the network's turnover at that moment.
	overdueAt int
	// silentIn is the lull in which it failed to come while another was waited for.
	silentIn *lull
	endMS    *float64
	// messageMS is when the last message of a socket or an event stream was released.
	messageMS float64

	headPassed bool
	answered   bool
	received   int64
	ended      bool
	// excused loads do not hold the barrier.
	excused bool

	socket socket
}

// socket is the state of a WebSocket.
type socket struct {
	// pageSent counts the page's messages, and heard holds those that have
	// reached the proxy and wait for their answers.
	pageSent, arrived int
	heard             []Heard
	outbox            []outgoing
	delivered, taken  int
	closing           bool
}

type outgoing struct {
	answer.Message
	// since is when the event that called the message up happened.
	since card.Moment
}

func (l *load) key() string { return l.Method + " " + l.URL }

func (l *load) usesNetwork() bool {
	return strings.HasPrefix(l.URL, "http") || strings.HasPrefix(l.URL, "ws")
}

// plannedAhead reports whether the load is answered by its URL alone. Chromium
// keeps such loads back while others are open, so the barrier cannot wait for
// them to reach the proxy.
func (l *load) plannedAhead() bool {
	switch l.Kind {
	case card.KindScript, card.KindStylesheet, card.KindImage, card.KindFont, card.KindMedia, card.KindOther:
		return l.Method == http.MethodGet && l.usesNetwork()
	default:
		return false
	}
}

func (l *load) request() answer.Request {
	request := answer.Request{Method: l.Method, URL: l.URL, Header: l.Header, Kind: l.Kind, At: l.at}
	// Whether a load that is planned ahead has arrived yet is a matter of luck.
	if l.held != nil && (!l.plannedAhead() || l.ID == "") {
		request.Header, request.Body = l.held.Header, l.held.Body
	}
	return request
}

// consumed reports whether the page has taken in all that was released to it.
func (l *load) consumed() bool {
	if l.sent == 0 {
		return true
	}
	if l.plan.Socket != nil {
		s := &l.socket
		return l.answered && !s.closing && s.taken >= s.delivered && s.arrived >= s.pageSent
	}
	// Chromium shows the page nothing of a foreign answer until it has seen this much.
	const sniffedBytes = 1024
	open := l.plan.Parts[l.sent-1].Ending == card.EndOpen
	switch {
	case l.Kind == card.KindBeacon:
		return true
	case l.Kind == card.KindMedia:
		// A player reads as much as it likes.
		return l.answered
	case l.plannedAhead() || l.isOpaque():
		return open && (l.answered || l.sentBytes < sniffedBytes)
	default:
		return open && l.answered && l.received >= l.sentBytes
	}
}

// isOpaque reports whether the load is a fetch from another origin without CORS.
func (l *load) isOpaque() bool {
	header := l.held.Header
	if mode := header.Get("Sec-Fetch-Mode"); mode != "" || l.Kind != card.KindFetch {
		return mode == "no-cors" && header.Get("Sec-Fetch-Site") != "same-origin"
	}
	from, err := weburl.Parse(header.Get("Referer"))
	return err == nil && header.Get("Origin") == "" && from.Host != "" && from.Host != l.held.Host
}

// unfinished reports whether the page will have to wait for page time, or for
// ever, before the load ends.
func (l *load) unfinished() bool {
	return !l.ended && (l.plan == nil || l.sent == 0 || l.plan.Parts[l.sent-1].Ending == card.EndOpen)
}

// adopt takes a plan. Its parts are cut so that the page has taken in a broken
// answer's bytes before the connection breaks: a reset would overtake them.
func (l *load) adopt(plan *answer.Answer) {
	if last := len(plan.Parts) - 1; last >= 0 && plan.Status != 0 {
		if part := plan.Parts[last]; part.Ending == card.EndFailed && (last == 0 || part.Size > 0) {
			bytes := part
			bytes.Ending = card.EndOpen
			plan.Parts = append(plan.Parts[:last:last], bytes, answer.Part{Timing: part.Timing, Ending: card.EndFailed})
		}
		// Chromium would keep the first kilobyte back to guess its type.
		if plan.Parts[0].Ending == card.EndOpen && (l.Kind == card.KindXHR || l.Kind == card.KindDocument) {
			plan.Header = plan.Header.Clone()
			plan.Header.Set("X-Content-Type-Options", "nosniff")
		}
	}
	l.plan = plan
}
