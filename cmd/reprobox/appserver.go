package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/config"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// servingCommands are those that can start the app's own server.
var servingCommands = []string{"capture", "record", "run", "verify", "open", "ask", "harden", "shrink", "validate", "ask", "exec", "mcp"}

// appServer is the command that starts the app's server. Only the user's flag or file names one.
type appServer struct {
	client.AppServer
	// asked is set by the flag. The file's command is left unused where it does not apply.
	asked bool
}

func addServeFlags(c *cli, root *cobra.Command) {
	for _, cmd := range root.Commands() {
		if slices.Contains(servingCommands, cmd.Name()) {
			cmd.PersistentFlags().StringVar(&c.server.Command, "serve", "",
				"for an app that renders on its server: start that server with this `COMMAND`, so that its backend calls are recorded and replayed too; default: serve_command in reprobox.json")
		}
	}
}

// loadAppServer lets --serve "" turn the file's command off.
func loadAppServer(c *cli, cmd *cobra.Command) {
	s := &c.server
	s.Timeout = config.Duration(c.config.ServeTimeout)
	switch flag := cmd.Flags().Lookup("serve"); {
	case flag == nil:
	case flag.Changed:
		s.Command, s.Dir = strings.TrimSpace(s.Command), c.workDir
		s.asked = s.Command != ""
	default:
		s.Command, s.Dir = c.config.ServeCommand, filepath.Dir(c.config.File)
	}
}

// servesAt reports whether the app's server is to be started for an address, of which what says what it is.
func (s appServer) servesAt(address, what string) (bool, error) {
	if s.asked && !client.IsLocal(address) {
		return false, badInput("--serve starts the app's server on this machine, so %s must be a URL here, such as http://localhost:3000", what)
	}
	return s.Command != "" && client.IsLocal(address), nil
}

// printServer shows the server's output only when something went wrong; --json has it always.
func printServer(p *term.Printer, run client.Run) {
	if run.Pages.Fault != "" {
		p.Line("  %s   %s", term.Bad("server"), run.Pages.Fault)
	}
	if run.Pages.Recorded {
		p.Line("  pages    %s", term.Dim("came from the card; only scripts and styles came from the app"))
	}
	if run.Server == nil {
		return
	}
	calls := 0
	for _, r := range run.Requests {
		if r.Kind == card.KindServer {
			calls++
		}
	}
	p.Line("  server   %s", term.Dim("attached by "+run.Server.Attached+", "+term.Count(calls, "call")))
	if len(run.Server.Outside) > 0 {
		p.Line("  %s  the server used %s, which a card cannot record or replay", term.Warn("warning"), strings.Join(run.Server.Outside, ", "))
	}
	if run.Pages.Fault != "" && run.Status != client.Errored {
		const shown = 12
		lines := strings.Split(run.Server.Output, "\n")
		p.Block("           ", strings.Join(lines[max(0, len(lines)-shown):], "\n"))
	}
}
