package probe

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/appliance/model"
)

// code holds the scripts of one replay, each with its source map, which is read when it is first needed.
type code struct {
	mapper   *sources.Mapper
	debugger *browser.Debugger

	mu   sync.Mutex
	read map[*browser.Script]*sources.Script
}

func newCode(mapper *sources.Mapper, debugger *browser.Debugger) *code {
	return &code{mapper: mapper, debugger: debugger, read: map[*browser.Script]*sources.Script{}}
}

func (c *code) of(ctx context.Context, script *browser.Script) *sources.Script {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.read[script] == nil {
		// A script that went with its document at once has no text, and then no places.
		text, _ := script.Source(ctx)
		c.read[script] = c.mapper.Load(ctx, sources.Text{URL: script.URL, Source: text, MapURL: script.MapURL, Line: script.Line, Column: script.Column})
	}
	return c.read[script]
}

func (c *code) place(ctx context.Context, at browser.Location) sources.Place {
	return c.of(ctx, at.Script).Place(at.Line, at.Column)
}

// copyOfFile is a source file's code in one script.
type copyOfFile struct {
	script *browser.Script
	*sources.File
}

// find returns the copies of the one source file whose path is name or ends in it.
func (c *code) find(ctx context.Context, name string) ([]copyOfFile, error) {
	byPath := map[string][]copyOfFile{}
	for _, script := range c.debugger.Scripts() {
		for _, file := range c.of(ctx, script).Files() {
			byPath[file.Path] = append(byPath[file.Path], copyOfFile{script, file})
		}
	}
	paths := slices.Sorted(maps.Keys(byPath))
	isOwn := func(path string) bool { return !byPath[path][0].Dependency }
	switch fitting := fittingPaths(paths, name, isOwn); len(fitting) {
	case 1:
		return byPath[fitting[0]], nil
	case 0:
		if len(paths) == 0 {
			return nil, fault.Invalidf(model.CodeNoMatch, "no source file is %.200q: the page loaded no script", name)
		}
		if own := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isOwn(path) }); len(own) > 0 {
			paths = own
		}
		return nil, fault.Invalidf(model.CodeNoMatch, "no source file that the page loaded is %.200q; the nearest are %s", name,
			strings.Join(nearest(path.Base(name), paths, path.Base), ", "))
	default:
		return nil, fault.Invalidf(model.CodeNoMatch, "%d source files end in %.200q; give more of its path, as in %s", len(fitting), name,
			strings.Join(fitting[:min(len(fitting), mostNearest)], ", "))
	}
}

// fittingPaths prefers the path itself, then the app's own files. A longer name, such as an absolute one, fits too.
func fittingPaths(paths []string, name string, isOwn func(string) bool) []string {
	if name = path.Clean(strings.ReplaceAll(name, `\`, "/")); name != "/" {
		name = strings.TrimPrefix(name, "/")
	}
	endsIn := func(long, short string) bool { return strings.HasSuffix(long, "/"+short) }
	for _, fits := range []func(string) bool{
		func(path string) bool { return path == name },
		func(path string) bool { return endsIn(path, name) && isOwn(path) },
		func(path string) bool { return endsIn(path, name) },
		func(path string) bool { return endsIn(name, path) },
	} {
		if fitting := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !fits(path) }); len(fitting) > 0 {
			return fitting
		}
	}
	return nil
}

const mostNearest = 5

// nearest returns the few choices whose key is most like a name.
func nearest(name string, choices []string, key func(string) string) []string {
	const longest = 200
	name = strings.ToLower(name[:min(len(name), longest)])
	distances := map[string]int{}
	for _, choice := range choices {
		other := strings.ToLower(key(choice))
		distances[choice] = levenshtein.ComputeDistance(name, other[:min(len(other), longest)])
	}
	choices = slices.SortedStableFunc(slices.Values(choices), func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return choices[:min(len(choices), mostNearest)]
}

// rangeOf is the part of its script that a scope covers.
func rangeOf(script *sources.Script, scope browser.Scope) sources.Range {
	if scope.Start.Script == nil {
		return sources.Range{End: len(script.Source)}
	}
	return sources.Range{Start: script.Offset(scope.Start.Line, scope.Start.Column), End: script.Offset(scope.End.Line, scope.End.Column)}
}
