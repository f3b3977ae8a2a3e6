package main

import (
	"strings"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/causes"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/report"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

// printCauses groups the cards that did not pass.
func (s *suite) printCauses(entries []report.Entry) {
	var failures []causes.Failure
	for _, entry := range entries {
		if entry.Status() != client.Passed {
			entry.Run.Reason = entry.Reason()
			failures = append(failures, causes.Failure{Source: entry.Source, Run: entry.Run, Journey: entry.Journey})
		}
	}
	const named = 3
	for _, cause := range (causes.Suite{Folder: s.folder, App: s.runFlags.options.App}).Of(failures) {
		s.log.Line("%s: %s", term.Bad(term.Count(len(cause.Sources), "card")), term.Cut(cause.Text, maxText))
		sources := strings.Join(cause.Sources[:min(len(cause.Sources), named)], ", ")
		if len(cause.Sources) > named {
			sources += ", …"
		}
		s.log.Line("  %s", term.Dim(sources))
		if cause.Mend != "" {
			s.log.Line("  %s", cause.Mend)
		}
	}
}
