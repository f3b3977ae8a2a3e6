package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/cmd/reprobox/internal/mcpsetup"
	"github.com/reprobox/reprobox/mcp"
)

type mcpConfigFlags struct {
	mcpFlags
	docker, http, skill bool
	image               string
}

func mcpConfigCommand(c *cli) *cobra.Command {
	var f mcpConfigFlags
	var names []string
	for _, known := range mcpsetup.Clients {
		names = append(names, known.Name)
	}
	cmd := &cobra.Command{
		Use:   "config [CLIENT]",
		Short: "Print the settings that connect an agent's client to reprobox",
		Long: "Print the configuration for an agent's client: " + strings.Join(names, ", ") + `, or all of them.
It edits no file and prints no token.`,
		Example: `  reprobox mcp config claude-code > .mcp.json
  reprobox mcp config codex --docker --tools all
  reprobox mcp config --skill > .claude/skills/reprobox/SKILL.md`,
		Args:      takes(0, 1),
		ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			if f.skill {
				_, err := io.WriteString(c.stdout, mcp.Skill())
				return err
			}
			if err := mcp.CheckSets(f.sets); err != nil {
				return badInput("--tools: %w", err)
			}
			if len(args) == 0 {
				return printEveryMCPConfig(c, f)
			}
			i := slices.Index(names, args[0])
			if i < 0 {
				return badInput("there is no client %q; choose from %s", args[0], strings.Join(names, ", "))
			}
			c.log.Line("For %s, merge this into %s:", mcpsetup.Clients[i].Title, mcpsetup.Clients[i].File)
			_, err := io.WriteString(c.stdout, mcpsetup.Clients[i].Config(mcpServer(c, f)))
			return err
		},
	}
	f.addFlags(cmd)
	cmd.Flags().BoolVar(&f.docker, "docker", false, "print settings that start reprobox in Docker")
	cmd.Flags().StringVar(&f.image, "image", "reprobox", "the `image` for --docker")
	cmd.Flags().BoolVar(&f.http, "http", false, "print settings that connect to a running \"reprobox serve\"")
	cmd.Flags().BoolVar(&f.skill, "skill", false, "print instructions for the agent instead, as a SKILL.md")
	cmd.MarkFlagsMutuallyExclusive("docker", "http", "skill")
	return cmd
}

// printEveryMCPConfig shows both the binary and the image, unless a way was chosen.
func printEveryMCPConfig(c *cli, f mcpConfigFlags) error {
	ways := []mcpConfigFlags{f}
	if !f.docker && !f.http {
		f.docker = true
		ways = append(ways, f)
	}
	for _, known := range mcpsetup.Clients {
		for _, way := range ways {
			title := known.Title
			if way.docker {
				title += ", with Docker"
			}
			if _, err := fmt.Fprintf(c.stdout, "# %s: %s\n%s\n", title, known.File, known.Config(mcpServer(c, way))); err != nil {
				return err
			}
		}
	}
	return nil
}

func mcpServer(c *cli, f mcpConfigFlags) mcpsetup.Server {
	sets := strings.Join(f.sets, ",")
	if f.http {
		url := strings.TrimRight(cmp.Or(c.config.Server, localURL(c.config.Listen)), "/") + "/mcp"
		if sets != "" {
			url += "?tools=" + sets
		}
		return mcpsetup.Server{URL: url}
	}
	server := mcpsetup.Server{NeedsToken: c.config.Server != ""}
	root := cmp.Or(c.path(f.root), c.workDir)
	if f.docker {
		server.Command = dockerRun(root, f.image, server.NeedsToken)
	} else {
		// Clients start a server in any folder, and with few variables, so nothing is left to them.
		server.Command = []string{ownCommand(), "mcp", "--root", root}
		if c.server.asked {
			server.Command = append(server.Command, "--serve", c.server.Command)
		}
		if c.config.File != "" {
			server.Command = append(server.Command, "--config", c.config.File)
		}
		if c.config.Server == "" && (c.flags.home != "" || os.Getenv("REPROBOX_HOME") != "") {
			server.Command = append(server.Command, "--home", c.config.Home)
		}
	}
	if c.config.Server != "" {
		server.Command = append(server.Command, "--server", c.config.Server)
	}
	if sets != "" {
		server.Command = append(server.Command, "--tools", sets)
	}
	return server
}

// dockerRun shares the host's network, so that localhost is the user's, and lets the agent read the project.
func dockerRun(root, image string, needsToken bool) []string {
	inside := root
	if !strings.HasPrefix(root, "/") {
		inside = "/project"
	}
	command := []string{"docker", "run", "-i", "--rm", "--network=host", "--shm-size=1g", "--no-healthcheck",
		"--volume=reprobox-data:/data", "--volume=" + root + ":" + inside + ":ro", "--workdir=" + inside}
	if needsToken {
		command = append(command, "--env="+mcpsetup.TokenVariable)
	}
	return append(command, image, "mcp")
}

// ownCommand prefers the path that PATH gives, which survives an upgrade.
func ownCommand() string {
	program, err := os.Executable()
	if err != nil {
		return "reprobox"
	}
	onPath, _ := exec.LookPath("reprobox")
	own, _ := os.Stat(program)
	if found, err := os.Stat(onPath); err == nil && os.SameFile(own, found) {
		return onPath
	}
	return program
}
