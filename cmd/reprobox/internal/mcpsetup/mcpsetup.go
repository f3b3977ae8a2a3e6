// Package mcpsetup writes the configuration that points an agent's client at reprobox.
package mcpsetup

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// TokenVariable is how a configuration refers to the token, which it never holds.
const TokenVariable = "REPROBOX_TOKEN"

// Server is how a client reaches reprobox: by Command, or at URL.
type Server struct {
	Command []string
	// NeedsToken passes TokenVariable on to Command.
	NeedsToken bool
	URL        string
}

// Client is a program that hosts an agent.
type Client struct {
	Name, Title string
	// File is where a project keeps the configuration.
	File  string
	write func(Server) string
}

// Config returns the content of the client's file.
func (c Client) Config(s Server) string { return c.write(s) }

// Clients are those whose format is known.
var Clients = []Client{
	{"claude-code", "Claude Code", ".mcp.json", commonFormat("mcpServers", "${%s}")},
	{"codex", "Codex", ".codex/config.toml", codex},
	{"cursor", "Cursor", ".cursor/mcp.json", commonFormat("mcpServers", "${env:%s}")},
	{"vscode", "VS Code", ".vscode/mcp.json", commonFormat("servers", "${env:%s}")},
	{"opencode", "OpenCode", "opencode.json", openCode},
}

type (
	object = map[string]any
	entry  struct {
		Type        string `json:"type"`
		Command     any    `json:"command,omitempty"`
		Args        any    `json:"args,omitempty"`
		Env         object `json:"env,omitempty"`
		Environment object `json:"environment,omitempty"`
		URL         string `json:"url,omitempty"`
		Headers     object `json:"headers,omitempty"`
	}
)

// commonFormat is shared by clients that differ in the top key, and in how they name a variable.
func commonFormat(key, variable string) func(Server) string {
	token := fmt.Sprintf(variable, TokenVariable)
	return func(s Server) string {
		e := entry{Type: "http", URL: s.URL, Headers: object{"Authorization": "Bearer " + token}}
		if s.URL == "" {
			if e = (entry{Type: "stdio", Command: s.Command[0], Args: s.Command[1:]}); s.NeedsToken {
				e.Env = object{TokenVariable: token}
			}
		}
		return encode(object{key: object{"reprobox": e}}, "  ")
	}
}

// openCode writes the form of OpenCode 1, which OpenCode 2 reads too.
func openCode(s Server) string {
	const token = "{env:" + TokenVariable + "}"
	e := entry{Type: "remote", URL: s.URL, Headers: object{"Authorization": "Bearer " + token}}
	if s.URL == "" {
		if e = (entry{Type: "local", Command: s.Command}); s.NeedsToken {
			e.Environment = object{TokenVariable: token}
		}
	}
	return encode(object{"$schema": "https://opencode.ai/config.json", "mcp": object{"reprobox": e}}, "  ")
}

// codex writes TOML, whose strings and lists of strings can be written as JSON's.
func codex(s Server) string {
	var table strings.Builder
	set := func(key string, value any) { table.WriteString(key + " = " + encode(value, "")) }
	if s.URL != "" {
		set("url", s.URL)
		set("bearer_token_env_var", TokenVariable)
	} else {
		set("command", s.Command[0])
		set("args", s.Command[1:])
		if s.NeedsToken {
			set("env_vars", []string{TokenVariable})
		}
	}
	// The defaults, 10 and 60, are short for a container's start and for harden.
	set("startup_timeout_sec", 30)
	set("tool_timeout_sec", 600)
	return "[mcp_servers.reprobox]\n" + table.String()
}

func encode(value any, indent string) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // It holds only text and numbers.
	return text.String()
}
