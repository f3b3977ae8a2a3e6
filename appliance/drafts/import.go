package drafts

import (
	"context"
	"errors"
	"io"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/ids"
	"github.com/reprobox/reprobox/appliance/internal/importer"
	"github.com/reprobox/reprobox/appliance/internal/proof"
	"github.com/reprobox/reprobox/appliance/internal/redact"
	"github.com/reprobox/reprobox/appliance/lists"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Import is a HAR file and what goes with it.
type Import struct {
	// HAR may be a zip that also holds the side files.
	HAR              io.Reader
	Journey, Storage []byte
	Options          model.ImportOptions
}

// Import makes a redacted draft from a HAR file.
func (f *Folder) Import(ctx context.Context, in Import) (model.Draft, error) {
	rules := f.planner.Rules(in.Options.Redact)
	if err := redact.CheckRules(rules); err != nil {
		return model.Draft{}, fault.Invalidf(model.CodeBadOptions, "%v", err)
	}
	blobs, err := card.NewTempBlobs()
	if err != nil {
		return model.Draft{}, err
	}
	defer blobs.Close()
	c, warnings, err := importer.Import(importer.Input{
		HAR: in.HAR, Journey: in.Journey, Uploads: in.Options.Files, Storage: in.Storage, URL: in.Options.URL, Name: in.Options.Name,
	}, blobs)
	if _, bad := errors.AsType[*card.Error](err); bad {
		return model.Draft{}, fault.Invalidf(model.CodeBadImport, "%v", err)
	} else if err != nil {
		return model.Draft{}, err
	}
	redacted, err := redact.Card(c, blobs, rules, nil)
	if err != nil {
		return model.Draft{}, err
	}
	return f.Keep(ctx, model.Draft{ID: ids.New(), Review: redacted.Review, Warnings: lists.Map(warnings, redacted.Replacer.Text)}, proof.Claim{Card: c, Blobs: blobs}, redacted.Replacer)
}
