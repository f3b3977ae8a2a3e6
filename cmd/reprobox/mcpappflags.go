package main

import (
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
)

// serverFlags name the real server of an MCP app.
type serverFlags struct{ url, command, tokenEnv string }

func (f *serverFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.url, "mcp", "", "for an MCP app: its server is at this `URL` (Streamable HTTP)")
	flags.StringVar(&f.command, "mcp-command", "", "for an MCP app: start its stdio server with this `COMMAND`, which runs without a shell")
	flags.StringVar(&f.tokenEnv, "mcp-token-env", "", "for an MCP app: send its server the bearer token in this environment `VARIABLE`")
	cmd.MarkFlagsMutuallyExclusive("mcp", "mcp-command")
	cmd.MarkFlagsMutuallyExclusive("mcp-command", "mcp-token-env")
}

func (f *serverFlags) given() bool { return *f != serverFlags{} }

// resolve returns nil when no flag was given.
func (f *serverFlags) resolve(c *cli) (*client.MCPServer, error) {
	if !f.given() {
		return nil, nil
	}
	server := &client.MCPServer{URL: f.url}
	if f.tokenEnv != "" {
		if server.Token = os.Getenv(f.tokenEnv); server.Token == "" {
			return nil, badInput("--mcp-token-env names a variable that is not set; give its name, never the token, and export it first")
		}
	}
	if f.command != "" {
		if server.Command, server.Dir = commandWords(f.command), c.workDir; len(server.Command) == 0 {
			return nil, badInput(`--mcp-command is empty or has a quote that is not closed; write it like --mcp-command "node 'my server.js'"`)
		}
	}
	return server, nil
}

var (
	wordPart    = regexp.MustCompile(`'[^']*'|"[^"]*"|[^\s'"]+`)
	commandWord = regexp.MustCompile(`(?:` + wordPart.String() + `)+`)
)

// commandWords splits at white space outside quotes. It returns nil for an open quote.
func commandWords(command string) []string {
	if strings.TrimSpace(commandWord.ReplaceAllString(command, "")) != "" {
		return nil
	}
	words := commandWord.FindAllString(command, -1)
	for i, word := range words {
		words[i] = wordPart.ReplaceAllStringFunc(word, func(part string) string {
			if part[0] == '\'' || part[0] == '"' {
				return part[1 : len(part)-1]
			}
			return part
		})
	}
	return words
}
