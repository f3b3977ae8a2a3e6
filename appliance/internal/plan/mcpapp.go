package plan

import (
	"cmp"
	"net/http"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/cardedit"
	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/internal/stage"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// aimAtMCP opens a stage on the host of an MCP app, if the scenario or else the card is one.
func aimAtMCP(o *stage.CaptureOptions, req Live, held *card.Card) error {
	app := held.MCP
	if s := req.Scenario; s != nil && s.MCP != nil {
		if s.MCP.Command != nil {
			return fault.Invalidf(model.CodeBadScenario, "the appliance runs no command that a request names; capture this scenario with the command line, which starts the server on your side")
		}
		app = &s.MCP.MCPApp
	}
	given := cmp.Or(req.MCP, &model.MCPServer{})
	switch {
	case app == nil && req.MCP != nil:
		return fault.Invalidf(model.CodeBadOptions, `an MCP server was named, and this journey is a web page's; leave it out, or give the scenario "mcp"`)
	case app == nil:
		return nil
	case req.Profile != "":
		return fault.Invalidf(model.CodeBadOptions, "an MCP app has no browser state to keep; leave out the profile")
	case given.Stdio && (given.URL != "" || given.Token != ""):
		return fault.Invalidf(model.CodeBadOptions, "a stdio server has no URL and takes no token; name the server in one way")
	case given.Stdio && req.Tunnel == "":
		return fault.Invalidf(model.CodeBadOptions, "a stdio server must come through a tunnel; use the command line or the Go client, which open one")
	}
	o.URL, o.AppOrigin, o.MCP = mcpapp.HostURL, mcpapp.WidgetOrigin, &card.MCPApp{Compare: app.Compare}
	if given.Stdio {
		return nil
	}
	if o.MCP.URL = cmp.Or(given.URL, app.URL); o.MCP.URL == "" {
		return fault.Invalidf(model.CodeBadOptions, "no MCP server is named, and a card never holds a command; add --mcp-command COMMAND or --mcp URL")
	}
	if cardedit.HoldsStandIn(held, o.MCP.URL) {
		return fault.Invalidf(model.CodeSecretNeeded, "the card's server URL holds a stand-in for a secret; give the real address with --mcp URL")
	}
	if err := card.CheckURL(o.MCP.URL); err != nil {
		return fault.Invalidf(model.CodeBadOptions, "the MCP server: %v", err)
	}
	return nil
}

// bridge puts the host page and its server within the plan's reach. The server
// is not tried here: one that is down fails the step that needs it.
func (p *LivePlan) bridge(given *model.MCPServer) error {
	o, r := &p.Options, p.Reach
	server := mcpapp.Server{URL: o.MCP.URL, Transport: &http.Transport{DialContext: r.Dial, Proxy: r.Proxy}}
	if given != nil && given.Token != "" {
		server.Token = given.Token
		p.Known = append(p.Known, redact.Secret{Kind: redact.KindToken, Name: "the MCP server's token", Value: given.Token})
	}
	if given != nil && given.Stdio {
		server.URL, server.Stdio = "ws://"+model.StdioHost, true
	} else if err := r.MayOpen(server.URL); err != nil {
		return err
	}
	bridge := mcpapp.NewBridge(server)
	r.OnClose(bridge.Close)
	o.Dial, o.Proxy = bridge.Dial(r.Dial), mcpapp.Proxy(r.ProxyForWidgets(server.URL))
	o.AllowPage = func(address string) error {
		if address == mcpapp.HostURL {
			return nil
		}
		return r.MayOpen(address)
	}
	if o.App != nil {
		o.App = bridge.Confine(o.App)
	}
	return nil
}

// RefuseMCP is the error of a feature that has no meaning for the card of an MCP app.
func RefuseMCP(c *card.Card, why string) error {
	if c.MCP == nil {
		return nil
	}
	return fault.Invalidf(model.CodeBadOptions, "this is the card of an MCP app, %s", why)
}
