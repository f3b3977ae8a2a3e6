package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "reprobox",
		Short: "Capture a web bug as a card, and replay it pixel for pixel",
		Long: `Capture a web bug as a card, and replay it pixel for pixel.

A card is one file with the steps that lead to a bug, the browser's state, and every
request with its answer (an exchange). A replay takes those answers from the card, so it
needs no backend and draws the same screenshots (frames) each time.

Where a command takes a CARD, give a .card file, a share link, or 6 or more characters of
an id from "reprobox list". A RUN is an id from "reprobox runs", or its first characters.

Commands keep cards and runs in a store in the data folder. With --server they use a
running "reprobox serve" instead. Results go to stdout, and everything else to stderr.

Exit codes, unless a command's help says otherwise:
  0    it passed, or is done
  1    a check failed
  2    a step could not run
  3    the input or the command line is wrong
  4    reprobox or its browser broke, or the server does not answer
  130  it was interrupted`,
		Example: `  reprobox demo                                # see it work on a built-in shop
  reprobox record http://localhost:5173 -o bug.card
  reprobox run bug.card
  reprobox verify bug.card --app http://localhost:5173`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmd.ValidateFlagGroups(); err != nil {
				return plainGroupError(err)
			}
			c.parsed, c.needsBrowser = true, cmd.GroupID == groupReplay
			if cmd.Annotations[withoutConfig] != "" {
				return nil
			}
			err := c.loadConfig()
			loadAppServer(c, cmd)
			return err
		},
	}
	explainUsage(root)
	flags := root.PersistentFlags()
	flags.StringVar(&c.flags.server, "server", "", "use the reprobox server at this `URL` (REPROBOX_URL); its token goes in REPROBOX_TOKEN")
	flags.StringVar(&c.flags.home, "home", "", "keep cards and runs in this data `folder` (REPROBOX_HOME)")
	flags.StringVar(&c.flags.config, "config", "", "read settings from this `file` (REPROBOX_CONFIG); default: the nearest reprobox.json")
	flags.BoolVarP(&c.flags.verbose, "verbose", "v", false, "log details to stderr")

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Make cards",
		captureCommand(c),
		recordCommand(c),
		extensionCommand(c),
		importCommand(c),
		editCommand(c),
		draftCommand(c),
	)
	group(groupReplay,
		runCommand(c),
		verifyCommand(c),
		openCommand(c),
		askCommand(c),
		hardenCommand(c),
		shrinkCommand(c),
		validateCommand(c),
		execCommand(c),
	)
	group("Share",
		shareCommand(c),
		signinCommand(c),
	)
	group("Judge runs",
		compareCommand(c),
		baselineCommand(c),
		findingCommand(c),
	)
	group("Look up",
		listCommand(c),
		inspectCommand(c),
		journeyCommand(c),
		historyCommand(c),
		exportCommand(c),
		runsCommand(c),
		showCommand(c),
	)
	group("Set up",
		demoCommand(c),
		initCommand(c),
		doctorCommand(c),
		credentialCommand(c),
		profileCommand(c),
		versionCommand(c),
	)
	group("Operate",
		serveCommand(c),
		mcpCommand(c),
		healthCommand(c),
		tokenCommand(c),
		deleteCommand(c),
		gcCommand(c),
		checkCommand(c),
	)
	addServeFlags(c, root)
	return root
}

const groupReplay = "Replay"

// withoutConfig is the annotation of a command that works whatever the config file holds.
const withoutConfig = "without config"

// execute runs one command line and returns its exit code.
func (c *cli) execute(ctx context.Context, args []string) int {
	root := c.root()
	return forBisect(root, args, c.executeRoot(ctx, root, args))
}

func (c *cli) executeRoot(ctx context.Context, root *cobra.Command, args []string) int {
	root.SetArgs(args)
	root.SetIn(c.stdin)
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	cmd, err := root.ExecuteContextC(ctx)
	c.close()

	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	switch {
	case err == nil:
		return int(exitPassed)
	case ctx.Err() != nil:
		c.log.Line("reprobox: interrupted")
		return int(exitInterrupted)
	}
	c.log.Block("", "reprobox: "+err.Error())
	switch problem, refused := errors.AsType[*client.Problem](err); {
	case !c.parsed:
		c.log.Line("See `%s --help`.", cmd.CommandPath())
		return int(exitBadInput)
	case client.IsBadInput(err):
		return int(exitBadInput)
	case refused && c.config.Server != "" && problem.RequestID != "":
		c.log.Line("%s", term.Dim("code "+problem.Code+", request "+problem.RequestID))
	}
	return int(exitBroke)
}

// parent makes a command that only holds others, and refuses a misspelt one.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(children...)
	return cmd
}
