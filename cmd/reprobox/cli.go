package main

import (
	"io"
	"net/http"
	"os"
	"slices"

	"github.com/reprobox/reprobox/cmd/reprobox/internal/config"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// cli is what every command shares: the settings, the output (output.go), the user's
// paths (paths.go) and the connection (connect.go). Commands are functions that take it.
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

// short is the start of an id or a hash: enough to tell it from others.
func short(id string) string { return id[:min(len(id), 12)] }
