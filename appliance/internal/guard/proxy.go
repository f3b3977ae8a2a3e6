package guard

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

func (p *Policy) useProxy(config *httpproxy.Config) error {
	if config == nil {
		return nil
	}
	p.proxyFor = config.ProxyFunc()
	for _, address := range []string{config.HTTPProxy, config.HTTPSProxy} {
		if address == "" {
			continue
		}
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		proxy, err := parseEndpoint(withoutUser(address))
		if err != nil {
			return fmt.Errorf("HTTP_PROXY or HTTPS_PROXY: %w", err)
		}
		p.proxies = append(p.proxies, proxy)
	}
	return nil
}

// Proxy is for the Proxy field of the http.Transport that uses DialContext.
// With a proxy the transport dials only the proxy, so the rules are applied to
// the request's own host here. A name that only the proxy can resolve is left to it.
func (p *Policy) Proxy(r *http.Request) (*url.URL, error) {
	if p.proxyFor == nil {
		return nil, nil
	}
	wanted, err := parseEndpoint(r.URL.Scheme + "://" + r.URL.Host)
	if err != nil {
		return nil, err
	}
	if slices.Contains(p.proxies, wanted) {
		return nil, &RefusedError{Host: wanted.String(), Cause: "this is the appliance's proxy", Fix: "serve the app at another address"}
	}
	proxy, err := p.proxyFor(r.URL)
	if proxy == nil || err != nil {
		return nil, err
	}
	switch route, err := p.route(r.Context(), wanted); {
	case err != nil && !errors.As(err, new(*net.DNSError)):
		return nil, err
	case route.loopback != "" && route.lookupFailure == nil:
		return nil, nil
	}
	return proxy, nil
}
