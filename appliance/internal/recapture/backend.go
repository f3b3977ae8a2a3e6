package recapture

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// Backend sends a recorded read again, signed in as the new capture was.
type Backend struct {
	transport http.RoundTripper
	// headers are the real ones of the last request for data, by origin.
	headers map[string]http.Header
	// Redact takes the secrets out of an answer.
	Redact func([]byte) []byte
}

// BackendOf takes a capture that is not redacted yet.
func BackendOf(fresh *card.Card, transport http.RoundTripper) Backend {
	b := Backend{transport: transport, headers: map[string]http.Header{}}
	for _, x := range fresh.Exchanges {
		if isData(x) {
			b.headers[weburl.Origin(x.Request.URL)] = x.Request.Header.Clone()
		}
	}
	return b
}

func (b Backend) ask(ctx context.Context, x card.Exchange, blobs card.Blobs) (status int, answer []byte, err error) {
	const patience, largest = 20 * time.Second, 16 << 20
	header, visited := b.headers[weburl.Origin(x.Request.URL)]
	if !visited {
		return 0, nil, errors.New("the new capture asked this server for nothing")
	}
	body, err := card.ReadBlob(blobs, x.Request.Body)
	if err != nil {
		return 0, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, x.Request.Method, x.Request.URL, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	maps.Copy(request.Header, header)
	for _, name := range []string{"Accept-Encoding", "Content-Length", "If-None-Match", "If-Modified-Since", "Range"} {
		request.Header.Del(name)
	}
	for _, name := range []string{"Accept", "Content-Type", "Content-Encoding"} {
		request.Header[name] = x.Request.Header[name]
	}
	response, err := b.transport.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(io.LimitReader(response.Body, largest))
	return response.StatusCode, b.Redact(answer), err
}
