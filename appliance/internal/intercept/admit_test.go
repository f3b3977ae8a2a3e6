package intercept

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"testing"
)

func TestTLSToTheProxyOverAPipeIsNoTunnel(t *testing.T) {
	identity, err := NewIdentity()
	if err != nil {
		t.Fatal(err)
	}
	proxy, err := Listen(identity)
	if err != nil {
		t.Fatal(err)
	}
	defer proxy.Close()
	proxy.Handle(func(call Call) { _, _ = io.WriteString(call.Writer, call.URL) })
	client := http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		proxy.Admit(far)
		return tls.Client(near, &tls.Config{InsecureSkipVerify: true}), nil
	}}}
	const url = "http://shop.test/cart"
	response, err := client.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got, _ := io.ReadAll(response.Body); string(got) != url {
		t.Errorf("the proxy took %s for %s", url, got)
	}
}
