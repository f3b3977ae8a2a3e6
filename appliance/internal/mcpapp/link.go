package mcpapp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/coder/websocket"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Server is how to reach an MCP server.
type Server struct {
	// URL is a Streamable HTTP endpoint; with Stdio, a WebSocket that carries a process's stdin and stdout.
	URL   string
	Stdio bool
	// Token is sent as a bearer token to URL's origin.
	Token     string
	Transport *http.Transport
}

// link is a session's transport. It notes when the server is lost, which the
// SDK's errors do not tell from a server that talks nonsense.
type link struct {
	Server
	version atomic.Pointer[string]
	lost    atomic.Pointer[error]
	socket  atomic.Pointer[websocket.Conn]
}

func (l *link) Connect(ctx context.Context) (mcp.Connection, error) {
	client := &http.Client{Transport: l}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: l.URL, HTTPClient: client, DisableStandaloneSSE: true}
	if l.Stdio {
		socket, _, err := websocket.Dial(ctx, l.URL, &websocket.DialOptions{HTTPClient: &http.Client{Transport: l.Transport}}) //nolint:bodyclose // websocket owns the body
		if err != nil {
			return nil, l.lose(fmt.Errorf("its command was not started: %w", err))
		}
		l.socket.Store(socket)
		stream := watchedStream{websocket.NetConn(ctx, socket, websocket.MessageBinary), l}
		transport = &mcp.IOTransport{Reader: stream, Writer: stream}
	}
	connection, err := transport.Connect(ctx)
	return &tap{Connection: connection, link: l}, err
}

func (l *link) close() {
	if socket := l.socket.Load(); socket != nil {
		_ = socket.CloseNow()
	}
	l.Transport.CloseIdleConnections()
}

func (l *link) lose(err error) error {
	l.lost.CompareAndSwap(nil, &err)
	return err
}

func (l *link) explain(err error) *Failure {
	if lost := l.lost.Load(); lost != nil {
		name := "the stdio server"
		if !l.Stdio {
			name = "the server " + l.URL
		}
		return &Failure{CodeUnreachable, fmt.Sprintf("%s is not there: %v", name, *lost)}
	}
	if refusal, is := errors.AsType[*jsonrpc.Error](err); is && l.version.Load() == nil && refusal.Code != jsonrpc.CodeParseError && refusal.Code != jsonrpc.CodeInvalidRequest {
		return &Failure{CodeUnreachable, fmt.Sprintf("the server refused a session of MCP %s: %v", protocolVersion, err)}
	}
	return malformed(err)
}

func (l *link) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if version := l.version.Load(); version != nil {
		request.Header.Set("Mcp-Protocol-Version", *version)
	}
	if own, err := url.Parse(l.URL); err == nil && l.Token != "" && own.Scheme == request.URL.Scheme && own.Host == request.URL.Host {
		request.Header.Set("Authorization", "Bearer "+l.Token)
	}
	response, err := l.Transport.RoundTrip(request)
	switch {
	case request.Context().Err() != nil:
	case err != nil:
		_ = l.lose(err)
	case response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden:
		_ = l.lose(fmt.Errorf("it answered %s; name its token with --mcp-token-env", response.Status))
	case response.StatusCode >= http.StatusBadRequest:
		_ = l.lose(fmt.Errorf("it answered %s; check its address and its log", response.Status))
	default:
		response.Body = watchedBody{response.Body, l, request.Context()}
	}
	return response, err
}

type watchedBody struct {
	io.ReadCloser
	link *link
	call context.Context
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) && b.call.Err() == nil {
		_ = b.link.lose(fmt.Errorf("its answer broke off (%w); see its log", err))
	}
	return n, err
}

type watchedStream struct {
	stream io.ReadWriter
	link   *link
}

func (s watchedStream) Read(p []byte) (int, error) {
	n, err := s.stream.Read(p)
	return n, s.ended(err)
}

func (s watchedStream) Write(p []byte) (int, error) {
	n, err := s.stream.Write(p)
	return n, s.ended(err)
}

// Close leaves the socket to the link, so that the SDK giving up on a stream is not taken for its end.
func (watchedStream) Close() error { return nil }

func (s watchedStream) ended(err error) error {
	if closed, is := errors.AsType[websocket.CloseError](err); is {
		return s.link.lose(fmt.Errorf("its process ended (%s); see what it wrote to stderr", closed.Reason))
	} else if err != nil {
		return s.link.lose(errors.New("its process ended; see what it wrote to stderr"))
	}
	return nil
}
