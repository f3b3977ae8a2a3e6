package main

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// changeFlags are the flags with which `run` checks a change to the code.
type changeFlags struct {
	files changedFiles
	base  string
}

// changedFiles is the value of --changed, which also takes the arguments after it.
type changedFiles struct {
	flags *pflag.FlagSet
	names []string
	given bool
	// cards is how many arguments came before the flag.
	cards int
}

func (f *changedFiles) String() string { return "" }
func (f *changedFiles) Type() string   { return "FILE..." }

func (f *changedFiles) Set(name string) error {
	if !f.given {
		f.given, f.cards = true, f.flags.NArg()
	}
	f.names = append(f.names, name)
	return nil
}

func (f *changeFlags) addFlags(cmd *cobra.Command, options *client.Options) {
	flags := cmd.Flags()
	f.files.flags = flags
	flags.Var(&f.files, "changed", "run only the cards that a change to these source files may affect; - reads the names from stdin")
	flags.StringVar(&f.base, "base", "", "run each card that fails on this older code too (`URL|DIR`), to tell whether the failure is new; with --changed the default is the captured code")
	flags.BoolVar(&options.Coverage, "coverage", false, "record which source files run, for a later --changed; always on with --changed or a folder of cards")
}

// takeFiles returns the arguments that name cards, and keeps the others as changed files.
func (f *changeFlags) takeFiles(c *cli, args []string) ([]string, error) {
	files := &f.files
	if files.cards > 0 {
		args, files.names = args[:files.cards], append(files.names, args[files.cards:]...)
	}
	if slices.Contains(files.names, "-") {
		text, err := io.ReadAll(c.stdin)
		if err != nil {
			return nil, badInput("--changed: reading stdin: %w", err)
		}
		files.names = append(files.names, string(text))
	}
	// "$(git diff --name-only)" is one argument with a name on each line, or with none.
	names := strings.FieldsFunc(strings.Join(files.names, "\n"), func(r rune) bool { return r == '\n' || r == '\r' || r == 0 })
	files.names = slices.DeleteFunc(names, func(name string) bool { return name == "-" })
	return args, nil
}

// keepAffected drops the cards that the changed files cannot affect. A scenario always runs.
func (s *suite) keepAffected(ctx context.Context) error {
	files := s.runFlags.changes.files
	if !files.given {
		return nil
	}
	var ids []string
	var asked []*member
	for _, m := range s.members {
		if m.refusal == nil && m.request.Card != "" {
			ids, asked = append(ids, m.request.Card), append(asked, m)
		}
	}
	cards, err := s.api.AffectedIn(ctx, os.DirFS(s.path(".")), ids, files.names)
	if err != nil {
		return err
	}
	for i, m := range asked {
		word := term.Warn("affected")
		if !cards[i].Affected {
			word, s.members = term.Dim("skipped"), slices.DeleteFunc(s.members, func(other *member) bool { return other == m })
		}
		s.log.Line("%s  %s: %s", word, m.source, cards[i].Reason)
	}
	return nil
}

// runMember runs a card. When a change is being checked and the card fails, it
// runs on the base too, and the run says whether the failure is new.
func (s *suite) runMember(ctx context.Context, m *member) (client.Run, error) {
	run, err := s.api.Run(ctx, m.request)
	changes := s.runFlags.changes
	if err != nil || !changes.files.given && changes.base == "" || run.Status != client.Failed && run.Status != client.Stopped {
		return run, err
	}
	blame, err := s.api.BlameOnBase(ctx, m.request, run, appAddress(s.cli, changes.base))
	run.Blame, run.BlameReason = string(blame.Kind), blame.Reason
	return run, err
}

func printBlame(p *term.Printer, run client.Run) {
	if run.Blame != "" {
		p.Line("  %s  %s", term.Warn(run.Blame), run.BlameReason)
	}
}
