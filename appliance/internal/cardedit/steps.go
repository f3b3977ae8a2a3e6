package cardedit

import (
	"bytes"
	"maps"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// WithFiles adds uploaded files to those of a card.
func WithFiles(held map[string]card.Blob, blobs card.BlobStore, files map[string][]byte) (map[string]card.Blob, error) {
	all := make(map[string]card.Blob, len(held)+len(files))
	maps.Copy(all, held)
	for name, content := range files {
		var err error
		if all[name], err = blobs.Put(bytes.NewReader(content)); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// CheckSteps validates steps, and that each upload has its file.
func CheckSteps[File any](steps []card.Step, files map[string]File) error {
	for i, step := range steps {
		if err := step.Validate(); err != nil {
			return fault.Invalidf(model.CodeBadStep, "step %d: %v", i+1, err)
		}
		if step.Request != "" {
			if _, err := match.ParsePattern(step.Request); err != nil {
				return fault.Invalidf(model.CodeBadStep, "step %d: request: %v", i+1, err)
			}
		}
		if step.Action != card.Upload {
			continue
		}
		if _, sent := files[*step.Value]; !sent {
			return fault.Invalidf(model.CodeBadStep, `step %d uploads %q, which was not sent; put its bytes in "files" under that name`, i+1, *step.Value)
		}
	}
	return nil
}
