package mcpapp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const widgetType = "text/html;profile=mcp-app"

// widget is a ui:// resource. Its JSON tells the host page how to draw it.
type widget struct {
	// Address is where the page's iframe finds the HTML.
	Address       string  `json:"address"`
	CSP           domains `json:"csp"`
	PrefersBorder bool    `json:"prefersBorder"`
	// Refused lists what the resource declared as a domain and is none.
	Refused []string `json:"refused,omitempty"`

	html []byte
	// described is set once some _meta.ui has been read.
	described bool
}

func parseWidget(uri string, result json.RawMessage) (*widget, error) {
	if !strings.HasPrefix(uri, "ui://") {
		return nil, errors.New("its URI does not begin with ui://")
	}
	var read mcp.ReadResourceResult
	if err := json.Unmarshal(result, &read); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(read.Contents, func(c *mcp.ResourceContents) bool {
		if c == nil {
			return false
		}
		mediaType, parameters, _ := mime.ParseMediaType(c.MIMEType)
		return mediaType == "text/html" && parameters["profile"] == "mcp-app"
	})
	if at < 0 {
		return nil, errors.New("it has no content with the mimeType " + widgetType)
	}
	content := read.Contents[at]
	w := &widget{Address: addressOf(uri), html: append([]byte(content.Text), content.Blob...)}
	if len(w.html) == 0 {
		return nil, errors.New("it has neither text nor a blob")
	}
	return w, w.describe(content.Meta)
}

func (w *widget) describe(meta mcp.Meta) error {
	if meta["ui"] == nil {
		return nil
	}
	var ui struct {
		CSP           domains
		PrefersBorder bool
	}
	text, _ := json.Marshal(meta["ui"]) // It was JSON.
	if err := json.Unmarshal(text, &ui); err != nil {
		return fmt.Errorf("its _meta.ui is not as the extension defines it: %w", err)
	}
	w.Refused = ui.CSP.keepValid()
	w.CSP, w.PrefersBorder, w.described = ui.CSP, ui.PrefersBorder, true
	return nil
}

// addressOf names the document by the last part of its URI, which is the file that an app under test is asked for.
func addressOf(uri string) string {
	name := strings.TrimPrefix(uri[:strings.IndexAny(uri+"?", "?#")], "ui:/")
	file := url.URL{Path: "/" + strings.TrimSuffix(path.Base(name), ".html") + ".html", RawQuery: url.Values{"uri": {uri}}.Encode()}
	return WidgetOrigin + file.String()
}

// openWidget reads a widget from the server, or with "held" takes the one that a step has just read.
func (b *Bridge) openWidget(_ http.Header, r *http.Request) (any, error) {
	uri := r.URL.Query().Get("uri")
	b.mu.Lock()
	result := b.read[uri]
	b.mu.Unlock()
	var err error
	if !r.URL.Query().Has("held") {
		result, err = b.resource(r.Context(), uri)
	}
	if _, refused := errors.AsType[*jsonrpc.Error](err); err != nil && !refused {
		return nil, err
	}
	var w *widget
	if err == nil {
		w, err = parseWidget(uri, result)
	}
	if err == nil && !w.described {
		err = w.describe(b.listedMeta(r.Context(), uri))
	}
	if err != nil {
		return nil, &Failure{CodeBadWidget, fmt.Sprintf("the widget %s cannot be drawn: %v", uri, err)}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.widgets[uri] = w
	return w, nil
}

// listedMeta is what resources/list says of a resource, which need not be listed at all.
func (b *Bridge) listedMeta(ctx context.Context, uri string) (meta mcp.Meta) {
	_, _ = b.session.ask(ctx, func(ctx context.Context, client *mcp.ClientSession) error {
		seen := 0
		for resource, err := range client.Resources(ctx, nil) {
			if seen++; err != nil || seen > maxListed {
				return err
			}
			if resource != nil && resource.URI == uri {
				meta = resource.Meta
				break
			}
		}
		return nil
	})
	return meta
}

func (b *Bridge) widgetAt(address string) *widget {
	u, err := url.Parse(address)
	if err != nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.widgets[u.Query().Get("uri")]
}

func (b *Bridge) serveWidget(w http.ResponseWriter, r *http.Request) {
	found := b.widgetAt(r.URL.String())
	if found == nil {
		// Without a policy, this page would be a way out for a widget that came here.
		w.Header().Set(policyHeader, domains{}.policy())
		http.Error(w, "a widget is one HTML document, and has no other files", http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set(policyHeader, found.CSP.policy())
	_, _ = w.Write(found.html)
}
