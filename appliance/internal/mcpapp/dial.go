package mcpapp

import (
	"context"
	"net"
	"net/http"
	"net/url"
)

func isBridged(host string) bool { return host == hostName || host == widgetName }

// Dial leads a page to the bridge at the host's and the widgets' origins, and to next elsewhere.
func (b *Bridge) Dial(next func(ctx context.Context, network, address string) (net.Conn, error)) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if host, _, _ := net.SplitHostPort(address); !isBridged(host) {
			return next(ctx, network, address)
		}
		near, far := net.Pipe()
		return b.listener.Connect(ctx, near, far)
	}
}

// Proxy keeps the bridge's origins from the proxies that next chooses.
func Proxy(next func(*http.Request) (*url.URL, error)) func(*http.Request) (*url.URL, error) {
	return func(r *http.Request) (*url.URL, error) {
		if isBridged(r.URL.Hostname()) {
			return nil, nil
		}
		return next(r)
	}
}
