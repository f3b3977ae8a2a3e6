package client

import (
	"context"
	"fmt"

	"github.com/reprobox/reprobox/api/internal/tunnel"
	"github.com/reprobox/reprobox/appliance/model"
)

// Answering a browser of one's own from a card.
type (
	ProxyRequest = model.ProxyRequest
	ProxyTraffic = model.ProxyTraffic
)

// Proxy is a sealed HTTP proxy on this machine's loopback, wherever the appliance runs.
type Proxy struct {
	model.Proxy
	client    *Client
	forwarder *tunnel.Forwarder
	release   func()
}

// OpenProxy opens a proxy that answers from a card in real time. It lends as
// [Client.Run] does, until the proxy is closed.
func (c *Client) OpenProxy(ctx context.Context, req ProxyRequest) (_ *Proxy, err error) {
	p := &Proxy{client: c}
	if p.release, err = c.lendFor(ctx, &req.Tunnel, req.Options); err != nil {
		return nil, err
	}
	if p.Proxy, err = decode[model.Proxy](c.rest.OpenProxy(ctx, req)); err != nil {
		p.release()
		return nil, err
	}
	if p.forwarder, err = tunnel.Forward(ctx, c.base+"/v1/proxies/"+p.ID+"/socket", c.socketOptions()); err == nil {
		return p, nil
	}
	p.release()
	return nil, c.socketError(ctx, err)
}

// Address is the proxy's host and port. It takes plain HTTP, or TLS from a browser that trusts its key.
func (p *Proxy) Address() string { return p.forwarder.Address() }

// Done is closed when the proxy is gone.
func (p *Proxy) Done() <-chan struct{} { return p.forwarder.Done() }

// Traffic tells what the proxy has been asked so far.
func (p *Proxy) Traffic(ctx context.Context) (ProxyTraffic, error) {
	select {
	case <-p.Done():
		return ProxyTraffic{}, fmt.Errorf("%w at %s: the connection dropped while the proxy was in use; run the command again", ErrUnreachable, p.client.base)
	default:
		return decode[ProxyTraffic](p.client.rest.GetProxyTraffic(ctx, p.ID))
	}
}

// Close ends the proxy.
func (p *Proxy) Close() {
	_ = p.forwarder.Close()
	p.release()
}
