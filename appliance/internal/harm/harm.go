// Package harm finds what changed code broke besides the checks: errors that it
// throws, and writes that no server was seen to take.
package harm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Suspects lists the errors and missed writes of a run that its card neither holds nor allows.
func Suspects(c *card.Card, run evidence.Run) []evidence.Harm {
	return slices.DeleteFunc(Without(list(run), evidence.Run{Console: c.Console}), func(h evidence.Harm) bool { return allowed(c.Allow, h) })
}

// Without leaves out the harm that another run did too.
func Without(harms []evidence.Harm, other evidence.Run) []evidence.Harm {
	known := map[string]bool{}
	for _, h := range list(other) {
		known[identity(h)] = true
	}
	return slices.DeleteFunc(harms, func(h evidence.Harm) bool { return known[identity(h)] })
}

// list has each error and write once.
func list(run evidence.Run) (harms []evidence.Harm) {
	seen := map[string]bool{}
	add := func(h evidence.Harm) {
		if !seen[identity(h)] {
			seen[identity(h)], harms = true, append(harms, h)
		}
	}
	for _, miss := range run.Misses {
		if miss.Write {
			add(evidence.Harm{Kind: evidence.NewWrite, Text: miss.Method + " " + miss.URL, Detail: miss.Reason, Step: miss.Step})
		}
	}
	for _, r := range run.Requests {
		if r.Repeated {
			add(evidence.Harm{Kind: evidence.NewWrite, Text: r.Method + " " + r.URL, Detail: "sent more often than in the capture", Step: r.Step})
		}
	}
	for _, entry := range run.Console {
		if line, _, _ := strings.Cut(entry.Text, "\n"); entry.Uncaught {
			add(evidence.Harm{Kind: evidence.NewError, Text: line, Detail: entry.Source, Step: entry.Step})
		}
	}
	return harms
}

func allowed(allow card.Allow, h evidence.Harm) bool {
	if h.Kind == evidence.NewError {
		return slices.ContainsFunc(allow.Errors, func(text string) bool { return strings.Contains(h.Text, text) })
	}
	method, address, _ := strings.Cut(h.Text, " ")
	return slices.ContainsFunc(allow.Writes, func(text string) bool {
		pattern, err := match.ParsePattern(text)
		return err == nil && pattern.Fits(method, address)
	})
}

var (
	// variableNames are where V8 quotes the code, whose variables each build names otherwise. Properties keep their names.
	variableNames = regexp.MustCompile(`(: |of '|access ')[\w$]+((?:[.(\[]\S*)? is not (?:a function|a constructor|iterable)|[^' ]*' as it is|' before init)`)
	// passing are readings of the clock, ids, and the hashes in a build's file names.
	passing = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.%A]+Z?|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{10,}(?:\.\d+)?|[.-][\w-]{8,}\.(?:m?js|css)\b`)
)

// identity is the same for one harm in two builds.
func identity(h evidence.Harm) string {
	text := variableNames.ReplaceAllString(h.Text, "${1}_$2")
	if h.Kind == evidence.NewWrite {
		text = h.Text + " " + h.Detail // Two writes to one URL may differ in their bodies.
	}
	return string(h.Kind) + " " + passing.ReplaceAllString(text, "_")
}
