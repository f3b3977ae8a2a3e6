package impact

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// Knowledge is what the runs of one card tell. Its zero value knows nothing.
type Knowledge struct {
	known bool
	// files were executed or loaded.
	files []string
	// unmapped are the bundles whose sources are not known.
	unmapped []string
	// sources are the files behind the code that was loaded.
	sources []evidence.Source
}

// Learn takes the newest run that went through with coverage, for each app and
// for the captured code. runs are one card's, newest first.
func Learn(runs []evidence.Run) Knowledge {
	var k Knowledge
	learnt := map[string]bool{}
	for _, run := range runs {
		o := run.Options
		wentThrough := run.Status == evidence.Passed || run.Status == evidence.Failed
		if !o.Coverage || !wentThrough || o.State || o.Live || len(o.Overlays)+len(o.Routes) > 0 || learnt[o.App] {
			continue
		}
		// A card seldom holds its bundles' maps, so the newest app outranks the captured code.
		if !k.known || len(learnt) == 1 && learnt[""] {
			k.unmapped, k.sources = run.Unmapped, run.Sources
		}
		learnt[o.App], k.known = true, true
		k.files = append(k.files, run.Executed...)
		for _, code := range run.Code {
			if u, err := weburl.Parse(code.URL); err == nil && code.Kind != card.KindScript {
				k.files = append(k.files, servedFile(u.Path))
			}
		}
	}
	return k
}

func servedFile(urlPath string) string {
	if urlPath == "" || strings.HasSuffix(urlPath, "/") {
		urlPath += "index.html"
	}
	return strings.TrimPrefix(urlPath, "/")
}

// sameFile compares the ends of paths: a repository's root is seldom the server's.
func sameFile(a, b string) bool {
	return strings.HasSuffix("/"+a, "/"+b) || strings.HasSuffix("/"+b, "/"+a)
}

func (k Knowledge) touches(file string) bool {
	return slices.ContainsFunc(k.files, func(known string) bool { return sameFile(known, file) })
}

// isBuilt reports whether a tool may have copied parts of one file into another.
func (k Knowledge) isBuilt() bool {
	return len(k.sources) == 0 || slices.ContainsFunc(k.sources, func(s evidence.Source) bool { return s.Mapped && !s.Dependency })
}

var (
	scriptExtensions = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte"}
	// aboutRepository leaves out other Markdown, which a site may be built from.
	aboutRepository = regexp.MustCompile(`(?i)^(?:readme|changelog|contributing|licen[cs]e|notice|security|code_of_conduct|agents)(?:\.(?:md|rst|adoc|txt))?$`)
)

// Change is a changed file.
type Change struct {
	File string
	// TopLevel is the hash of what it now holds outside its functions, if the caller has read it.
	TopLevel string
}

// Decision says whether a card must run, and why.
type Decision struct {
	Affected bool
	Reason   string
}

// Decide answers for each card.
func Decide(cards []Knowledge, changes []Change) []Decision {
	decisions := make([]Decision, len(cards))
	for _, change := range changes {
		change.File = path.Clean(strings.ReplaceAll(change.File, `\`, "/"))
		for strings.HasPrefix(change.File, "../") {
			change.File = change.File[len("../"):]
		}
		doubt := doubtOf(cards, change)
		for i, k := range cards {
			if k.touches(change.File) {
				decisions[i] = Decision{true, "it uses " + change.File}
			} else if reason := doubt(k); reason != "" && !decisions[i].Affected {
				decisions[i] = Decision{true, reason}
			}
		}
	}
	for i, k := range cards {
		if !k.known {
			decisions[i] = Decision{true, "no run has recorded what it executes"}
		} else if !decisions[i].Affected {
			decisions[i].Reason = "it uses none of the changed files"
		}
	}
	return decisions
}

// doubtOf tells why a change may reach a card that was not seen to use its file.
func doubtOf(cards []Knowledge, change Change) func(Knowledge) string {
	file, name := change.File, path.Base(change.File)
	if !slices.Contains(scriptExtensions, strings.ToLower(path.Ext(file))) || strings.Contains(name, ".config.") {
		if aboutRepository.MatchString(name) || slices.ContainsFunc(cards, func(k Knowledge) bool { return k.touches(file) }) {
			return func(Knowledge) string { return "" }
		}
		return func(Knowledge) string { return fmt.Sprintf("coverage cannot tell which cards %s affects", file) }
	}
	return func(k Knowledge) string {
		switch {
		case len(k.unmapped) > 0:
			return fmt.Sprintf("it runs %s, which has no source map and may hold %s", k.unmapped[0], file)
		case k.isBuilt() && !onlyFunctionsChanged(k, cards, change):
			return fmt.Sprintf("its build may hold constants of %s, which coverage cannot see", file)
		}
		return ""
	}
}

// onlyFunctionsChanged goes by the file as the card loaded it, or else as any other did.
func onlyFunctionsChanged(own Knowledge, cards []Knowledge, change Change) bool {
	for _, k := range append([]Knowledge{own}, cards...) {
		if i := slices.IndexFunc(k.sources, func(s evidence.Source) bool { return s.TopLevel != "" && sameFile(s.File, change.File) }); i >= 0 {
			was := k.sources[i]
			return change.TopLevel == was.TopLevel || change.TopLevel == "" && was.OnlyFunctions
		}
	}
	return false
}
