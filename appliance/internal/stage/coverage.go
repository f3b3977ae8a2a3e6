package stage

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// cover lists the source files that have run. Tabs share one renderer, so any reports for all.
func (s *Stage) cover(ctx context.Context, run *evidence.Run) error {
	scripts, err := s.shownTab().Coverage(ctx)
	if err != nil {
		return err
	}
	for url, spans := range scripts {
		if originOf(url) == "" {
			continue
		}
		functions := make([]sources.Function, len(spans))
		for i, span := range spans {
			functions[i] = sources.Function{Range: sources.Range{Start: span.Start, End: span.End}, Ran: span.Ran}
		}
		s.coveredScripts[url] = true
		for _, file := range s.mapper.Executed(ctx, url, sources.Ran(functions)) {
			s.executedFiles[file] = true
		}
	}
	files := maps.Clone(s.executedFiles)
	isOwn := func(code evidence.Code) bool {
		return code.Kind == card.KindScript && originOf(code.URL) == s.card.Origin
	}
	// Beside scripts of the app's own origin, those of others are taken for third parties.
	hasOwn := slices.ContainsFunc(run.Code, isOwn)
	for _, code := range run.Code {
		if code.Kind != card.KindScript {
			continue
		}
		// The page's profiler knows nothing of a worker's scripts, so all of them counts.
		if !s.coveredScripts[code.URL] {
			for _, file := range s.mapper.Executed(ctx, code.URL, []sources.Range{{End: math.MaxInt32}}) {
				files[file] = true
			}
		}
		if file, is := s.mapper.UnmappedBundle(ctx, code.URL); is && (isOwn(code) || !hasOwn) {
			run.Unmapped = append(run.Unmapped, file)
		}
	}
	run.Executed = slices.Sorted(maps.Keys(files))
	return nil
}
