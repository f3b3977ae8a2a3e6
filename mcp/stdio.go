package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/internal/textfile"
	"github.com/reprobox/reprobox/mcp/internal/confine"
)

// Stdio serves one agent on this machine.
type Stdio struct {
	Config
	// Sets are offered besides the default tools.
	Sets []string
	// Root is the folder that file paths are confined to.
	Root string
	// Connect is called until it succeeds, never twice at once.
	Connect func() (*client.Client, error)
}

// Serve speaks the protocol until in or ctx ends, and then closes the agent's
// stages. A bad Sets or Root is a [*client.InputError].
func (o Stdio) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	tools, err := toolsOf(o.Sets)
	if err != nil {
		return &client.InputError{Err: err}
	}
	root, err := confine.To(o.Root)
	if err != nil {
		return &client.InputError{Err: err}
	}
	s := (&server{Config: o.Config, tools: tools, root: root, connect: func(http.Header) (*client.Client, error) { return o.Connect() }}).start()

	messages, screened := io.Pipe()
	writer := &lineWriter{out: out}
	go func() { screened.CloseWithError(screen(in, screened, writer)) }()
	// An end of input cancels the calls under way, where closing the session would wait for them.
	defer context.AfterFunc(ctx, func() { _ = screened.Close() })()
	err = s.sdk.Run(context.WithoutCancel(ctx), &sdk.IOTransport{Reader: messages, Writer: writer, MaxLineLength: -1})
	s.ending.Wait()
	if err != nil && !errors.Is(err, io.EOF) {
		s.Log.Warn().Err(err).Msg("the client went away")
	}
	return nil
}

// screen passes on the lines that are messages, and answers the others, at
// which the SDK would end the session.
func screen(in io.Reader, messages, out io.Writer) error {
	for lines := bufio.NewReader(in); ; {
		line, readErr := lines.ReadBytes('\n')
		line = bytes.TrimSpace(textfile.Decode(line))
		var err error
		switch code := faultOf(line); {
		case len(line) == 0:
		case code == 0:
			_, err = messages.Write(append(line, '\n'))
		default:
			_, err = fmt.Fprintf(out, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"send one JSON-RPC 2.0 message a line"}}`+"\n", code)
		}
		if readErr != nil {
			return readErr
		} else if err != nil {
			return err
		}
	}
}

func faultOf(line []byte) (code int) {
	if !json.Valid(line) {
		return jsonrpc.CodeParseError
	}
	if _, err := jsonrpc.DecodeMessage(line); err != nil {
		return jsonrpc.CodeInvalidRequest
	}
	return 0
}

// lineWriter keeps two writers' lines apart, and leaves the stream open.
type lineWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *lineWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(line)
}

func (*lineWriter) Close() error { return nil }
