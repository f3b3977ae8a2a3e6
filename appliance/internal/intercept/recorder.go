package intercept

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/reprobox/reprobox/appliance/internal/contentcoding"
	"github.com/reprobox/reprobox/cardstore/card"
)

// RecorderOptions set up a Recorder.
type RecorderOptions struct {
	// Dial reaches every server.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Proxy chooses the proxy for a request; nil asks the environment.
	Proxy func(*http.Request) (*url.URL, error)
	// Certificates are shown to the origins that they are filed under.
	Certificates map[string]tls.Certificate
	// Transport, when not nil, takes the place of Dial and Proxy, and gives each request its URL.
	Transport http.RoundTripper
	Blobs     card.BlobStore
	// Now places an event in the capture.
	Now func() card.Moment
	// BeforePart, when not nil, may hold back an answer's head, each part of its body and each message of a server.
	// BeforeEnd may do so with the end of a whole answer. What is held is recorded as that much later.
	BeforePart func(ctx context.Context, call Call, asked card.Moment)
	BeforeEnd  func(ctx context.Context, call Call, answered http.Header)
}

// Recorder passes requests on to real servers and keeps what comes back.
type Recorder struct {
	options  RecorderOptions
	upstream *upstream
	stopped  context.Context
	stop     context.CancelFunc
	relays   sync.WaitGroup

	mu         sync.Mutex
	recordings []*recording
	storeErr   error
}

type recording struct {
	card.Exchange
	order uint64
	over  bool
}

// NewRecorder returns a recorder that trusts the system's roots and honours HTTPS_PROXY.
func NewRecorder(options RecorderOptions) *Recorder {
	if options.Proxy == nil {
		options.Proxy = http.ProxyFromEnvironment
	}
	if options.BeforePart == nil {
		options.BeforePart = func(context.Context, Call, card.Moment) {}
	}
	r := &Recorder{options: options, upstream: &upstream{
		dial: options.Dial, proxy: options.Proxy, certificates: options.Certificates, servers: map[string]*server{},
	}}
	r.stopped, r.stop = context.WithCancel(context.Background())
	return r
}

func (r *Recorder) change(apply func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	apply()
}

func (r *Recorder) noteStoreError(err error) {
	if err != nil {
		r.change(func() { r.storeErr = err })
	}
}

// Relay forwards and records one call. When no answer begins, it returns why and
// leaves the call to the caller.
func (r *Recorder) Relay(call Call) error {
	x := &recording{order: call.Order, Exchange: card.Exchange{
		Kind: card.KindOther, Ending: card.EndOpen,
		Request: card.Request{Method: call.Request.Method, URL: call.URL, Header: forwardedHeader(call.Request.Header)},
	}}
	r.mu.Lock()
	if r.stopped.Err() != nil {
		r.mu.Unlock()
		return errors.New("the capture has ended")
	}
	x.Start = r.options.Now()
	r.recordings = append(r.recordings, x)
	r.relays.Add(1)
	r.mu.Unlock()
	defer r.relays.Done()
	defer r.change(func() { x.over = true })

	ctx, cancel := context.WithCancel(call.Request.Context())
	defer cancel()
	defer context.AfterFunc(r.stopped, cancel)()
	if call.IsSocket() {
		r.relaySocket(ctx, call, x)
		return nil
	}
	response, err := r.forward(ctx, call, x)
	r.options.BeforePart(ctx, call, x.Start)
	if err != nil {
		r.ended(ctx, x, err)
		return err
	}
	defer response.Body.Close()
	maps.Copy(call.Writer.Header(), r.answered(x, response))
	call.Writer.WriteHeader(response.StatusCode)
	_ = http.NewResponseController(call.Writer).Flush()
	err = r.relayBody(ctx, call, x, response)
	if err != nil {
		call.Drop()
	}
	return nil
}

func (r *Recorder) forward(ctx context.Context, call Call, x *recording) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, call.Request.Method, "", nil)
	if err != nil {
		return nil, err
	}
	request.Header = x.Request.Header.Clone()
	// The capture may end while the page is still sending.
	defer context.AfterFunc(ctx, func() { _ = call.Request.Body.Close() })()
	if call.Request.ContentLength != 0 {
		blob, err := r.options.Blobs.Put(call.Request.Body)
		if err != nil {
			return nil, fmt.Errorf("keeping the request's body: %w", err)
		}
		if blob.Size > 0 {
			r.change(func() { x.Request.Body = &blob })
			request.ContentLength = blob.Size
			request.GetBody = func() (io.ReadCloser, error) { return r.options.Blobs.Open(blob) }
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
	if r.options.Transport != nil {
		return r.options.Transport.RoundTrip(request)
	}
	return r.upstream.send(request, call.URL)
}

// answered notes the start of an answer, and returns the headers for the page.
func (r *Recorder) answered(x *recording, response *http.Response) http.Header {
	header := forwardedHeader(response.Header)
	// It would send Chromium past the proxy.
	header.Del("Alt-Svc")
	r.change(func() {
		x.Response = asDecoded(&card.Response{At: r.options.Now(), Status: response.StatusCode, Header: header.Clone()})
	})
	return header
}

// ended leaves an exchange open when it was the page or the capture that stopped.
func (r *Recorder) ended(ctx context.Context, x *recording, err error) {
	r.change(func() {
		switch {
		case err == nil:
			x.Ending, x.End = card.EndComplete, r.options.Now()
		case ctx.Err() == nil:
			x.Ending, x.End, x.Error = card.EndFailed, r.options.Now(), err.Error()
		}
	})
}

// relayBody notes each part before the page has it, so that nothing the page
// does in answer can be recorded as the earlier. The page gets the server's own
// bytes, and the card gets them decoded.
func (r *Recorder) relayBody(ctx context.Context, call Call, x *recording, response *http.Response) error {
	var arrived bytes.Buffer
	body := contentcoding.NewReader(io.TeeReader(response.Body, &arrived), contentEncoding(response.Header))
	defer body.Close()
	reader, writer := io.Pipe()
	kept := make(chan struct{})
	go func() {
		defer close(kept)
		blob, err := r.options.Blobs.Put(reader)
		_ = reader.CloseWithError(err)
		r.noteStoreError(err)
		if blob.Size > 0 {
			r.change(func() { x.Response.Body = &blob })
		}
	}()
	defer func() {
		_ = writer.Close()
		<-kept
	}()

	buffer := make([]byte, 64<<10)
	for {
		n, err := body.Read(buffer)
		r.options.BeforePart(ctx, call, x.Start)
		if n > 0 {
			chunk := card.Chunk{At: r.options.Now(), Size: int64(n)}
			r.change(func() { x.Response.Chunks = appendChunk(x.Response.Chunks, chunk) })
			_, _ = writer.Write(buffer[:n])
		}
		if errors.Is(err, io.EOF) {
			// What follows the end of the compressed data counts towards the declared length.
			const longestTail = 1 << 20
			_, _ = io.CopyN(&arrived, response.Body, longestTail)
			if r.options.BeforeEnd != nil {
				r.options.BeforeEnd(ctx, call, response.Header)
			}
			r.ended(ctx, x, nil)
		} else if err != nil {
			r.ended(ctx, x, err)
		}
		_, _ = arrived.WriteTo(flushingWriter{call.Writer})
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

var hopByHop = []string{"Connection", "Proxy-Connection", "Proxy-Authorization", "Keep-Alive", "Te", "Trailer", "Transfer-Encoding", "Upgrade"}

func forwardedHeader(header http.Header) http.Header {
	forwarded := header.Clone()
	for name := range strings.SplitSeq(header.Get("Connection"), ",") {
		forwarded.Del(strings.TrimSpace(name))
	}
	for _, name := range hopByHop {
		forwarded.Del(name)
	}
	return forwarded
}

// Fetch gets and records something that the page did not ask for, when the server has it.
func (r *Recorder) Fetch(ctx context.Context, address string, header http.Header, kind card.Kind) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "", nil)
	if err != nil {
		return
	}
	request.Header = header
	response, err := r.upstream.send(request, address)
	if err != nil {
		return
	}
	defer response.Body.Close()
	body := contentcoding.NewReader(response.Body, contentEncoding(response.Header))
	defer body.Close()
	if response.StatusCode != http.StatusOK || strings.Contains(response.Header.Get("Content-Type"), "html") {
		return
	}
	blob, err := r.options.Blobs.Put(body)
	if err != nil {
		return
	}
	now := r.options.Now()
	r.change(func() {
		r.recordings = append(r.recordings, &recording{over: true, Exchange: card.Exchange{
			Kind: kind, Start: now, End: now, Ending: card.EndComplete, Request: card.Request{Method: http.MethodGet, URL: address},
			Response: asDecoded(&card.Response{At: now, Status: http.StatusOK, Header: forwardedHeader(response.Header), Body: &blob}),
		}})
	})
}

// Stop cuts off whatever is still open, keeping what had arrived. It fails when
// a body could not be kept.
func (r *Recorder) Stop() error {
	r.change(r.stop)
	r.relays.Wait()
	r.upstream.closeIdle()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.storeErr != nil {
		return fmt.Errorf("keeping a body of the capture: %w", r.storeErr)
	}
	return nil
}
