package intercept

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

// A browser sends a path such as /50%off as it is, and net/http refuses that before
// any handler runs. So such a target travels through net/http as the query of this path.
const wrappedTarget = "/.reprobox-target?"

func wrapTarget(target string) string {
	if !strings.Contains(target, "%") && !strings.HasPrefix(target, wrappedTarget) {
		return target
	}
	if _, err := url.ParseRequestURI(target); err == nil && !strings.HasPrefix(target, wrappedTarget) {
		return target
	}
	return wrappedTarget + target
}

// targetOf is the request's target as the browser wrote it.
func targetOf(r *http.Request) string { return strings.TrimPrefix(r.RequestURI, wrappedTarget) }

// withWrappedTargets reads what a client sends, in either version of HTTP, and wraps its targets.
func withWrappedTargets(in *bufio.Reader) io.Reader {
	const largestTable = 4096
	if head, _ := in.Peek(4); !strings.HasPrefix(http2.ClientPreface, string(head)) {
		return &lineFilter{in: in}
	}
	f := &frameFilter{decoder: hpack.NewDecoder(largestTable, nil)}
	_, _ = io.CopyN(&f.out, in, int64(len(http2.ClientPreface))) // The next read fails in the same way.
	f.framer, f.encoder = http2.NewFramer(&f.out, io.TeeReader(in, &f.raw)), hpack.NewEncoder(&f.encoded)
	return f
}

// lineFilter wraps the targets of HTTP/1. A browser sends a request only once
// the last one is answered, so each begins what has just arrived.
type lineFilter struct {
	in      *bufio.Reader
	pending []byte
	// tunnel is set after a CONNECT, whose inside is read as a connection of its own.
	tunnel bool
}

func (f *lineFilter) Read(p []byte) (int, error) {
	if len(f.pending) == 0 {
		if f.tunnel {
			return f.in.Read(p)
		}
		if _, err := f.in.Peek(1); err != nil {
			return 0, err
		}
		f.pending, _ = f.in.Peek(f.in.Buffered())
		_, _ = f.in.Discard(len(f.pending))
		line, rest, _ := bytes.Cut(f.pending, []byte(" HTTP/1.1\r\nHost: "))
		if method, target, _ := bytes.Cut(line, []byte(" ")); rest != nil && len(method) <= len(http.MethodOptions) && !bytes.ContainsAny(target, " \n") {
			f.tunnel = string(method) == http.MethodConnect
			f.pending = append([]byte(string(method)+" "+wrapTarget(string(target))), f.pending[len(line):]...)
		}
	}
	n := copy(p, f.pending)
	f.pending = f.pending[n:]
	return n, nil
}

// frameFilter wraps the targets of HTTP/2. Each block of headers builds on
// those before it, so all are encoded anew. Other frames pass as they are.
type frameFilter struct {
	framer  *http2.Framer
	decoder *hpack.Decoder
	encoder *hpack.Encoder
	// raw is the frame just read, and out what the server has yet to read.
	raw, encoded, out bytes.Buffer
}

func (f *frameFilter) Read(p []byte) (int, error) {
	for f.out.Len() == 0 {
		f.raw.Reset()
		frame, err := f.framer.ReadFrame()
		if headers, is := frame.(*http2.HeadersFrame); is {
			err = f.passHeaders(headers)
		} else if err == nil {
			f.out.Write(f.raw.Bytes())
		}
		if err != nil {
			return 0, err
		}
	}
	return f.out.Read(p)
}

func (f *frameFilter) passHeaders(first *http2.HeadersFrame) error {
	const largestFrame = 16 << 10
	head := http2.HeadersFrameParam{StreamID: first.StreamID, EndStream: first.StreamEnded(), Priority: first.Priority}
	block := bytes.Clone(first.HeaderBlockFragment())
	for ended := first.HeadersEnded(); !ended; {
		frame, err := f.framer.ReadFrame()
		if err != nil {
			return err
		}
		next := frame.(*http2.ContinuationFrame) // The framer lets nothing else follow.
		if block, ended = append(block, next.HeaderBlockFragment()...), next.HeadersEnded(); len(block) > maxHeaderBytes {
			return http2.ErrFrameTooLarge
		}
	}
	fields, err := f.decoder.DecodeFull(block)
	if err != nil {
		return err
	}
	f.encoded.Reset()
	for _, field := range fields {
		if field.Name == ":path" {
			field.Value = wrapTarget(field.Value)
		}
		_ = f.encoder.WriteField(field) // A buffer takes every write.
	}
	head.BlockFragment = f.encoded.Next(largestFrame - len("priority"))
	head.EndHeaders = f.encoded.Len() == 0
	for err = f.framer.WriteHeaders(head); err == nil && f.encoded.Len() > 0; {
		fragment := f.encoded.Next(largestFrame)
		err = f.framer.WriteContinuation(head.StreamID, f.encoded.Len() == 0, fragment)
	}
	return err
}

// maxHeaderBytes holds the longest URL that Chromium sends.
const maxHeaderBytes = 4 << 20
