package client

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/reprobox/reprobox/api/client/internal/rest"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/internal/toplevel"
)

// Checking a change to the code.
type (
	AffectedCard = model.AffectedCard
	Blame        = model.Blame
)

// What a run says about a change.
const (
	BlamePassed     = model.BlamePassed
	BlameRegression = model.BlameRegression
	BlameFinding    = model.BlameFinding
)

// Affected tells for each card whether a change to files may affect it. It goes
// by earlier runs with Options.Coverage; a card without one is affected.
func (c *Client) Affected(ctx context.Context, cardIDs, files []string) ([]AffectedCard, error) {
	return c.AffectedIn(ctx, os.DirFS("."), cardIDs, files)
}

// AffectedIn is [Client.Affected] for files of a project that is not the working folder. It reads
// them there, to learn whether more than their functions changed. Only hashes are sent.
func (c *Client) AffectedIn(ctx context.Context, project fs.FS, cardIDs, files []string) ([]AffectedCard, error) {
	req := model.AffectedRequest{Cards: cardIDs, Files: files, TopLevels: map[string]string{}}
	for _, file := range files {
		// git names a file from the repository's root, which may lie above the project.
		for name, more := path.Clean(filepath.ToSlash(file)), true; more; _, name, more = strings.Cut(name, "/") {
			if info, err := fs.Stat(project, name); err != nil || !info.Mode().IsRegular() || info.Size() > largestSource {
				continue
			}
			if source, err := fs.ReadFile(project, name); err == nil {
				req.TopLevels[file] = toplevel.Of(string(source)).SHA256
				break
			}
		}
	}
	list, err := decode[model.AffectedList](c.rest.FindAffected(ctx, req))
	return list.Cards, err
}

const largestSource = 4 << 20

// BlameRun judges a run by one on the base. With no baseRunID it takes the
// newest comparable run on the captured code.
func (c *Client) BlameRun(ctx context.Context, runID, baseRunID string) (Blame, error) {
	return decode[Blame](c.rest.BlameRun(ctx, runID, &rest.BlameRunParams{Base: baseRunID}))
}

// BlameOnBase tells whether a run's failure is a regression. It repeats the
// request that made the run on base, an app, or on the captured code for "".
func (c *Client) BlameOnBase(ctx context.Context, req RunRequest, run Run, base string) (Blame, error) {
	if run.Status != Failed && run.Status != Stopped || run.Card == "" || run.Options.Live || run.Options.App == base {
		return c.BlameRun(ctx, run.ID, "")
	}
	if req.Options.App, req.Options.Coverage, req.Tunnel = base, false, ""; base == "" {
		req.Options = req.Options.OnCapturedCode()
	}
	before, err := c.Run(ctx, req)
	if err != nil {
		return Blame{}, err
	}
	return c.BlameRun(ctx, run.ID, before.ID)
}
