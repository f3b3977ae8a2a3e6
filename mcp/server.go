// Package mcp serves an appliance to agents over the Model Context Protocol. It
// is a client of the REST API, and is not for use outside reprobox.
//
// To add a tool, write its input struct and its function in its set's file, and
// list it in sets.go. Then run `go test ./mcp -update`, and read the change in
// testdata/tools.
package mcp

import (
	"context"
	"net/http"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rs/zerolog"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/confine"
)

// Config is what both transports need to know of the project.
type Config struct {
	Version string
	// Origins are where the project's app runs. Captures may open them and AllowHosts.
	Origins    []string
	AllowHosts []string
	// CodePaths and DataPaths apply to every run on an app.
	CodePaths, DataPaths []string
	Match                client.MatchRules
	Redact               client.RedactRules
	ClientCertificates   []client.ClientCertificate
	Log                  zerolog.Logger
}

// server offers one choice of tools to any number of sessions.
type server struct {
	Config
	sdk   *sdk.Server
	tools []*tool
	// connect is asked until it succeeds, with the header of an HTTP request.
	connect func(http.Header) (*client.Client, error)
	// root is zero, and remote set, when the agent is not on this machine.
	root   confine.Root
	remote bool

	mu       sync.Mutex
	sessions map[*sdk.ServerSession]*session
	// ending counts the sessions whose stages are not closed yet.
	ending sync.WaitGroup
}

// start registers everything. The caller has set the fields above mu.
func (s *server) start() *server {
	s.sessions = map[*sdk.ServerSession]*session{}
	s.sdk = sdk.NewServer(&sdk.Implementation{Name: "reprobox", Version: s.Version}, &sdk.ServerOptions{
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}, Prompts: &sdk.PromptCapabilities{}, Resources: &sdk.ResourceCapabilities{}},
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { c.CacheScope = "private" },
	})
	for _, t := range s.tools {
		s.sdk.AddTool(t.listing(), func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return s.callTool(ctx, t, req), nil
		})
	}
	s.addResources()
	s.addPrompts()
	s.sdk.AddReceivingMiddleware(s.recovering, s.withInstructions, s.withResourceList, s.namingMissingSets)
	return s
}

// hangUpOn cancels the calls of the chosen sessions.
func (s *server) hangUpOn(chosen func(id string, header http.Header) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for connection, session := range s.sessions {
		if chosen(connection.ID(), session.header) {
			session.hangUp()
		}
	}
}

// sessionOf returns a request's session. It ends when its connection does.
func (s *server) sessionOf(req sdk.Request) *session {
	connection := req.GetSession().(*sdk.ServerSession)
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.sessions[connection]; known != nil {
		return known
	}
	made := &session{server: s, stages: map[string]*stage{}}
	made.life, made.hangUp = context.WithCancel(context.Background())
	if extra := req.GetExtra(); extra != nil {
		made.header = extra.Header
	}
	s.sessions[connection] = made
	s.ending.Go(func() {
		_ = connection.Wait() // However it ended, its stages close.
		made.leaveStages(context.Background(), func(*stage) bool { return true })
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.sessions, connection)
	})
	return made
}
