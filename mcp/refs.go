package mcp

import (
	"cmp"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/internal/weburl"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

// Everything that an agent names becomes an id or a path here, where the root and the task are checked.

var (
	cardID   = regexp.MustCompile(`^[0-9a-f]{6,64}$`)
	plainID  = regexp.MustCompile(`^[\w-]{1,80}$`)
	hostPort = regexp.MustCompile(`^[\w.-]+:\d+/?$`)
)

// cardArgument is the argument of a tool that takes one card.
type cardArgument struct {
	Card string `json:"card" jsonschema:"Id, file or share link"`
}

func (c *call) isCardID(ref string) bool {
	if !cardID.MatchString(ref) {
		return false
	}
	_, err := c.root.Path(ref)
	return err != nil
}

// withoutToken names a card in a message. A link's token is a secret.
func withoutToken(ref string) string {
	if client.IsLink(ref) {
		return "a link of " + weburl.Origin(ref)
	}
	return ref
}

// preview reads the card in a file or behind a link. The caller closes it.
func (c *call) preview(ref string) (*client.Preview, error) {
	var content io.ReadCloser
	var err error
	switch {
	case !client.IsLink(ref):
		content, err = c.root.Open(ref)
	case c.task != nil && !slices.Contains(c.task.links, ref) && c.task.allowURL(ref) != nil:
		err = fault.New(fault.OutsideTask, "the task was not given that link, nor its origin")
	case c.remote:
		content, err = c.api.OpenOwnLink(c.ctx, ref)
	default:
		content, err = client.OpenLink(c.ctx, ref)
	}
	if err != nil {
		return nil, err
	}
	defer content.Close()
	preview, err := client.PreviewCard(content)
	if client.IsBadInput(err) {
		err = fault.New("bad_card", "%.200s: %v", withoutToken(ref), err)
	}
	return preview, err
}

// cardByID returns a card of the library that the task allows.
func (c *call) cardByID(id string) (client.Inspection, error) {
	card, err := c.api.InspectCard(c.ctx, id)
	if err == nil {
		err = c.task.allowLineage(card.Lineage)
	}
	return card, err
}

// knownCard is for tools that only read: a file or link must be in the library already.
func (c *call) knownCard(ref string) (client.Inspection, error) {
	if c.isCardID(ref) {
		return c.cardByID(ref)
	}
	preview, err := c.preview(ref)
	if err != nil {
		return client.Inspection{}, err
	}
	defer preview.Close()
	card, err := c.cardByID(preview.ID)
	switch {
	case client.Code(err) != fault.CardNotFound:
		return card, err
	case c.task != nil:
		return card, c.task.allowLineage("")
	}
	return card, fault.New(fault.BadInput, "that card is not in the library yet; run_card or import_card puts it there")
}

// takeCard also puts a file's or a link's card into the library, outside a task.
func (c *call) takeCard(ref string) (client.Inspection, error) {
	if c.isCardID(ref) || c.task != nil {
		return c.knownCard(ref)
	}
	preview, err := c.preview(ref)
	if err != nil {
		return client.Inspection{}, err
	}
	defer preview.Close()
	_, err = c.api.UploadCard(c.ctx, preview.Content())
	return preview.Inspection, err
}

// checkID refuses text that would change a request's path.
func checkID(what, id string) error {
	if !plainID.MatchString(id) {
		return fault.New(fault.BadArguments, "%s must be an id from an earlier result", what)
	}
	return nil
}

func (c *call) runByID(id string) (client.Run, error) {
	if err := checkID("run", id); err != nil {
		return client.Run{}, err
	}
	run, err := c.api.GetRun(c.ctx, id, 0)
	if err == nil {
		err = c.task.allowLineage(run.Lineage)
	}
	return run, err
}

// onStage runs an operation on one of the session's own stages.
func onStage[T any](c *call, id string, operation func(*stage) (T, error)) (value T, err error) {
	st := c.ownStage(id)
	switch {
	case st == nil:
		return value, fault.New(fault.StageNotFound, "this connection has no open stage %.40q", id)
	case st.task != c.task:
		return value, fault.New(fault.OutsideTask, "that stage was opened outside the task")
	}
	if value, err = operation(st); client.Code(err) == fault.StageNotFound {
		c.forget(st)
		err = fault.New(fault.StageNotFound, "the stage %s was closed: it stayed idle too long, or the user closed it or changed the agent settings", id)
	}
	return value, err
}

// allowServer refuses a real server that the task leaves out, or that only the agent's own machine reaches.
func (c *call) allowServer(address string) error {
	if c.remote && weburl.IsLoopback(weburl.Host(address)) {
		return fault.New(fault.NoLoopback, "%s is on your machine, which a server reached over HTTP cannot open", weburl.Origin(address))
	}
	return c.task.allowURL(address)
}

// withApp completes options for an app, which may be "": a URL, a host and port, or a folder.
func (c *call) withApp(options client.Options, app string) (client.Options, error) {
	for _, route := range options.Routes {
		if route.To == client.Block {
			continue
		}
		if err := cmp.Or(c.allowServer(route.To), c.allowRealBackend()); err != nil {
			return options, err
		}
	}
	options.Match = c.Match
	if app == "" {
		return options, nil
	}
	options.CodePaths, options.DataPaths = slices.Concat(c.CodePaths, options.CodePaths), slices.Concat(c.DataPaths, options.DataPaths)
	if hostPort.MatchString(app) {
		app = "http://" + app
	}
	if strings.Contains(app, "://") {
		options.App, options.Serve = app, c.api.HasAppServer() && client.IsLocal(app)
		return options, c.allowServer(app)
	}
	folder, err := c.root.Path(app)
	if err != nil {
		return options, err
	}
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return options, fault.New(fault.BadInput, "the app %.200q is a file; name the folder of a build, or a dev server's URL", app)
	}
	options.App = folder
	return options, nil
}
