package main

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestAWrongCommandLineIsExplained(t *testing.T) {
	for line, want := range map[string]string{
		"run a.card --repeat often":               `--repeat takes a whole number, not "often"`,
		"compare a b --threshold 10%":             `--threshold takes a number, not "10%"`,
		"run a.card --baselines b --no-baselines": "--baselines and --no-baselines cannot be used together; give one of them",
		"ask a.card": "a flag is missing; give one of --log, --element, --lines, --origin",
		"verify":     "an argument is missing; write: reprobox verify CARD --app URL|DIR",
	} {
		var stderr strings.Builder
		code := newCLI(nil, io.Discard, &stderr).execute(t.Context(), strings.Fields(line))
		if code != int(exitBadInput) || !strings.Contains(stderr.String(), want) {
			t.Errorf("reprobox %s exits %d with %q, want %q", line, code, stderr.String(), want)
		}
	}
}

func TestEveryHelpFitsATerminalAndItsExamplesParse(t *testing.T) {
	var check func(cmd *cobra.Command)
	check = func(cmd *cobra.Command) {
		for line := range strings.Lines(cmd.Long + "\n" + cmd.UsageString()) {
			if len(strings.TrimRight(line, "\n")) > 120 {
				t.Errorf("%s: this line of its help is too long: %s", cmd.CommandPath(), line)
			}
		}
		for line := range strings.Lines(cmd.Example) {
			_, own, _ := strings.Cut(line, "reprobox ")
			example, args, err := newCLI(nil, io.Discard, io.Discard).root().Find(commandWords(own))
			if err == nil {
				err = example.ParseFlags(args)
			}
			if err != nil || !example.Runnable() {
				t.Errorf("%s: the example %q does not parse: %v", cmd.CommandPath(), line, err)
			}
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(newCLI(nil, io.Discard, io.Discard).root())
}
