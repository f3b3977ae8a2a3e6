// Package appserver runs the app's own server for an appliance, and brings the
// server's outgoing calls to it. The command is fixed by the caller: the
// appliance can only ask for it to be started. Each run gets a new process, so
// nothing that one was told can reach the next.
package appserver

import (
	"net/http"
	"sync"
	"time"

	"github.com/reprobox/reprobox/appliance/serverlink"
)

// Command starts the app's server.
type Command struct {
	// Line is run by the shell, in Dir.
	Line, Dir string
	// Patience is how long the server may take to listen.
	Patience time.Duration
}

// Server takes the links of one tunnel.
type Server struct {
	command Command

	mu     sync.Mutex
	closed bool
	links  sync.WaitGroup
}

// New starts nothing yet.
func New(command Command) *Server { return &Server{command: command} }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Only a page sends an origin, and the command is not for pages.
	if r.Header.Get("Origin") != "" || !s.enter() {
		http.Error(w, "the app's server is started for the appliance alone", http.StatusForbidden)
		return
	}
	defer s.links.Done()
	l := newLease(s.command)
	link, err := serverlink.Accept(w, r, l.routes())
	if err != nil {
		return
	}
	l.joined(link)
	<-link.Done()
	link.Close()
	l.end()
}

func (s *Server) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.links.Add(1)
	}
	return !s.closed
}

// Close returns once every process has ended. Its tunnel must be closed first.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.links.Wait()
}
