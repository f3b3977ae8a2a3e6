package answer

import (
	"net/http"
	"regexp"
	"strings"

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
	if !isAlwaysData(r.Kind) {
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
