package mcp

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/internal/weburl"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

const maxUpload = 32 << 20

// secretUse is a step's or a fill's claim on a stored secret. One field is set.
type secretUse struct{ credential, variable, profile string }

func secretsOf(steps []client.Step) (uses []secretUse) {
	for _, step := range steps {
		uses = append(uses, secretUse{credential: step.Credential}, secretUse{variable: step.Env})
	}
	return uses
}

// unlock has the user agree to each secret, and returns the variables among them.
func (c *call) unlock(uses []secretUse, where string, given consent) (map[string]string, error) {
	var names, variables []string
	for _, use := range uses {
		switch {
		case use.credential != "":
			names = append(names, fmt.Sprintf("the credential %.64q", use.credential))
		case use.profile != "":
			names = append(names, fmt.Sprintf("the browser profile %.64q", use.profile))
		case use.variable == "":
		case c.remote || strings.HasPrefix(strings.ToUpper(use.variable), "REPROBOX_"):
			return nil, fault.New(fault.SecretNeeded, "the variable %.64q is the server's own; fill from a credential", use.variable)
		default:
			names, variables = append(names, fmt.Sprintf("the environment variable %.64q", use.variable)), append(variables, use.variable)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	slices.Sort(names)
	if err := c.confirm(given, "use %s at %s", strings.Join(slices.Compact(names), " and "), weburl.Origin(where)); err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, name := range variables {
		var set bool
		if values[name], set = os.LookupEnv(name); !set {
			return nil, fault.New(fault.SecretNeeded, "the variable %.64q is not set for this server", name)
		}
	}
	return values, nil
}

// backend allows the hosts that the user configured, and none that an agent or a card names.
func (c *call) backend(env map[string]string, profile string) client.Backend {
	backend := client.Backend{AllowHosts: slices.Clone(c.AllowHosts), Redact: c.Redact, Env: env, Profile: profile, Serve: c.api.HasAppServer()}
	backend.ClientCertificates = c.ClientCertificates
	for _, origin := range c.Origins {
		if u, err := url.Parse(origin); err == nil && u.Hostname() != "" {
			backend.AllowHosts = append(backend.AllowHosts, u.Hostname())
		}
	}
	if c.task != nil {
		backend.PageOrigins = c.task.origins
	}
	return backend
}

// allowRealBackend is for runs. The appliance itself refuses the stages that the settings forbid.
func (c *call) allowRealBackend() error {
	settings, err := c.api.GetAgentSettings(c.ctx)
	if err == nil && !settings.Capture {
		return fault.New(client.CodeAgentForbidden, "agent capture is turned off, and with it every use of a real backend")
	}
	return err
}

// lendLive lends this machine's loopback to a real browser session; in a task, only the task's origins.
func (c *call) lendLive(app string) (*client.Tunnel, error) {
	options := client.Options{App: app, Live: c.task == nil}
	if c.task != nil {
		for _, origin := range c.task.origins {
			options.Routes = append(options.Routes, client.Route{To: origin})
		}
	}
	return c.api.Lend(c.ctx, options)
}

// uploads reads the files that upload steps name, counted from dir in the root.
func (c *call) uploads(dir string, steps []client.Step) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, step := range steps {
		if step.Action != "upload" || step.Value == nil {
			continue
		}
		name := filepath.FromSlash(*step.Value)
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		path, err := c.root.Path(name)
		if err != nil {
			return nil, err
		}
		if strings.Contains("/"+filepath.ToSlash(strings.TrimPrefix(path, c.root.Dir())), "/.") {
			return nil, fault.New(fault.BadInput, "%.200q is hidden; such files hold secrets, and are never sent to a page", *step.Value)
		}
		if files[*step.Value], err = c.root.Read(path, maxUpload); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// allowSteps refuses a capture's steps that would leave the task.
func (t *task) allowSteps(steps []client.Step) error {
	for i, step := range steps {
		if step.Action != "goto" || step.Value == nil {
			continue
		}
		if err := t.allowURL(*step.Value); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

// checkChecks refuses an agent's check that could only ever pass or lose its element.
func checkChecks(steps []client.Step) error {
	if i := slices.IndexFunc(steps, namedByItsText); i >= 0 {
		return fault.New(fault.CircularCheck, "step %d names its element by the text that it checks, so a wrong text would read as a missing element", i+1)
	}
	return nil
}

func namedByItsText(step client.Step) bool {
	expected := step.Text
	if expected == nil {
		expected = step.Contains
	}
	if step.Action != "expect" || expected == nil || step.Target == nil {
		return false
	}
	return step.Target.Text != "" || *expected != "" && strings.Contains(step.Target.Name, *expected)
}
