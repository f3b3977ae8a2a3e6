package intercept

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/coder/websocket"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

const maxMessage = 256 << 20

// acceptSocket answers the page's handshake with the subprotocol and the cookies in header.
func acceptSocket(call Call, header http.Header) (*websocket.Conn, error) {
	options := &websocket.AcceptOptions{InsecureSkipVerify: true}
	if protocol := header.Get("Sec-WebSocket-Protocol"); protocol != "" {
		options.Subprotocols = []string{protocol}
	}
	call.Writer.Header()["Set-Cookie"] = header.Values("Set-Cookie")
	socket, err := websocket.Accept(call.Writer, call.Request, options)
	if err == nil {
		socket.SetReadLimit(maxMessage)
	}
	return socket, err
}

func closeSocket(socket *websocket.Conn, code int, reason string) {
	if status := websocket.StatusCode(code); status != websocket.StatusAbnormalClosure {
		_ = socket.Close(status, reason)
	}
	_ = socket.CloseNow()
}

// relaySocket connects the page to the real server and notes each message.
func (r *Recorder) relaySocket(ctx context.Context, call Call, x *recording) {
	header := forwardedHeader(call.Request.Header)
	options := &websocket.DialOptions{HTTPHeader: header, HTTPClient: &http.Client{
		Transport: aimed{r.upstream, call.URL}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	for protocol := range strings.SplitSeq(header.Get("Sec-WebSocket-Protocol"), ",") {
		if protocol = strings.TrimSpace(protocol); protocol != "" {
			options.Subprotocols = append(options.Subprotocols, protocol)
		}
	}
	for _, name := range []string{"Key", "Version", "Extensions", "Protocol"} {
		header.Del("Sec-WebSocket-" + name)
	}
	server, response, err := websocket.Dial(ctx, weburl.Origin(call.URL), options) //nolint:bodyclose // Dial has closed it
	r.options.BeforePart(ctx, call, x.Start)
	if err != nil {
		r.ended(ctx, x, err)
		call.Drop()
	}
	defer func() { _ = server.CloseNow() }()
	server.SetReadLimit(maxMessage)
	r.answered(x, response)
	page, err := acceptSocket(call, response.Header)
	if err != nil {
		return
	}
	defer func() { _ = page.CloseNow() }()

	done := make(chan struct{})
	go func() {
		defer close(done)
		r.relayMessages(ctx, call, x, page, server, true)
	}()
	r.relayMessages(ctx, call, x, server, page, false)
	<-done
}

func (r *Recorder) relayMessages(ctx context.Context, call Call, x *recording, from, to *websocket.Conn, fromClient bool) {
	for {
		kind, data, err := from.Read(ctx)
		if !fromClient {
			r.options.BeforePart(ctx, call, x.Start)
		}
		message := card.Message{At: r.options.Now(), FromClient: fromClient}
		if err != nil {
			closed := websocket.CloseError{Code: websocket.StatusAbnormalClosure}
			errors.As(err, &closed)
			message.Close, message.Text = int(closed.Code), closed.Reason
			r.change(func() {
				// Only the side that closed first said anything.
				if ctx.Err() == nil && x.Ending == card.EndOpen {
					x.Messages, x.Ending, x.End = append(x.Messages, message), card.EndComplete, message.At
				}
			})
			closeSocket(to, message.Close, message.Text)
			return
		}
		if kind == websocket.MessageText {
			message.Text = string(data)
		} else {
			blob, err := r.options.Blobs.Put(strings.NewReader(string(data)))
			r.noteStoreError(err)
			message.Binary = &blob
		}
		if call.memory.spend(messageCost+int64(len(message.Text))) != nil {
			_ = from.CloseNow()
			continue
		}
		r.change(func() { x.Messages = append(x.Messages, message) })
		_ = to.Write(ctx, kind, data)
	}
}
