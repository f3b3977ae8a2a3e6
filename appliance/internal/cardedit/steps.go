package cardedit

import (
	"bytes"
	"maps"
	"slices"
	"strings"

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

// CheckAllow validates what a card is to allow.
func CheckAllow(allow card.Allow) error {
	if slices.ContainsFunc(allow.Errors, func(text string) bool { return strings.TrimSpace(text) == "" }) {
		return fault.Invalidf(model.CodeBadOptions, "an allowed error is blank, which would allow them all; give a part of its message")
	}
	for _, pattern := range allow.Writes {
		if _, err := match.ParsePattern(pattern); err != nil {
			return fault.Invalidf(model.CodeBadOptions, "an allowed write: %v", err)
		}
	}
	return nil
}

// AddAllow lets a card allow more.
func AddAllow(c *card.Card, more card.Allow) {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	if len(more.Errors)+len(more.Writes) > 0 {
		c.Allow = card.Allow{Errors: union(c.Allow.Errors, more.Errors), Writes: union(c.Allow.Writes, more.Writes)}
	}
}
