package stage

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// coverage gathers the source files that have run.
type coverage struct {
	mapper                        *sources.Mapper
	executedFiles, coveredScripts map[string]bool
}

func newCoverage(mapper *sources.Mapper) coverage {
	return coverage{mapper, map[string]bool{}, map[string]bool{}}
}

// add lists them in a run.
func (c coverage) add(ctx context.Context, tab *browser.Tab, appOrigin string, run *evidence.Run) error {
	scripts, err := tab.Coverage(ctx)
	if err != nil {
		return err
	}
	for url, spans := range scripts {
		if tabs.Origin(url) == "" {
			continue
		}
		functions := make([]sources.Function, len(spans))
		for i, span := range spans {
			functions[i] = sources.Function{Range: sources.Range{Start: span.Start, End: span.End}, Ran: span.Ran}
		}
		c.coveredScripts[url] = true
		for _, file := range c.mapper.Executed(ctx, url, sources.Ran(functions)) {
			c.executedFiles[file] = true
		}
	}
	files := maps.Clone(c.executedFiles)
	isOwn := func(code evidence.Code) bool {
		return code.Kind == card.KindScript && tabs.Origin(code.URL) == appOrigin
	}
	// Beside scripts of the app's own origin, those of others are taken for third parties.
	hasOwn := slices.ContainsFunc(run.Code, isOwn)
	for _, code := range run.Code {
		if code.Kind != card.KindScript {
			continue
		}
		// The page's profiler knows nothing of a worker's scripts, so all of them counts.
		if !c.coveredScripts[code.URL] {
			for _, file := range c.mapper.Executed(ctx, code.URL, []sources.Range{{End: math.MaxInt32}}) {
				files[file] = true
			}
		}
		if file, is := c.mapper.UnmappedBundle(ctx, code.URL); is && (isOwn(code) || !hasOwn) {
			run.Unmapped = append(run.Unmapped, file)
		}
	}
	run.Executed = slices.Sorted(maps.Keys(files))
	return nil
}
