// Package impact tells which cards a change to some files may affect, from
// what their runs executed. When in doubt, a card is affected.
package impact

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Knowledge is what the runs of one card tell. Its zero value knows nothing.
type Knowledge struct {
	known bool
	// files were executed or loaded.
	files []string
	// unmapped are the bundles whose sources are not known.
	unmapped []string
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
			k.unmapped = run.Unmapped
		}
		learnt[o.App], k.known = true, true
		k.files = append(k.files, run.Executed...)
		for _, code := range run.Code {
			if u, err := url.Parse(code.URL); err == nil && code.Kind != card.KindScript {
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

// touches compares the ends of paths: a repository's root is seldom the server's.
func (k Knowledge) touches(file string) bool {
	return slices.ContainsFunc(k.files, func(known string) bool {
		return strings.HasSuffix("/"+file, "/"+known) || strings.HasSuffix("/"+known, "/"+file)
	})
}

var (
	scriptExtensions = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte"}
	proseExtensions  = []string{".md", ".rst", ".adoc"}
)

// Decision says whether a card must run, and why.
type Decision struct {
	Affected bool
	Reason   string
}

// Decide answers for each card.
func Decide(cards []Knowledge, files []string) []Decision {
	var changed []string
	var opaque, unseen string
	for _, file := range files {
		file = path.Clean(strings.ReplaceAll(file, `\`, "/"))
		for strings.HasPrefix(file, "../") {
			file = file[len("../"):]
		}
		changed = append(changed, file)
		extension := strings.ToLower(path.Ext(file))
		switch isScript := slices.Contains(scriptExtensions, extension) && !strings.Contains(path.Base(file), ".config."); {
		case isScript:
			unseen = file
		case !slices.Contains(proseExtensions, extension) && !slices.ContainsFunc(cards, func(k Knowledge) bool { return k.touches(file) }):
			opaque = file
		}
	}
	decisions := make([]Decision, len(cards))
	for i, k := range cards {
		switch touched := slices.IndexFunc(changed, k.touches); {
		case !k.known:
			decisions[i] = Decision{true, "no run has recorded what it executes"}
		case touched >= 0:
			decisions[i] = Decision{true, "it uses " + changed[touched]}
		case opaque != "":
			decisions[i] = Decision{true, fmt.Sprintf("coverage cannot tell which cards %s affects", opaque)}
		case unseen != "" && len(k.unmapped) > 0:
			decisions[i] = Decision{true, fmt.Sprintf("it runs %s, which has no source map and may hold %s", k.unmapped[0], unseen)}
		default:
			decisions[i] = Decision{false, "it uses none of the changed files"}
		}
	}
	return decisions
}
