package answer

import (
	"crypto/sha1" //nolint:gosec // RFC 6455 prescribes it
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

const protocolHeader = "Sec-Websocket-Protocol"

func offeredProtocols(r Request) []string {
	return strings.FieldsFunc(strings.Join(r.Header.Values(protocolHeader), ","), func(c rune) bool { return c == ',' || c == ' ' })
}

// accept completes the draft of a recorded handshake.
func (s *Source) accept(r Request, d *draft, result *match.Result) (*draft, error) {
	if chosen, offered := d.Header.Get(protocolHeader), offeredProtocols(r); chosen != "" && !slices.Contains(offered, chosen) {
		reason := "subprotocol: " + strings.Join(offered, ", ") + ", recorded " + chosen
		if len(offered) == 0 {
			reason = "subprotocol: absent, recorded " + chosen
		}
		return s.missed(r, &match.Miss{Reason: reason, Nearest: *d.Exchange}), nil
	}
	conversation, err := s.matcher.Converse(result)
	if err != nil {
		return nil, err
	}
	signHandshake(r, d.Header)
	d.Socket = &recordedSocket{source: s, request: r, conversation: conversation, again: result.Picks[0].Again}
	return d, nil
}

func signHandshake(r Request, header http.Header) {
	header.Del("Content-Length")
	header.Del("Sec-Websocket-Accept")
	if key := r.Header.Get("Sec-Websocket-Key"); key != "" {
		sum := sha1.Sum([]byte(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")) //nolint:gosec // as above
		header.Set("Sec-Websocket-Accept", base64.StdEncoding.EncodeToString(sum[:]))
	}
}

type recordedSocket struct {
	source       *Source
	request      Request
	conversation *match.Conversation
	// again is set when the run has opened this recording before.
	again bool
}

func (s *recordedSocket) Opened() []Message { return s.messages(s.conversation.Opened()) }

func (s *recordedSocket) Heard(data []byte, _ bool) ([]Message, *evidence.Miss) {
	replies, miss := s.conversation.Heard(data)
	if miss != nil {
		return nil, s.source.describe(s.request, miss)
	}
	return s.messages(replies), nil
}

func (s *recordedSocket) messages(replies []match.Reply) []Message {
	var messages []Message
	for _, r := range replies {
		m := Message{Timing: Timing{DelayMS: r.DelayMS}, Data: r.Data(), Binary: r.Binary, Close: r.Close, respell: r.Data}
		if !r.Again && !s.again {
			m.Recorded = &r.At
		}
		messages = append(messages, m)
	}
	return messages
}
