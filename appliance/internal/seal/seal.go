package seal

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/reprobox/reprobox/appliance/internal/framework"
	"github.com/reprobox/reprobox/appliance/internal/intercept"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/serverlink"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Server is one run's turn with the app's server. A nil Server is a run without
// one, and its methods do nothing.
type Server struct {
	link *serverlink.Link
	// role is set before the server starts.
	role atomic.Pointer[role]

	mu sync.Mutex
	// last is the latest report that the caller gave.
	last serverlink.Report
}

// role is what differs between a capture and a replay.
type role interface {
	serve(call intercept.Call, cause string, minted match.Minted)
	// traffic adds the server's calls to a run, and returns what makes it no proof.
	traffic(run *evidence.Run, report serverlink.Report) error
	close()
}

// Reserve waits until no other run has the server's port. tunnel is the caller's.
func Reserve(ctx context.Context, tunnel func(ctx context.Context, network, address string) (net.Conn, error), r serverlink.Reservation) (_ *Server, err error) {
	s := &Server{}
	if s.link, err = serverlink.Dial(ctx, tunnel, http.HandlerFunc(s.takeCall)); err != nil {
		return nil, fmt.Errorf("reaching the app's server: %w", err)
	}
	if err := s.ask(ctx, serverlink.PathReserve, r); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// ask keeps the report that the caller answers with. Its error may be a [*serverlink.Failure].
func (s *Server) ask(ctx context.Context, path string, message any) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+serverlink.Host+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := s.link.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("asking the caller about the app's server: %w", err)
	}
	defer response.Body.Close()
	const longest = 1 << 20
	answer := json.NewDecoder(http.MaxBytesReader(nil, response.Body, longest))
	if response.StatusCode != http.StatusOK {
		failure := &serverlink.Failure{}
		if err := answer.Decode(failure); err != nil {
			return fmt.Errorf("reading why the app's server failed: %w", err)
		}
		failure.Output = scrubbed(failure.Output, nil)
		return failure
	}
	var report serverlink.Report
	if err := answer.Decode(&report); err != nil {
		return fmt.Errorf("reading the report on the app's server: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = report
	return nil
}

func (s *Server) report() serverlink.Report {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last
}

func (s *Server) start(ctx context.Context, r role, start serverlink.Start) error {
	s.role.Store(&r)
	return s.ask(ctx, serverlink.PathStart, start)
}

func (s *Server) takeCall(w http.ResponseWriter, r *http.Request) {
	call := intercept.Call{Writer: w, Request: r, URL: r.Header.Get(serverlink.HeaderURL)}
	cause := r.Header.Get(serverlink.HeaderCause)
	var minted match.Minted
	_ = json.Unmarshal([]byte(r.Header.Get(serverlink.HeaderMinted)), &minted) // Only Node.js tells.
	for _, name := range []string{serverlink.HeaderURL, serverlink.HeaderCause, serverlink.HeaderMinted, serverlink.HeaderTime} {
		r.Header.Del(name)
	}
	w.Header()["Date"], w.Header()["Content-Type"] = nil, nil // Nothing is added to an answer.
	role := s.role.Load()
	if role == nil || framework.IsChore(call.URL) {
		call.Drop()
	}
	(*role).serve(call, cause, minted)
}

// Traffic adds the server and its calls to a run. Its error, a [*serverlink.Failure]
// if the server is to blame, is why the run proves nothing. broke says that the run has broken off.
func (s *Server) Traffic(ctx context.Context, run *evidence.Run, broke bool) error {
	if s == nil || s.role.Load() == nil {
		return nil
	}
	err := s.ask(ctx, serverlink.PathReport, broke)
	report := s.report()
	run.Server = &evidence.Server{Attached: report.Attached, Output: report.Output}
	for _, o := range report.Outside {
		if !o.Refused {
			run.Server.Outside = append(run.Server.Outside, o.Name)
		}
	}
	blame := (*s.role.Load()).traffic(run, report)
	switch {
	case report.Exit != "":
		return &serverlink.Failure{
			Code: model.CodeServerExited, Message: "the app's server ended (" + report.Exit + ") during the run", Output: serverlink.LastLines(run.Server.Output),
		}
	case blame != nil:
		return blame
	}
	return err
}

// Close has the caller end the server.
func (s *Server) Close() {
	if s == nil {
		return
	}
	s.link.Close()
	if role := s.role.Load(); role != nil {
		(*role).close()
	}
}
