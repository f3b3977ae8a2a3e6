package main

import (
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const surfaceFile = "testdata/surface.txt"

var update = flag.Bool("update", false, "add what is new to "+surfaceFile+", as a release does")

// surface lists a command, its own flags and all below it, a line each.
func surface(cmd *cobra.Command) []string {
	lines := []string{cmd.CommandPath()}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		lines = append(lines, strings.Join([]string{cmd.CommandPath(), "--" + f.Name, f.Value.Type()}, " "))
		if f.Shorthand != "" {
			lines = append(lines, cmd.CommandPath()+" -"+f.Shorthand+" is --"+f.Name)
		}
	})
	for _, sub := range cmd.Commands() {
		lines = append(lines, surface(sub)...)
	}
	return lines
}

func TestNoCommandOrFlagIsTakenBack(t *testing.T) {
	lines := surface(newCLI(nil, io.Discard, io.Discard).root())
	released, err := os.ReadFile(surfaceFile)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(released)) {
		if line = strings.TrimSpace(line); !slices.Contains(lines, line) {
			t.Errorf("gone or changed: %s", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(surfaceFile, []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
