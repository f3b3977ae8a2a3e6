package main

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api"
	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp"
)

// mcpFlags choose what an agent gets.
type mcpFlags struct {
	sets []string
	root string
}

func (f *mcpFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.sets, "tools", nil, "add these `sets` to the default tools: "+strings.Join(mcp.SetNames(), ", "))
	cmd.Flags().StringVar(&f.root, "root", "", "let the agent name only files under this `folder`; default: the working folder")
}

func mcpCommand(c *cli) *cobra.Command {
	var f mcpFlags
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Let a coding agent use reprobox, over the Model Context Protocol",
		Long: `Let a coding agent use reprobox, over the Model Context Protocol on stdin and stdout. You do
not start this command yourself: the agent's client does. "reprobox mcp config" prints
the settings for that client.`,
		Example: "  reprobox mcp config claude-code\n  reprobox mcp --tools verify,qa",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			if c.server.asked {
				c.server.Dir = cmp.Or(c.path(f.root), c.workDir) // A client starts this command in any folder.
			}
			return mcp.Stdio{
				Config: mcpConfig(c, c.logger(zerolog.WarnLevel)), Sets: f.sets, Root: cmp.Or(c.path(f.root), c.workDir),
				// The appliance outlives a signal, so that open captures can be kept as drafts.
				Connect: func() (*client.Client, error) { return c.connect(context.WithoutCancel(ctx)) },
			}.Serve(ctx, c.stdin, c.stdout)
		},
	}
	f.addFlags(cmd)
	cmd.AddCommand(mcpConfigCommand(c), mcpSettingsCommand(c))
	return cmd
}

func mcpConfig(c *cli, log zerolog.Logger) mcp.Config {
	s := c.config
	certificates, err := s.ReadCertificates()
	if err != nil {
		log.Warn().Err(err).Msg("captures go without client certificates")
	}
	return mcp.Config{
		Version: version(), Origins: s.Origins, AllowHosts: s.AllowHosts, CodePaths: s.CodePaths, DataPaths: s.DataPaths, Match: s.Match,
		Redact: s.Redact, ClientCertificates: certificates, Log: log,
	}
}

// mountMCP serves /mcp beside the API. Call shutdown before the HTTP server's own.
func mountMCP(c *cli, rest *api.Server, log zerolog.Logger) (shutdown func(context.Context)) {
	inProcess, stop := api.InProcess(rest)
	c.atExit(stop)
	handler := mcp.NewHTTP(mcpConfig(c, log), c.config.PublicURL, inProcess)
	rest.Mount("/mcp", handler)
	return handler.Shutdown
}

// globalArguments repeats this command's choice of appliance for another process.
func globalArguments(c *cli) (args []string) {
	for _, flag := range [][2]string{{"--server", c.flags.server}, {"--home", c.path(c.flags.home)}, {"--config", c.path(c.flags.config)}} {
		if flag[1] != "" {
			args = append(args, flag[:]...)
		}
	}
	return args
}

// probeMCP shakes hands as an agent's client would: with a process of its own, and with a server's /mcp.
func probeMCP(ctx context.Context, c *cli) []client.Probe {
	program, err := os.Executable()
	if err != nil {
		return []client.Probe{{Name: "mcp", Status: client.ProbeWarn, Detail: "this program cannot find itself: " + err.Error()}}
	}
	command := exec.CommandContext(ctx, program, append([]string{"mcp"}, globalArguments(c)...)...)
	command.Dir = c.workDir
	probes := []client.Probe{mcp.ProbeCommand(ctx, command)}
	if c.config.Server != "" {
		probes = append(probes, mcp.ProbeURL(ctx, strings.TrimRight(c.config.Server, "/")+"/mcp", c.config.Token))
	}
	return probes
}
