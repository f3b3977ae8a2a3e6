package answer

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/framework"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

var reloadPath = regexp.MustCompile(`/(?:__vite_ping|__webpack_hmr|_next/webpack-hmr|_next/hmr|ng-cli-ws|rsbuild-hmr)$`)

// isReloadChannel knows the requests by which a dev server's client waits for changes.
func (s *Source) isReloadChannel(r Request) bool {
	if protocol := r.Header.Get(protocolHeader); protocol == "vite-hmr" || protocol == "vite-ping" || r.Header.Get("Accept") == "text/x-vite-ping" {
		return true
	}
	if !isAlwaysData(r.Kind) || r.Kind == card.KindServer {
		return false
	}
	u := match.ParseURL(r.URL)
	return reloadPath.MatchString(u.Path) || s.app.mayBeReloadChannel(r) && s.app.server != nil && u.Port() == s.app.server.Port()
}

// mayBeReloadChannel knows webpack's socket, whose path an app may also use.
func (a *app) mayBeReloadChannel(r Request) bool {
	if a == nil || r.Kind != card.KindWebSocket || !a.hasWebpackClient.Load() {
		return false
	}
	path := match.ParseURL(r.URL).Path
	return path == "/ws" || strings.HasPrefix(path, "/sockjs-node")
}

// reloadChannel keeps the channel silent, unless the page is the card's and came from `next dev`, which sends part of it there.
func (s *Source) reloadChannel(r Request) (*draft, error) {
	if r.Kind != card.KindWebSocket || !framework.CarriesPage(r.URL) || s.card.Server != nil || s.app != nil && s.pages.mode != recorded {
		return silence(r), nil
	}
	result, err := s.matcher.Match(match.Request(r))
	if err != nil || result.Miss != nil {
		return silence(r), err
	}
	d, err := s.fromCard(r, result)
	if err == nil && d.Socket != nil {
		d.Quiet, d.Socket = true, deafSocket{d.Socket}
	}
	return d, err
}

// deafSocket says what was recorded, and takes no message for a miss.
type deafSocket struct{ Socket }

func (s deafSocket) Heard(data []byte, binary bool) ([]Message, *evidence.Miss) {
	replies, _ := s.Socket.Heard(data, binary)
	return replies, nil
}

// silence accepts a reload channel and never speaks on it. Refused or closed,
// its client would log errors, dial the dev server's own port and reload the page.
func silence(r Request) *draft {
	d := &draft{Answer: Answer{From: evidence.FromApp, Quiet: true, Status: http.StatusNoContent, Header: http.Header{}}, ending: card.EndComplete}
	switch r.Kind {
	case card.KindWebSocket:
		d.Status, d.Socket = http.StatusSwitchingProtocols, silentSocket{}
		if offered := offeredProtocols(r); len(offered) > 0 {
			d.Header.Set(protocolHeader, offered[0])
		}
		signHandshake(r, d.Header)
	case card.KindEventSource:
		d.Status, d.ending = http.StatusOK, card.EndOpen
		d.Header.Set("Content-Type", "text/event-stream")
		d.Header.Set("Access-Control-Allow-Origin", "*")
	default:
	}
	return d
}

type silentSocket struct{}

func (silentSocket) Opened() []Message                              { return nil }
func (silentSocket) Heard([]byte, bool) ([]Message, *evidence.Miss) { return nil, nil }
