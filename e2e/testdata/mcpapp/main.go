// Mcpapp is an MCP server with a widget: a cart. With -listen it serves each
// variant at /mcp/VARIANT, and otherwise one variant over stdio.
package main

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

//go:embed cart.html
var cartHTML string

const cartURI = "ui://shop/cart.html"

type cart struct {
	Owner       string   `json:"owner"`
	Items       []string `json:"items"`
	Total       int      `json:"total"`
	At          int64    `json:"at"`
	AccessToken string   `json:"access_token"`
}

func main() {
	listen := flag.String("listen", "", "the address for Streamable HTTP")
	variant := flag.String("variant", "plain", "plain, dearer, twice, hangs, dies, chatty or no-widget")
	pidFile := flag.String("pid", "", "a file for the process id; the process then outlives its stdin")
	flag.Parse()
	if *listen != "" {
		log.Fatal(http.ListenAndServe(*listen, overHTTP()))
	}
	if *variant == "chatty" {
		fmt.Println("Server started")
	}
	if *pidFile != "" {
		_ = os.WriteFile(*pidFile, fmt.Append(nil, os.Getpid()), 0o644)
		defer time.Sleep(time.Minute)
	}
	_ = newServer(*variant).Run(context.Background(), &mcp.StdioTransport{})
}

func overHTTP() http.Handler {
	sessions := mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server { return newServer(r.PathValue("variant")) }, nil)
	mux := http.NewServeMux()
	mux.HandleFunc("/mcp/{variant}", func(w http.ResponseWriter, r *http.Request) {
		switch variant := r.PathValue("variant"); {
		case variant == "garbage":
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"jsonrpc": "2.0", "id": 1, "resu`)
		case variant == "private" && r.Header.Get("Authorization") != "Bearer "+os.Getenv("SHOP_TOKEN"):
			w.WriteHeader(http.StatusUnauthorized)
		default:
			sessions.ServeHTTP(w, r)
		}
	})
	mux.HandleFunc("/ok", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Access-Control-Allow-Origin", "*") })
	return mux
}

func newServer(variant string) *mcp.Server {
	var mu sync.Mutex
	state := cart{Items: []string{"tea"}, AccessToken: "live-secret-" + rand.Text()}
	change := func(apply func()) (*mcp.CallToolResult, cart, error) {
		mu.Lock()
		defer mu.Unlock()
		apply()
		if state.Total, state.At = 4*len(state.Items), time.Now().UnixNano(); variant == "dearer" && len(state.Items) > 1 {
			state.Total++
		}
		return nil, state, nil
	}
	ui := func(settings map[string]any) mcp.Meta { return mcp.Meta{"ui": settings} }

	server := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)
	type showInput struct {
		Owner  string `json:"owner"`
		APIKey string `json:"api_key,omitempty"`
	}
	mcp.AddTool(server, &mcp.Tool{Name: "show_cart", Meta: ui(map[string]any{"resourceUri": cartURI})},
		func(_ context.Context, req *mcp.CallToolRequest, in showInput) (*mcp.CallToolResult, cart, error) {
			if req.Session.InitializeParams().Capabilities.Extensions["io.modelcontextprotocol/ui"] == nil {
				return nil, cart{}, errors.New("the client has no widgets")
			}
			if variant == "private" && in.APIKey != os.Getenv("SHOP_KEY") {
				return nil, cart{}, errors.New("wrong key")
			}
			return change(func() { state.Owner = in.Owner })
		})
	mcp.AddTool(server, &mcp.Tool{Name: "add_item", Meta: ui(map[string]any{"visibility": []string{"app"}})},
		func(ctx context.Context, _ *mcp.CallToolRequest, in struct {
			Item string `json:"item"`
		}) (*mcp.CallToolResult, cart, error) {
			switch variant {
			case "hangs":
				<-ctx.Done()
			case "dies":
				os.Exit(7)
			}
			return change(func() {
				if state.Items[len(state.Items)-1] != in.Item {
					state.Items = append(state.Items, in.Item)
				}
			})
		})
	mcp.AddTool(server, &mcp.Tool{Name: "pay", Meta: ui(map[string]any{"visibility": []string{"model"}})},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return nil, nil, errors.New("the till is closed")
		})

	resource := func(uri, mediaType, text string, meta mcp.Meta) {
		server.AddResource(&mcp.Resource{URI: uri, Name: uri}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: mediaType, Text: text, Meta: meta}}}, nil
		})
	}
	resource("shop://stock", "text/plain", "in stock", nil)
	html := strings.ReplaceAll(cartHTML, "SHOP_API", os.Getenv("SHOP_API"))
	if variant == "twice" {
		html = strings.Replace(html, "const sends = 1", "const sends = 2", 1)
	}
	if variant != "no-widget" {
		resource(cartURI, "text/html;profile=mcp-app", html,
			ui(map[string]any{"prefersBorder": true, "csp": map[string]any{"connectDomains": []string{os.Getenv("SHOP_API"), "*"}}}))
	}
	return server
}
