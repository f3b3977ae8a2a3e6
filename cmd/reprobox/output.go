package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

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

// printTable prints rows under the heading in the first, or says that there are none.
func (c *cli) printTable(rows [][]string, none string) {
	if len(rows) == 1 {
		c.log.Line("%s", none)
		return
	}
	c.out.Table("", rows)
}

func (c *cli) printNotes(notes []string) {
	for _, note := range notes {
		c.log.Line("%s %s", term.Warn("note:"), note)
	}
}
