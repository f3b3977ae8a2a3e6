package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/config"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// cli is what every command shares.
type cli struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// out prints results, and log everything else.
	out, log *term.Printer

	flags struct {
		server, home, config string
		verbose, json        bool
	}
	config config.Config
	server appServer
	// workDir is where the command was started. Every path from the user goes
	// through path, so that none depends on the process's working directory.
	workDir string
	// parsed is set once the command line has been accepted.
	parsed bool
	// needsBrowser has an in-process appliance start one for replays ahead of time.
	needsBrowser bool
	// inProcess answers for the appliance when that runs in this process.
	inProcess http.Handler
	cleanups  []func()
}

func newCLI(stdin io.Reader, stdout, stderr io.Writer) *cli {
	workDir, _ := os.Getwd() // Without one, only absolute paths work.
	return &cli{
		stdin: stdin, stdout: stdout, stderr: stderr, workDir: workDir,
		out: term.NewPrinter(stdout), log: term.NewPrinter(stderr),
	}
}

func (c *cli) loadConfig() error {
	loaded, err := config.Load(c.workDir, c.flags.config, os.Getenv)
	if err != nil {
		return badInput("%w", err)
	}
	if c.flags.home != "" {
		loaded.Home = c.path(c.flags.home)
	}
	if c.flags.server != "" {
		loaded.Server = c.flags.server
	}
	c.config = loaded
	return nil
}

// atExit runs cleanup after the command, the last added first.
func (c *cli) atExit(cleanup func()) { c.cleanups = append(c.cleanups, cleanup) }

func (c *cli) close() {
	for _, cleanup := range slices.Backward(c.cleanups) {
		cleanup()
	}
	c.cleanups = nil
}

// path makes a user's path absolute. An empty one stays empty.
func (c *cli) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.workDir, name)
}

// shortPath is a path as the user would type it.
func (c *cli) shortPath(name string) string {
	if relative, err := filepath.Rel(c.workDir, name); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return name
}

// connectTo connects, and returns the id of the card that a CARD argument names.
func (c *cli) connectTo(ctx context.Context, ref string) (*client.Client, string, error) {
	api, err := c.connect(ctx)
	if err != nil {
		return nil, "", err
	}
	id, err := c.resolveCard(ctx, api, ref)
	return api, id, err
}

func (c *cli) resolveCard(ctx context.Context, api *client.Client, ref string) (string, error) {
	if _, err := os.Lstat(c.path(ref)); err == nil || !client.IsLink(ref) && strings.ContainsAny(ref, `./\`) {
		ref = c.path(ref)
	}
	defer c.progress("Reading the card").Stop()
	return api.ResolveCard(ctx, ref)
}

func (c *cli) progress(label string) *term.Progress { return term.StartProgress(c.stderr, label) }

func (c *cli) addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&c.flags.json, "json", false, "print each result as one line of JSON")
}

// print writes a result: as one line of JSON with --json, and else through human.
func (c *cli) print(result any, human func()) error {
	if !c.flags.json {
		human()
		return nil
	}
	encoder := json.NewEncoder(c.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// short is the start of an id or a hash: enough to tell it from others.
func short(id string) string { return id[:min(len(id), 12)] }
