package appserver

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"os"
	"sync"

	"github.com/reprobox/reprobox/internal/weburl"
)

var errNoTicket = errors.New("the server made no such call")

// backends reaches real servers from this machine, as the app's server would
// have: with its names, its proxy and the roots that it was told to trust.
type backends struct {
	local  *http.Transport
	remote func() *http.Transport
}

func newBackends() *backends {
	return &backends{
		// A certificate on the loopback is self-signed, and nobody stands between a machine and itself.
		local: &http.Transport{DisableCompression: true, DialContext: dialLoopback, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
		remote: sync.OnceValue(func() *http.Transport {
			roots, err := x509.SystemCertPool()
			if err != nil {
				roots = x509.NewCertPool()
			}
			for _, name := range append([]string{"NODE_EXTRA_CA_CERTS"}, rootVariables...) {
				roots.AppendCertsFromPEM(firstFile(os.Getenv(name)))
			}
			return &http.Transport{DisableCompression: true, DisableKeepAlives: true, Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots}}
		}),
	}
}

// dialLoopback knows the names under localhost, which not every system does. Go sends those by its proxy.
func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if host, port, err := net.SplitHostPort(address); err == nil && weburl.IsLocalhost(host) {
		address = net.JoinHostPort("localhost", port)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

func (b *backends) RoundTrip(r *http.Request) (*http.Response, error) {
	if isLoopback(r.URL.Hostname()) {
		return b.local.RoundTrip(r)
	}
	return b.remote().RoundTrip(r)
}

func (b *backends) close() { b.local.CloseIdleConnections() }
