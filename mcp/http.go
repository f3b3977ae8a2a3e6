package mcp

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/internal/weburl"
)

const (
	// sessionIdle ends the session of a client that left without a word.
	sessionIdle = 2 * time.Hour
	// lastResults is how long calls have, at shutdown, to deliver the runs that have ended.
	lastResults = 3 * time.Second
)

// HTTP serves agents elsewhere, over Streamable HTTP. They reach no file,
// variable or loopback port of this machine. Mount it behind the API's token check.
type HTTP struct {
	config    Config
	publicURL string
	rest      *http.Client
	handler   http.Handler
	closing   atomic.Bool

	mu sync.Mutex
	// servers has one for each choice of tools.
	servers map[string]*server
}

// NewHTTP returns a handler whose tools call the API through rest, each with
// its caller's own token. Browsers may call it from publicURL, which may be "".
func NewHTTP(config Config, publicURL string, rest *http.Client) *HTTP {
	h := &HTTP{config: config, publicURL: publicURL, rest: rest, servers: map[string]*server{}}
	streamable := sdk.NewStreamableHTTPHandler(h.serverFor, &sdk.StreamableHTTPOptions{
		SessionTimeout: sessionIdle,
		// It would refuse a TLS proxy on this machine. The token and allowsOrigin do its work.
		DisableLocalhostProtection: true,
	})
	// The token is known to be good. This ties a session to the one that opened it.
	owner := func(_ context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
		return &auth.TokenInfo{UserID: fmt.Sprintf("%x", sha256.Sum256([]byte(token)))}, nil
	}
	h.handler = auth.RequireBearerToken(owner, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})(streamable)
	return h
}

func (h *HTTP) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !h.allowsOrigin(r) {
		refuse(w, http.StatusForbidden, "origin_not_allowed", "a page on another origin may not call /mcp; connect from a program, or from the appliance's public URL")
		return
	}
	if h.closing.Load() && r.Header.Get("Mcp-Session-Id") == "" {
		refuse(w, http.StatusServiceUnavailable, "shutting_down", "the appliance is shutting down; connect again once it is back")
		return
	}
	if _, err := toolsOf(r.URL.Query()["tools"]); err != nil {
		refuse(w, http.StatusBadRequest, "bad_request", err.Error())
		return
	}
	if r.Method == http.MethodDelete {
		h.hangUpOn(func(id string, header http.Header) bool {
			return id == r.Header.Get("Mcp-Session-Id") && subtle.ConstantTimeCompare([]byte(tokenOf(header)), []byte(tokenOf(r.Header))) == 1
		})
	}
	h.handler.ServeHTTP(w, r)
}

func (h *HTTP) hangUpOn(chosen func(id string, header http.Header) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, s := range h.servers {
		s.hangUpOn(chosen)
	}
}

func tokenOf(header http.Header) string {
	_, token, _ := strings.Cut(header.Get("Authorization"), " ")
	return strings.TrimSpace(token)
}

// allowsOrigin takes the request's own host for ours only where DNS cannot have been rebound.
func (h *HTTP) allowsOrigin(r *http.Request) bool {
	sent := r.Header.Get("Origin")
	if sent == "" {
		return true
	}
	origin, err := url.Parse(sent)
	if err != nil || origin.Host == "" {
		return false
	}
	fixed := origin.Hostname() == "localhost" || net.ParseIP(origin.Hostname()) != nil
	return fixed && origin.Host == r.Host || weburl.Origin(sent) != "" && weburl.Origin(sent) == weburl.Origin(h.publicURL)
}

func refuse(w http.ResponseWriter, status int, code, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	problem := client.Problem{Type: "urn:reprobox:problem:" + code, Title: http.StatusText(status), Status: status, Code: code, Detail: detail}
	_ = json.NewEncoder(w).Encode(problem) // The caller may be gone.
}

func (h *HTTP) serverFor(r *http.Request) *sdk.Server {
	tools, _ := toolsOf(r.URL.Query()["tools"]) // ServeHTTP has checked them.
	var key strings.Builder
	for _, t := range tools {
		key.WriteString(t.name + ",")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.servers[key.String()] == nil {
		h.servers[key.String()] = (&server{Config: h.config, tools: tools, remote: true, connect: h.connect}).start()
	}
	return h.servers[key.String()].sdk
}

func (h *HTTP) connect(header http.Header) (*client.Client, error) {
	return client.New("http://in-process.invalid", client.WithToken(tokenOf(header)), client.WithHTTPClient(h.rest), client.WithoutLending())
}

// Shutdown ends every session and its streams, which would hold up the HTTP
// server's own shutdown. It returns when that is done, or ctx ends.
func (h *HTTP) Shutdown(ctx context.Context) {
	h.closing.Store(true)
	defer time.AfterFunc(lastResults, func() { h.hangUpOn(func(string, http.Header) bool { return true }) }).Stop()
	var closing sync.WaitGroup
	h.mu.Lock()
	for _, s := range h.servers {
		for connection := range s.sdk.Sessions() {
			closing.Go(func() { _ = connection.Close() })
		}
		closing.Go(s.ending.Wait)
	}
	h.mu.Unlock()
	closed := make(chan struct{})
	go func() {
		closing.Wait()
		close(closed)
	}()
	select {
	case <-closed:
	case <-ctx.Done():
	}
}
