package appserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/appliance/serverlink"
	"github.com/reprobox/reprobox/cardstore/scratch"
)

// pollInterval is how often a port is tried while the server starts, or while another run has it.
const pollInterval = 25 * time.Millisecond

// lease is one run's use of the server: its port, its process and its proxy.
type lease struct {
	command Command
	life    context.Context
	cancel  context.CancelFunc
	link    *serverlink.Link
	// ready is closed once link is set.
	ready chan struct{}
	proxy atomic.Pointer[proxy]

	// mu is held through each request that changes or reads what follows.
	mu       sync.Mutex
	port     *port
	dir      *scratch.Dir
	process  *process
	secrets  *masker
	attached string
	outside  []serverlink.Outside
}

func newLease(command Command) *lease {
	l := &lease{command: command, ready: make(chan struct{})}
	l.life, l.cancel = context.WithCancel(context.Background())
	return l
}

func (l *lease) joined(link *serverlink.Link) {
	l.link = link
	close(l.ready)
}

func (l *lease) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle(serverlink.PathReserve, operation(l, l.reserve))
	mux.Handle(serverlink.PathStart, operation(l, l.start))
	mux.Handle(serverlink.PathReport, operation(l, l.awaitExit))
	mux.HandleFunc(serverlink.PathPass, func(w http.ResponseWriter, r *http.Request) {
		if p := l.proxy.Load(); p != nil {
			p.pass(w, r)
		}
	})
	return mux
}

// operation answers with the server's report, or with why do failed.
func operation[T any](l *lease, do func(T) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		<-l.ready
		l.mu.Lock()
		defer l.mu.Unlock()
		var message T
		err := errors.Join(l.life.Err(), json.NewDecoder(r.Body).Decode(&message))
		if err == nil {
			err = do(message)
		}
		if err == nil {
			_ = json.NewEncoder(w).Encode(l.report())
			return
		}
		failure, named := errors.AsType[*serverlink.Failure](err)
		if !named {
			failure = &serverlink.Failure{Code: model.CodeInternal, Message: "starting the app's server: " + err.Error()}
		}
		if l.process != nil {
			failure.Output = serverlink.LastLines(l.output())
		}
		w.WriteHeader(http.StatusConflict)
		_ = json.NewEncoder(w).Encode(failure)
	}
}

func fail(code, format string, args ...any) error {
	return &serverlink.Failure{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (l *lease) reserve(r serverlink.Reservation) (err error) {
	address, err := url.Parse(r.URL)
	if err != nil || l.port != nil || !IsLocal(r.URL) {
		return fail(model.CodeBadOptions, "the app's server runs on this machine, and %q is not on its loopback; give a localhost URL", r.URL)
	}
	l.port, err = reservePort(l.life, address, r.Open)
	return err
}

func (l *lease) start(s serverlink.Start) (err error) {
	switch {
	case l.port == nil || l.dir != nil:
		return errors.New("it is started once, after its port is reserved")
	case l.port.answers():
		return fail(model.CodeServerPortTaken, "something already listens at %s; stop it, so that reprobox can start the app's server there", l.port.address)
	}
	if l.dir, err = scratch.NewDir("server"); err != nil {
		return err
	}
	p, err := listen(l.link, l.port.number, s.Sealed)
	if err != nil {
		return err
	}
	l.proxy.Store(p)
	env, err := attachment{Start: s, Dir: l.dir.Path, Proxy: p.address(), Port: l.port.number}.install(os.Environ(), p.authority)
	if err != nil {
		return err
	}
	l.secrets = newMasker(os.Environ(), l.command.Dir)
	if l.process, err = startProcess(l.command, env, l.dir.Path); err != nil {
		return err
	}
	if err := l.awaitListener(); err != nil {
		return err
	}
	l.attached, err = l.howAttached()
	return err
}

// awaitListener only connects: a request would make calls, and fill caches, that no page asked for.
func (l *lease) awaitListener() error {
	limit := time.After(l.command.Patience)
	for !l.isListening() {
		select {
		case <-l.life.Done():
			return l.life.Err()
		case <-l.process.exited:
			return fail(model.CodeServerExited, "the app's server ended (%s) before it listened at %s; check the command, which must stay in the foreground",
				l.process.exit(), l.port.address)
		case <-limit:
			return fail(model.CodeServerSilent, "the app's server did not listen at %s within %v; check that the command uses that port, or raise serve_timeout",
				l.port.address, l.command.Patience)
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// isListening is not misled by Vite, which listens for a moment to see whether the port is free.
func (l *lease) isListening() bool {
	const longestTrial = time.Second
	if !l.port.answers() {
		return false
	}
	notes := slices.DeleteFunc(readNotes(l.dir.Path), func(n note) bool { return n.Listen != l.port.number })
	if len(notes) > 0 && notes[len(notes)-1].Bare {
		time.Sleep(longestTrial)
	}
	return l.port.answers()
}

// byVariables is how a server is attached that has no preload.
const byVariables = "proxy and CA variables"

// howAttached refuses a server whose calls would go past the proxy.
func (l *lease) howAttached() (string, error) {
	notes := readNotes(l.dir.Path)
	if i := slices.IndexFunc(notes, func(n note) bool { return n.Listen == l.port.number }); i >= 0 {
		return notes[i].Attached, nil
	}
	var cause string
	switch listener := findListener(l.process.members(), l.port.number, l.dir.Path); {
	case listener == nil:
		return byVariables, nil
	case listener.stranger:
		cause = "the command's own processes do not listen there, as when it starts a container; start the server itself"
	case listener.program == "node":
		cause = "it is Node.js, and did not load the preload script that NODE_OPTIONS names; let the command keep NODE_OPTIONS, as in NODE_OPTIONS=\"$NODE_OPTIONS --inspect\""
	case !listener.hasVariables:
		cause = "it runs without the environment that the command was given; let the command pass that on"
	default:
		return byVariables, nil
	}
	return "", fail(model.CodeServerNotAttached, "reprobox cannot intercept the calls of the server at %s, so they would reach real backends: %s", l.port.address, cause)
}

// awaitExit gives a server that has just dropped a request the time to be seen ending.
func (l *lease) awaitExit(suspected bool) error {
	if suspected && l.process != nil {
		select {
		case <-l.process.exited:
		case <-time.After(time.Second):
		}
	}
	return nil
}

func (l *lease) output() string { return l.secrets.mask(l.process.output.String()) }

// storePorts are those of PostgreSQL, MySQL, SQL Server, Oracle, MongoDB, Redis, memcached, AMQP and Kafka.
var storePorts = []string{"5432", "6432", "3306", "1433", "1521", "27017", "6379", "11211", "5672", "9092"}

// report remembers what it has seen outside, since a connection may be closed by the next.
func (l *lease) report() serverlink.Report {
	if l.process == nil {
		return serverlink.Report{}
	}
	var found []serverlink.Outside
	for _, n := range readNotes(l.dir.Path) {
		if n.Outside != nil {
			found = append(found, *n.Outside)
		}
	}
	found = append(found, openOutside(l.process.members(), l.proxy.Load().port())...)
	for _, o := range found {
		// A preload names the host, and the system its address.
		end := o.Name[strings.LastIndex(o.Name, ":")+1:]
		if !slices.ContainsFunc(l.outside, func(known serverlink.Outside) bool {
			return known.Name == o.Name || strings.HasSuffix(known.Name, ":"+end)
		}) {
			o.NotHTTP = o.NotHTTP || slices.Contains(storePorts, end)
			l.outside = append(l.outside, o)
		}
	}
	return serverlink.Report{Attached: l.attached, Watched: l.attached != byVariables, Output: l.output(), Exit: l.process.exit(), Outside: l.outside}
}

// end frees the port last, once nothing can still be listening there.
func (l *lease) end() {
	l.cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.process != nil {
		l.process.stop()
	}
	if p := l.proxy.Load(); p != nil {
		p.close()
	}
	if l.dir != nil {
		l.dir.Remove()
	}
	if l.port != nil {
		l.port.release()
	}
}
