package mcp

import (
	"context"
	"io"
	"path/filepath"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

type sourceArgument struct {
	Source string `json:"source" jsonschema:"A card file or a share link"`
}

type previewResult struct {
	Digest    string `json:"digest"`
	Bytes     int64  `json:"bytes"`
	InLibrary bool   `json:"in_library"`
	brief.Card
}

var previewCard = define(tool{
	name: "preview_card", effect: reads, pageText: true,
	description: "Verify and describe a card file or link without storing or running it. Returns the digest that import_card needs.",
}, func(c *call, in sourceArgument) (previewResult, error) {
	preview, err := c.previewForImport(in.Source)
	if err != nil {
		return previewResult{}, err
	}
	defer preview.Close()
	_, err = c.api.InspectCard(c.ctx, preview.ID)
	if err != nil && client.Code(err) != fault.CardNotFound {
		return previewResult{}, err
	}
	return previewResult{preview.ID, preview.Size, err == nil, brief.CardOf(preview.Inspection, 0)}, nil
})

// previewForImport allows, in a task, its own cards and those of its origins.
func (c *call) previewForImport(source string) (*client.Preview, error) {
	preview, err := c.preview(source)
	if err != nil || c.task.allowLineage(preview.Lineage) == nil {
		return preview, err
	}
	if err := c.task.allowURL(preview.URL); err != nil {
		preview.Close()
		return nil, err
	}
	return preview, nil
}

type importCardInput struct {
	sourceArgument
	Digest string `json:"digest" jsonschema:"From preview_card"`
	consent
}

var importCard = define(tool{
	name: "import_card", effect: adds, pageText: true, operations: []string{"uploadCard"},
	description: "Put a previewed card into the library. Refuses if its bytes changed since the preview.",
}, func(c *call, in importCardInput) (out brief.CardLine, err error) {
	preview, err := c.previewForImport(in.Source)
	if err != nil {
		return out, err
	}
	defer preview.Close()
	if preview.ID != in.Digest {
		return out, fault.New(fault.DigestMismatch, "the card does not have that digest; it changed since the preview, or was never previewed")
	}
	if err := c.confirm(in.consent, "import the card %.80q from %.200s", preview.Name, withoutToken(in.Source)); err != nil {
		return out, err
	}
	if _, err := c.api.UploadCard(c.ctx, preview.Content()); err != nil {
		return out, err
	}
	c.task.join(preview.CardSummary)
	return brief.CardLineOf(preview.CardSummary), nil
})

type importHARInput struct {
	HAR     string `json:"har" jsonschema:"A HAR file"`
	Journey string `json:"journey,omitempty" jsonschema:"A scenario or Chrome Recorder file"`
	Storage string `json:"storage,omitempty" jsonschema:"A Playwright storage state or cookie export"`
	URL     string `json:"url,omitempty" jsonschema:"The start page"`
	consent
}

var importHAR = define(tool{
	name: "import_har", effect: adds, pageText: true, operations: []string{"importHar"},
	description: "Turn a HAR file into a draft, secrets replaced. Returns the review; save_capture makes it a card.",
}, func(c *call, in importHARInput) (out draftResult, err error) {
	files := client.ImportFiles{HAR: in.HAR, Journey: in.Journey, Storage: in.Storage}
	for _, path := range []*string{&files.HAR, &files.Journey, &files.Storage} {
		if *path == "" {
			continue
		}
		if *path, err = c.root.Path(*path); err != nil {
			return out, err
		}
	}
	// With Files set, the client reads no upload by itself, outside the root.
	options := client.ImportOptions{URL: in.URL, Redact: c.Redact, Files: map[string][]byte{}}
	if scenario, notOne := client.ParseScenarioFile(files.Journey, client.URLOptional); notOne == nil {
		if options.Files, err = c.uploads(filepath.Dir(files.Journey), scenario.Steps); err != nil {
			return out, err
		}
	}
	if err := c.confirm(in.consent, "import the HAR file %.200q", in.HAR); err != nil {
		return out, err
	}
	c.progress.say("Importing")
	draft, err := c.api.Import(c.ctx, files, options)
	if err != nil {
		return out, err
	}
	if outside := c.task.allowURL(draft.URL); outside != nil {
		_ = c.api.DiscardDraft(c.ctx, draft.ID) // Or else it expires.
		return out, outside
	}
	return unsaved(draft), nil
})

type exportCardInput struct {
	cardArgument
	Path   string `json:"path" jsonschema:"A file that does not exist yet"`
	Format string `json:"format,omitempty" enum:"card,har,scenario" jsonschema:"Default card"`
}

type writtenFile struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

var exportCard = define(tool{
	name: "export_card", effect: adds, operations: []string{"getCardFile", "exportHar"},
	description: "Write a card to a new file: as it is, as HAR, or as a scenario to edit. Never overwrites.",
}, func(c *call, in exportCardInput) (out writtenFile, err error) {
	card, err := c.knownCard(in.Card)
	if err != nil {
		return out, err
	}
	export := map[string]func(context.Context, string) (io.ReadCloser, error){
		"": c.api.CardFile, "card": c.api.CardFile, "har": c.api.ExportHAR, "scenario": c.api.ExportScenario,
	}[in.Format]
	content, err := export(c.ctx, card.ID)
	if err != nil {
		return out, err
	}
	defer content.Close()
	out.Path, out.Bytes, err = c.root.Create(in.Path, content)
	return out, err
})
