package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/config"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

const configTemplate = `// Settings for reprobox. Flags beat the environment, which beats this file.
{
  // Where the app runs.
  "origins": [%s],
  // Hosts that a capture's pages may open, besides this machine's.
  "allow_hosts": [%s],
  // More names that hold secrets, and names that do not.
  "redact": { "names": [], "keep_names": [] },
  // With --app: requests to take from the app, or from the card, whatever they look like.
  "code_paths": [],
  "data_paths": []
}
`

const scenarioTemplate = `{
  "name": "first",
  "url": %s,
  "viewport": { "width": 1280, "height": 720 },
  "steps": [
    // Add the steps that lead to the bug, and a check of what should happen:
    // { "action": "fill", "target": { "role": "textbox", "name": "Email" }, "value": "sam@example.com" },
    // { "action": "fill", "target": { "label": "Password" }, "env": "APP_PASSWORD" },
    // { "action": "click", "target": { "role": "button", "name": "Sign in" } },
    // { "action": "expect", "name": "greeting", "selector": "h1", "text": "Welcome back" },
    { "action": "capture", "name": "end" }
  ]
}
`

const firstScenario = "scenario.json"

func initCommand(c *cli) *cobra.Command {
	var address string
	var force bool
	cmd := &cobra.Command{
		Use:   "init --url URL",
		Short: "Write reprobox.json and a first scenario into this folder",
		Long: `Write reprobox.json, which holds this project's settings, and scenario.json, to which you add
the steps that lead to a bug. Then make a card with "reprobox capture scenario.json".`,
		Example:     "  reprobox init --url http://localhost:5173",
		Args:        takes(0, 0),
		Annotations: map[string]string{withoutConfig: "yes"},
		RunE:        func(*cobra.Command, []string) error { return initProject(c, address, force) },
	}
	cmd.Flags().StringVar(&address, "url", "", "the `URL` at which the app runs")
	cmd.Flags().BoolVarP(&force, "force", "f", false, "overwrite the two files if they exist")
	return cmd
}

func initProject(c *cli, address string, force bool) error {
	if address == "" {
		return badInput("init needs the app's address, such as: reprobox init --url http://localhost:5173")
	}
	if hostPort.MatchString(address) {
		address = "http://" + address
	}
	if err := card.CheckURL(address); err != nil {
		return badInput("--url: %w", err)
	}
	u, err := url.Parse(address)
	if err != nil {
		return badInput("--url: %w", err)
	}
	files := [][2]string{
		{config.FileName, fmt.Sprintf(configTemplate, jsonString(u.Scheme+"://"+u.Host), jsonString(u.Hostname()))},
		{firstScenario, fmt.Sprintf(scenarioTemplate, jsonString(address))},
	}
	for _, file := range files {
		if _, err := os.Lstat(c.path(file[0])); err == nil && !force {
			return badInput("%s exists, and nothing was written; add --force to overwrite it", c.path(file[0]))
		}
	}
	for _, file := range files {
		out := outFile{path: c.path(file[0]), force: force}
		if err := out.write(strings.NewReader(file[1])); err != nil {
			return err
		}
		c.out.Line("%s  %s", term.Good("wrote"), file[0])
	}
	c.out.Line("Add steps to %s, start the app, then:\n  reprobox capture %s -o first.card\n  reprobox run first.card", firstScenario, firstScenario)
	return nil
}

func jsonString(text string) []byte {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return bytes.TrimSpace(quoted.Bytes())
}
