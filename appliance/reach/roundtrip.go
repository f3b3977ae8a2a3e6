package reach

import (
	"crypto/tls"
	"net/http"

	"github.com/reprobox/reprobox/internal/weburl"
)

// RoundTrip sends one request of the appliance's own to a server within reach.
func (r *Reach) RoundTrip(req *http.Request) (*http.Response, error) {
	transport := &http.Transport{
		DialContext: r.Dial, Proxy: r.Proxy, DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{InsecureSkipVerify: weburl.IsLoopback(req.URL.Hostname())},
	}
	return transport.RoundTrip(req)
}
