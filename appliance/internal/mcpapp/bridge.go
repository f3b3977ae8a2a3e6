package mcpapp

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/internal/pipe"
)

//go:embed host
var hostFiles embed.FS

const (
	hostPolicy = "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; connect-src 'self'; frame-src " + WidgetOrigin
	// maxListed ends a list whose pages never do.
	maxListed = 10_000
)

// Bridge serves the host page and its widgets, and passes the page's calls on to a real server.
type Bridge struct {
	session  *session
	listener *pipe.Listener
	http     *http.Server

	mu sync.Mutex
	// toolWidgets holds each tool's widget URI, and read the latest result of each ui:// resource.
	toolWidgets map[string]string
	read        map[string]json.RawMessage
	widgets     map[string]*widget
}

// NewBridge connects to nothing yet. The caller closes it.
func NewBridge(server Server) *Bridge {
	b := &Bridge{session: newSession(server), listener: pipe.NewListener(), read: map[string]json.RawMessage{}, widgets: map[string]*widget{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+hostName+"/{$}", hostFile("text/html", "index.html"))
	mux.HandleFunc("GET "+hostName+"/host.js", hostFile("text/javascript", "server.js", "widget.js", "steps.js"))
	mux.Handle("GET "+hostName+toolsPath, forHost(b.listTools))
	mux.Handle("POST "+hostName+toolsPath+"/{name}", forHost(b.callTool))
	mux.Handle("GET "+hostName+resourcesPath, forHost(b.readResource))
	mux.Handle("GET "+hostName+widgetsPath, forHost(b.openWidget))
	mux.HandleFunc("GET "+widgetName+"/", b.serveWidget)
	b.http = &http.Server{Handler: mux}
	go func() { _ = b.http.Serve(b.listener) }()
	return b
}

// Close ends the session, and with it a stdio server.
func (b *Bridge) Close() {
	_ = b.http.Close()
	b.session.close()
}

func hostFile(mediaType string, names ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		w.Header().Set("Content-Security-Policy", hostPolicy)
		for _, name := range names {
			content, _ := hostFiles.ReadFile("host/" + name) // It is embedded.
			_, _ = w.Write(content)
		}
	}
}

// forHost answers with a result, with 422 and a JSON-RPC error, or with 502 and a [Failure].
type forHost func(http.Header, *http.Request) (any, error)

func (answer forHost) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A widget whose policy lists the host must not get past the tools' visibility.
	if r.Header.Get("Sec-Fetch-Site") != "same-origin" {
		http.Error(w, "only the host talks to the server", http.StatusForbidden)
		return
	}
	body, err := answer(w.Header(), r)
	status := http.StatusOK
	if refusal, is := errors.AsType[*jsonrpc.Error](err); is {
		status, body = http.StatusUnprocessableEntity, refusal
	} else if err != nil {
		status, body = http.StatusBadGateway, err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body)
}

func (b *Bridge) listTools(_ http.Header, r *http.Request) (any, error) {
	tools, widgets := []*mcp.Tool{}, map[string]string{}
	_, err := b.session.ask(r.Context(), func(ctx context.Context, client *mcp.ClientSession) error {
		for tool, err := range client.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			if tool == nil || len(tools) == maxListed {
				return fmt.Errorf("a list of tools with a hole, or with more than %d", maxListed)
			}
			tools, widgets[tool.Name] = append(tools, tool), widgetOf(tool)
		}
		return nil
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.toolWidgets = widgets
	return map[string]any{"tools": tools}, err
}

func widgetOf(tool *mcp.Tool) string {
	ui, _ := tool.Meta["ui"].(map[string]any)
	uri, named := ui["resourceUri"].(string)
	if !named {
		uri, _ = tool.Meta["ui/resourceUri"].(string) // deprecated, and still written
	}
	return uri
}

func (b *Bridge) callTool(header http.Header, r *http.Request) (any, error) {
	name := r.PathValue("name")
	arguments, err := io.ReadAll(r.Body)
	if err != nil || !json.Valid(arguments) {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the arguments are not JSON"}
	}
	b.mu.Lock()
	uri := b.toolWidgets[name]
	b.mu.Unlock()
	if uri != "" {
		header.Set(widgetHeader, url.PathEscape(uri))
	}
	return b.session.ask(r.Context(), func(ctx context.Context, client *mcp.ClientSession) error {
		_, err := client.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
		return err
	})
}

func (b *Bridge) readResource(header http.Header, r *http.Request) (any, error) {
	uri := r.URL.Query().Get("uri")
	result, err := b.resource(r.Context(), uri)
	if _, notOne := parseWidget(uri, result); err == nil && notOne == nil {
		header.Set(widgetHeader, url.PathEscape(uri))
		b.mu.Lock()
		defer b.mu.Unlock()
		b.read[uri] = result
	}
	return result, err
}

func (b *Bridge) resource(ctx context.Context, uri string) (json.RawMessage, error) {
	return b.session.ask(ctx, func(ctx context.Context, client *mcp.ClientSession) error {
		_, err := client.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})
		return err
	})
}
