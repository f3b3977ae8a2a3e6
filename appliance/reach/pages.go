package reach

import (
	"net/http"
	"net/url"

	"github.com/reprobox/reprobox/cardstore/card"
)

// ProxyForPages is [Reach.Proxy] for a browser that opens start and plays journey.
// It keeps public pages from the addresses on the loopback that neither names.
func (r *Reach) ProxyForPages(start string, journey []card.Step) func(*http.Request) (*url.URL, error) {
	named := []string{start}
	for _, step := range journey {
		if step.Action == card.Goto && step.Value != nil {
			named = append(named, *step.Value)
		}
	}
	return r.policy.Pages(named...).Proxy
}

// ProxyForWidgets is [Reach.ProxyForPages] for the widgets of an MCP server.
func (r *Reach) ProxyForWidgets(server string) func(*http.Request) (*url.URL, error) {
	return r.policy.PagesOf(r.life.Context(), server).Proxy
}
