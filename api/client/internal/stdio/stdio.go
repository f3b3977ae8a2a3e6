// Package stdio lends an MCP server's command through a tunnel. The command is
// fixed by the caller: the appliance can only ask for it to be started, once.
package stdio

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// grace is how long a server gets to exit after its stdin has closed.
const grace = 2 * time.Second

// Server starts its command for the first WebSocket, which then carries the process's stdin and stdout.
type Server struct {
	cmd  *exec.Cmd
	kill context.CancelFunc

	first sync.Once
	ended chan struct{}
}

// New finds the program. A relative path counts from dir, where the command also runs.
func New(command []string, dir string) (*Server, error) {
	program := command[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		var err error
		if program, err = filepath.Abs(filepath.Join(dir, program)); err != nil {
			return nil, err
		}
	}
	program, err := exec.LookPath(program)
	if err != nil {
		return nil, err
	}
	ctx, kill := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, program, command[1:]...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = dir, os.Stderr, grace
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "REPROBOX_TOKEN=") })
	killAsGroup(cmd)
	return &Server{cmd: cmd, kill: kill, ended: make(chan struct{})}, nil
}

func (s *Server) claim() (won bool) {
	s.first.Do(func() { won = true })
	return won
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Only a page sends an origin, and the server is not for pages.
	if r.Header.Get("Origin") != "" || r.Header.Get("Upgrade") == "" || !s.claim() {
		http.Error(w, "the command is started once, for the appliance", http.StatusForbidden)
		return
	}
	defer close(s.ended)
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	// The reason may end up in a card, so it never names the command.
	_ = socket.Close(websocket.StatusInternalError, s.run(websocket.NetConn(context.Background(), socket, websocket.MessageBinary)))
}

// run joins the process to a stream until either ends, and says how the process did.
func (s *Server) run(stream io.ReadWriter) string {
	s.cmd.Stdout = stream
	stdin, err := s.cmd.StdinPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "reprobox: starting the MCP server:", err)
		return "it could not be started"
	}
	go func() {
		_, _ = io.Copy(stdin, stream)
		_ = stdin.Close()
		time.AfterFunc(grace, s.kill)
	}()
	_ = s.cmd.Wait() // The state tells.
	return s.cmd.ProcessState.String()
}

// Close returns once the process has ended. Its tunnel must be closed first.
func (s *Server) Close() {
	defer s.kill()
	if !s.claim() {
		defer time.AfterFunc(grace, s.kill).Stop()
		<-s.ended
	}
}
