package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/weburl"
)

// backendFlags belong to the commands that talk to a real backend.
type backendFlags struct {
	allowHosts []string
	fills      []string
	profile    string
	server     serverFlags
}

func (b *backendFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&b.allowHosts, "allow-host", nil, "also let the browser open pages on this `host`; *.example.com allows its subdomains")
	flags.StringArrayVar(&b.fills, "fill", nil, "say where step number STEP gets the real secret that it types: `STEP=SOURCE`, such as 2=credential:NAME or 2=env:VARIABLE")
	flags.StringVar(&b.profile, "profile", "", "start with the cookies and storage saved under this `name`, and save them again afterwards")
	b.server.addFlags(cmd)
}

// forScenario also allows the host of the scenario's URL, which the user wrote.
// It takes an MCP server's command out of the scenario at path, to be run here.
func (b *backendFlags) forScenario(c *cli, scenario *card.Scenario, path string) (client.Backend, error) {
	backend, err := b.forJourney(c, scenario.Steps)
	if err == nil {
		_, err = c.server.servesAt(scenario.URL, "the page's address")
	}
	allowHostOf(&backend, scenario.URL)
	if server := scenario.MCP; server != nil {
		allowHostOf(&backend, server.URL)
		if server.Command != nil && b.server.url == "" && b.server.command == "" {
			backend.MCP = cmp.Or(backend.MCP, &client.MCPServer{})
			backend.MCP.Command, backend.MCP.Dir = server.Command, filepath.Dir(path)
		}
		server.Command = nil
	}
	return backend, err
}

func allowHostOf(backend *client.Backend, address string) {
	if host := weburl.Host(address); host != "" {
		backend.AllowHosts = append(backend.AllowHosts, host)
	}
}

// forJourney allows no host of a card's own: a card may come from anyone.
func (b *backendFlags) forJourney(c *cli, journey []card.Step) (client.Backend, error) {
	backend := client.Backend{
		AllowHosts: slices.Concat(c.config.AllowHosts, b.allowHosts),
		Profile:    b.profile,
		Redact:     c.config.Redact,
		Env:        map[string]string{},
		Serve:      c.server.Command != "",
	}
	allowHostOf(&backend, b.server.url)
	var err error
	if backend.ClientCertificates, err = c.config.ReadCertificates(); err != nil {
		return backend, badInput("%v", err)
	}
	if backend.MCP, err = b.server.resolve(c); err != nil {
		return backend, err
	}
	variables := make([]string, len(journey))
	for i, step := range journey {
		variables[i] = step.Env
	}
	for _, text := range b.fills {
		fill, err := parseFill(text, len(journey))
		if err != nil {
			return backend, err
		}
		backend.Fills = append(backend.Fills, fill)
		variables[fill.Step-1] = fill.Env
	}
	for i, name := range variables {
		if name == "" {
			continue
		}
		value, set := os.LookupEnv(name)
		if !set {
			return backend, badInput("step %d fills from the environment variable %s, which is not set; export it first", i+1, name)
		}
		backend.Env[name] = value
	}
	return backend, nil
}

func parseFill(text string, steps int) (client.Fill, error) {
	number, source, _ := strings.Cut(text, "=")
	kind, name, _ := strings.Cut(source, ":")
	step, err := strconv.Atoi(number)
	switch {
	case err != nil || name == "" || kind != "credential" && kind != "env":
		// The text is not repeated: it may be the secret itself.
		return client.Fill{}, badInput("--fill takes STEP=credential:NAME or STEP=env:VARIABLE, never the text itself")
	case step < 1 || step > steps:
		return client.Fill{}, badInput("--fill names step %d, but the journey has steps 1 to %d; see `reprobox inspect`", step, steps)
	case kind == "env":
		return client.Fill{Step: step, Env: name}, nil
	}
	return client.Fill{Step: step, Credential: name}, nil
}
