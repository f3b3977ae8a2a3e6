package card

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// MCPApp marks a card whose page is the host of an MCP server's widgets.
type MCPApp struct {
	// URL is the server's Streamable HTTP endpoint. It is empty for a stdio
	// server, whose command no card holds.
	URL string `json:"url,omitempty"`
	// Compare applies to every step.
	Compare *Compare `json:"compare,omitempty"`
}

// MCPServer is a scenario's MCP server. With neither URL nor Command, whoever
// runs the scenario names one.
type MCPServer struct {
	MCPApp
	// Command is a stdio server's program and arguments. Only the command line
	// reads it, from a local file: the appliance refuses a scenario that has one.
	Command []string `json:"command,omitempty"`
}

// Compare says how a run holds a step's calls to an MCP server against the card's.
type Compare struct {
	// Results is exact (the default), shape or none.
	Results string `json:"results,omitempty"`
	// Ignore lists paths in a result, such as structuredContent.items[*].id.
	Ignore []string `json:"ignore,omitempty"`
	// Uncounted lists the tools and resource URIs that may be called any number of times.
	Uncounted []string `json:"uncounted,omitempty"`
}

var resultPath = regexp.MustCompile(`^[^.\[\]]+(\.[^.\[\]]+|\[(\d+|\*)\])*$`)

func (c *Compare) check() *Error {
	if c == nil {
		return nil
	}
	if c.Results != "" {
		if err := oneOf("compare.results", "comparison", c.Results, []string{"exact", "shape", "none"}); err != nil {
			return err
		}
	}
	for i, path := range c.Ignore {
		if !resultPath.MatchString(path) {
			return invalid(fmt.Sprintf("compare.ignore[%d]", i), "write it like structuredContent.items[*].id", "%s is not a path in a result", quote(path))
		}
	}
	return nil
}

func (a *MCPApp) check() *Error {
	if a.URL != "" {
		if err := checkURL("url", a.URL); err != nil {
			return err.under("mcp")
		}
	}
	if err := a.Compare.check(); err != nil {
		return err.under("mcp")
	}
	return nil
}

func (s *Scenario) checkServer() *Error {
	switch server := s.MCP; {
	case s.URL != "":
		return invalid("url", `remove it; a server's address goes in "mcp": {"url": …}`, "the scenario of an MCP app opens no page")
	case server.URL != "" && server.Command != nil:
		return invalid("mcp.command", "keep one of them", `the server is named by both "url" and "command"`)
	case server.Command != nil && (len(server.Command) == 0 || server.Command[0] == ""):
		return invalid("mcp.command", `list the program and its arguments, such as ["node", "server.js"]`, "names no program")
	}
	return s.MCP.check()
}

// checkFit refuses a step that belongs to the other kind of journey.
func (s Step) checkFit(mcp bool) *Error {
	const fix = `name the server in the scenario, as "mcp": {"url": "http://localhost:3000/mcp"}`
	switch {
	case mcp && s.Action.Navigates():
		return invalid("action", "draw a widget with call_tool or read_resource", "an MCP app has no pages to go to")
	case !mcp && s.Action.CallsServer():
		return invalid("action", fix, "%s needs an MCP server", s.Action)
	case !mcp && s.Compare != nil:
		return invalid("compare", "remove it, or "+fix, `"compare" is about the calls to an MCP server`)
	}
	return nil
}

func (s Step) checkCall() *Error {
	if s.Action == ReadResource {
		if u, err := url.Parse(s.URI); err != nil || u.Scheme == "" {
			return invalid("uri", `add the resource's URI, such as "ui://shop/cart.html"`, "%s is not a URI", quote(s.URI))
		}
		return nil
	}
	secret := s.Credential != "" || s.Env != ""
	switch {
	case strings.Trim(s.Tool, ". ") == "":
		return invalid("tool", "add the tool's name", `call_tool needs "tool"`)
	case len(s.Arguments) > 0 && (!json.Valid(s.Arguments) || !bytes.HasPrefix(bytes.TrimSpace(s.Arguments), []byte("{"))):
		return invalid("arguments", `write them as {"name": value}`, "must be an object")
	case s.Credential != "" && s.Env != "":
		return invalid("env", "keep one of them", `a secret comes from "credential" or from "env", not both`)
	case secret != (s.SecretArgument != ""), s.Value != nil && !secret:
		return invalid("secret_argument", `put plain values in "arguments", and a secret as "secret_argument": "api_key", "env": "API_KEY"`,
			`"secret_argument" goes with "credential" or "env"`)
	}
	return nil
}
