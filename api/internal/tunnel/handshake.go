package tunnel

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/coder/websocket"
)

// DialOptions say how to reach the appliance.
type DialOptions struct {
	// HTTPClient, when not nil, makes the WebSocket's request.
	HTTPClient *http.Client
	// Header carries the token.
	Header http.Header
}

// HandshakeError is an appliance that answered, but not with a tunnel.
type HandshakeError struct {
	Status int
	// Body is the start of the answer, which may be a problem document.
	Body []byte
}

func (e *HandshakeError) Error() string {
	return fmt.Sprintf("the appliance answered %d %s in place of a tunnel; check the token, and that any proxy between passes WebSockets",
		e.Status, http.StatusText(e.Status))
}

func (o DialOptions) dial(ctx context.Context, address, protocol string) (*websocket.Conn, error) {
	socket, answer, err := websocket.Dial(ctx, address, &websocket.DialOptions{ //nolint:bodyclose // websocket owns the body
		HTTPClient: o.HTTPClient, HTTPHeader: o.Header, Subprotocols: []string{protocol},
	})
	if err != nil && answer != nil && answer.StatusCode != http.StatusSwitchingProtocols {
		body, _ := io.ReadAll(answer.Body)
		err = &HandshakeError{Status: answer.StatusCode, Body: body}
	}
	return socket, err
}
