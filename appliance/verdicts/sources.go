package verdicts

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// difference is how the sources of two runs differ.
type difference struct {
	code, settings []string
	// byMaps is set when source maps tell the files of both sides, however each was built.
	byMaps bool
}

func (d difference) files() []string { return slices.Concat(d.code, d.settings) }

func differenceOf(before, after evidence.Run) (d difference) {
	if len(before.Sources) == 0 || len(after.Sources) == 0 {
		return d
	}
	d.byMaps = mapsTell(before) && mapsTell(after)
	// A build and a dev server split the same sources into other files, and leave out others.
	alike := !d.byMaps || isDevServer(before) == isDevServer(after)
	note := func(source evidence.Source) {
		list := &d.code
		if source.Config {
			list = &d.settings
		}
		if !slices.Contains(*list, source.File) {
			*list = append(*list, source.File)
		}
	}
	compare := func(side, other []evidence.Source, noteTwins bool) {
		hashes, byName := map[string]bool{}, map[string][]evidence.Source{}
		for _, source := range other {
			name := path.Base(plainName(source))
			hashes[source.SHA256], byName[name] = true, append(byName[name], source)
		}
		for _, source := range side {
			hasTwin := slices.ContainsFunc(byName[path.Base(plainName(source))], func(twin evidence.Source) bool { return sameFile(source, twin) })
			if !hashes[source.SHA256] && (hasTwin && noteTwins || !hasTwin && alike && !source.Dependency) {
				note(source)
			}
		}
	}
	compare(after.Sources, before.Sources, true)
	compare(before.Sources, after.Sources, false)
	return d
}

// mapsTell reports whether each of a run's own scripts is a source, or has a map with the text of its sources.
func mapsTell(run evidence.Run) bool {
	own := slices.DeleteFunc(slices.Clone(run.Sources), func(s evidence.Source) bool { return s.Dependency })
	return slices.ContainsFunc(own, func(s evidence.Source) bool { return s.Mapped }) &&
		!slices.ContainsFunc(own, func(s evidence.Source) bool { return s.Bundle || s.SHA256 == "" })
}

var devClient = regexp.MustCompile(`@vite/client|webpack-dev-server|webpack-hot-middleware|react-refresh|hmr-client`)

func isDevServer(run evidence.Run) bool {
	return slices.ContainsFunc(run.Code, func(c evidence.Code) bool { return devClient.MatchString(c.URL) }) ||
		slices.ContainsFunc(run.Sources, func(s evidence.Source) bool { return devClient.MatchString(s.File) })
}

var buildHash = regexp.MustCompile(`[.-](?:[0-9a-f]{8,}|[\w-]{8})(\.\w+)$`)

func plainName(source evidence.Source) string {
	if source.Mapped {
		return source.File
	}
	return buildHash.ReplaceAllString(source.File, "$1")
}

// sameFile compares the ends of paths, since a map names its sources from where it lies.
func sameFile(a, b evidence.Source) bool {
	x, y := "/"+plainName(a), "/"+plainName(b)
	return a.Mapped == b.Mapped && (strings.HasSuffix(x, y) || strings.HasSuffix(y, x))
}

// unchangedSources finds a pass that the way of building or the settings explain. With a
// base, the caller has made the fix the only difference, and that may well be a setting.
func unchangedSources(before, after evidence.Run) string {
	const useBase = "serve the code from before the fix in the same way as the app, and name it with --base"
	d := differenceOf(before, after)
	switch {
	// The browser never sees the code of a server.
	case before.Options.App != "" || len(d.code) > 0 || after.Pages.Rendered || changedBesidesCode(before, after):
		return ""
	case len(d.settings) > 0:
		return fmt.Sprintf("only settings differ from the captured code (%s), so the bug may still be there with the captured ones; %s", listed(d.settings), useBase)
	case d.byMaps:
		return "no source file differs from the captured code, so the app passes only because it is built or served differently; " + useBase
	}
	return ""
}

// changedBesidesCode reports whether the app sent another image, font, header or data file.
func changedBesidesCode(before, after evidence.Run) bool {
	got := map[string][]string{}
	for _, r := range before.Requests {
		got[r.URL] = append(got[r.URL], r.SHA256)
	}
	// A dev server's headers are not a build's, so they show no fix.
	return isDevServer(before) == isDevServer(after) && changedHeader(before, after) != "" || slices.ContainsFunc(after.Requests, func(r evidence.Request) bool {
		isData := r.Kind == card.KindFetch || r.Kind == card.KindXHR
		return r.From == evidence.FromApp && !r.Kind.IsCode() && !hasFailed(r) &&
			(isData && !sources.IsConfigName(weburl.Path(r.URL)) || !isData && got[r.URL] != nil && !slices.Contains(got[r.URL], r.SHA256))
	})
}

// sourcesNote tells which sources differ, led by a semicolon.
func sourcesNote(before, after evidence.Run) string {
	d := differenceOf(before, after)
	switch {
	case len(d.files()) == 0:
		return ""
	case !d.byMaps && before.Options.App == "" && isDevServer(before) != isDevServer(after):
		return "; note that a build was compared with a dev server and no source maps tell what differs, so confirm it with --base"
	}
	return "; what differs: " + listed(d.files())
}

func listed(files []string) string {
	const most = 4
	if len(files) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(files[:most], ", "), len(files)-most)
	}
	return strings.Join(files, ", ")
}
