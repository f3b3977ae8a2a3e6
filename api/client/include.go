package client

import (
	"path/filepath"
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

// ExpandIncludes puts the steps of the files that a scenario includes before its own. path is
// the scenario's file. permit, when not nil, may refuse a file, and returns the path to read.
func ExpandIncludes(scenario *card.Scenario, path string, permit func(path string) (string, error)) error {
	return expandIncludes(scenario, []string{filepath.Clean(path)}, permit)
}

func expandIncludes(scenario *card.Scenario, chain []string, permit func(string) (string, error)) (err error) {
	const deepest = 8
	from := chain[len(chain)-1]
	var shared []card.Step
	for _, name := range scenario.Include {
		path := filepath.FromSlash(name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(from), path)
		}
		if slices.Contains(chain, path) || len(chain) > deepest {
			return inputErrorf("%s: including %s leads in a circle, or more than %d files deep; include shared steps in one direction only", from, name, deepest)
		}
		dir := filepath.Dir(path)
		if permit != nil {
			if path, err = permit(path); err != nil {
				return err
			}
		}
		included, err := parseFile(path, scenario.ParseIncluded)
		if err != nil {
			return inputErrorf("%s: include: %w", from, err)
		}
		if err := expandIncludes(included, append(slices.Clip(chain), path), permit); err != nil {
			return err
		}
		for _, step := range included.Journey() {
			// An upload's path counts from the file that names it.
			if step.Action == card.Upload && !filepath.IsAbs(*step.Value) {
				if relative, err := filepath.Rel(filepath.Dir(from), filepath.Join(dir, filepath.FromSlash(*step.Value))); err == nil {
					step.Value = new(filepath.ToSlash(relative))
				}
			}
			shared = append(shared, step)
		}
		if len(shared) > card.MaxSteps {
			return inputErrorf("%s: %w", from, &card.LimitError{Limit: card.LimitSteps, Max: card.MaxSteps})
		}
		scenario.Allow.Errors = append(scenario.Allow.Errors, included.Allow.Errors...)
		scenario.Allow.Writes = append(scenario.Allow.Writes, included.Allow.Writes...)
	}
	if len(shared) > 0 {
		scenario.Steps = append(shared, scenario.Steps...)
	}
	scenario.Include = nil
	return nil
}
