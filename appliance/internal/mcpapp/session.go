package mcpapp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// protocolVersion is the last in which a client neither caches results nor
// repeats a call, either of which would change what a server is seen to answer.
const protocolVersion = "2025-11-25"

// session is the one connection to the server, opened by the first call. It is
// never opened again: a new server would not have the journey's state.
type session struct {
	link    *link
	life    context.Context
	end     context.CancelFunc
	connect func() (*mcp.ClientSession, error)
}

func newSession(server Server) *session {
	s := &session{link: &link{Server: server}}
	s.life, s.end = context.WithCancel(context.Background())
	s.connect = sync.OnceValues(func() (*mcp.ClientSession, error) {
		if s.life.Err() != nil {
			return nil, s.life.Err()
		}
		capabilities := &mcp.ClientCapabilities{}
		capabilities.AddExtension("io.modelcontextprotocol/ui", map[string]any{"mimeTypes": []string{widgetType}})
		client := mcp.NewClient(&mcp.Implementation{Name: "reprobox", Version: "1"}, &mcp.ClientOptions{Capabilities: capabilities})
		return client.Connect(s.life, s.link, &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion})
	})
	return s
}

func (s *session) close() {
	s.end()
	if client, err := s.connect(); err == nil {
		_ = client.Close()
	}
	s.link.close()
}

// ask makes one call and returns its result as the server wrote it. The error
// is the server's own *jsonrpc.Error, or a [*Failure].
func (s *session) ask(ctx context.Context, call func(context.Context, *mcp.ClientSession) error) (json.RawMessage, error) {
	client, err := s.connect()
	if err != nil {
		return nil, s.link.explain(err)
	}
	answered := make(chan *jsonrpc.Response, 1)
	err = call(context.WithValue(ctx, answerKey{}, answered), client)
	select {
	case response := <-answered:
		if refusal, is := response.Error.(*jsonrpc.Error); is { //nolint:errorlint // the SDK wraps its own troubles in the same type
			return nil, refusal
		}
		if response.Error == nil && !bytes.HasPrefix(bytes.TrimSpace(response.Result), []byte("{")) {
			return nil, malformed(errors.New("a result that is not an object"))
		}
		if err == nil {
			return response.Result, nil
		}
	default:
	}
	return nil, s.link.explain(err)
}

func malformed(err error) *Failure {
	return &Failure{CodeMalformed, fmt.Sprintf("the server sent something that is not MCP (%v); check its address, and that a stdio server logs to stderr alone", err)}
}

type answerKey struct{}

// tap hands each response to the call that waits for it, before the SDK decodes
// it and so drops unknown fields and rounds large numbers.
type tap struct {
	mcp.Connection
	link    *link
	waiting sync.Map
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, is := message.(*jsonrpc.Request); is && request.IsCall() && ctx.Value(answerKey{}) != nil {
		t.waiting.Store(request.ID, ctx.Value(answerKey{}))
	}
	return t.Connection.Write(ctx, message)
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	response, is := message.(*jsonrpc.Response)
	if !is {
		return message, err
	}
	if answered, found := t.waiting.LoadAndDelete(response.ID); found {
		select {
		case answered.(chan *jsonrpc.Response) <- response:
		default:
		}
		return message, err
	}
	// The SDK tells the agreed version only to a connection of its own.
	var initialized struct{ ProtocolVersion string }
	if json.Unmarshal(response.Result, &initialized) == nil && initialized.ProtocolVersion != "" {
		t.link.version.CompareAndSwap(nil, &initialized.ProtocolVersion)
	}
	return message, err
}
