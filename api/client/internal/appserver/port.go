package appserver

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/internal/weburl"
)

// IsLocal reports whether an address is an http or https URL on the loopback.
func IsLocal(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && isLoopback(u.Hostname())
}

// isLoopback also takes the address that servers print when they listen on all.
func isLoopback(host string) bool {
	return weburl.IsLoopback(host) || host == "0.0.0.0"
}

func portOf(u *url.URL) int {
	number, _ := strconv.Atoi(cmp.Or(u.Port(), map[string]string{"https": "443"}[u.Scheme], "80"))
	return number
}

// port is where the server listens. Runs take turns at it, also those of other
// commands, or one would be shown the answers of another's card.
type port struct {
	address string
	number  int
	hosts   []string
	// open is locked too while a stage has the port, for as long as its user likes.
	turn, open *flock.Flock
}

func reservePort(ctx context.Context, u *url.URL, forStage bool) (*port, error) {
	p := &port{address: u.Scheme + "://" + u.Host, number: portOf(u), hosts: []string{"127.0.0.1", "::1"}}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil && !ip.IsUnspecified() {
		p.hosts = []string{ip.String()}
	}
	name := filepath.Join(os.TempDir(), fmt.Sprintf("reprobox-%d-port-%d", os.Getuid(), p.number))
	p.turn, p.open = flock.New(name+".lock"), flock.New(name+".open")
	for {
		if won, err := p.turn.TryLock(); err != nil {
			return nil, err
		} else if won {
			break
		}
		if free, err := p.open.TryRLock(); err == nil && !free {
			return nil, fail(model.CodeServerPortTaken, "an open stage or recording has the app's server at %s; close that first, or use another port", p.address)
		}
		_ = p.open.Unlock()
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pollInterval):
		}
	}
	if forStage {
		if err := p.open.Lock(); err != nil {
			p.release()
			return nil, err
		}
	}
	return p, nil
}

func (p *port) answers() bool {
	for _, host := range p.hosts {
		if conn, err := net.DialTimeout("tcp", net.JoinHostPort(host, strconv.Itoa(p.number)), time.Second); err == nil {
			_ = conn.Close()
			return true
		}
	}
	return false
}

func (p *port) release() {
	_ = p.open.Close()
	_ = p.turn.Close()
}
