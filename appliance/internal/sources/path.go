package sources

import (
	"path"
	"regexp"
	"strings"

	"github.com/reprobox/reprobox/internal/weburl"
)

func isWeb(address string) bool {
	return strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://")
}

// isAddress tells a script's URL from the path of a source file.
func isAddress(text string) bool { return strings.Contains(text, ":") }

var (
	// bundlerPrefix is webpack://name/./ and its like, with the layer that Next.js adds.
	bundlerPrefix = regexp.MustCompile(`^(?:webpack|webpack-internal|rspack|turbopack|ng|vite|rollup)://(?:@[^/]*/)?[^/]*/(?:\[project\]/|\([^/]*\)/)?`)
	dependency    = regexp.MustCompile(`(?:^|/)(?:node_modules|bower_components|@vite|\.yarn)/|@react-refresh|^\(?webpack\)?/`)
)

func isDependency(file string) bool { return dependency.MatchString(file) }

// scriptPath names a script that has no map.
func scriptPath(address string) string {
	if !isWeb(address) {
		if bundlerPrefix.MatchString(address) {
			return sourcePath("", "", address)
		}
		if strings.HasPrefix(address, "data:") {
			return "data:"
		}
		return address
	}
	u, err := weburl.Parse(address)
	if err != nil {
		return address
	}
	if file := tidy(u.Path); file != "" {
		return file
	}
	return "/"
}

// sourcePath names a source of the map at base as its project does: src/Cart.jsx.
func sourcePath(base, root, source string) string {
	if root != "" && !strings.Contains(source, "://") {
		source = strings.TrimSuffix(root, "/") + "/" + source
	}
	source, _, _ = strings.Cut(strings.ReplaceAll(source, `\`, "/"), "?")
	switch prefix := bundlerPrefix.FindString(source); {
	case prefix != "":
		return tidy(source[len(prefix):])
	case strings.Contains(source, "://"):
		if u, err := weburl.Parse(source); err == nil {
			return tidy(u.Path)
		}
	case !strings.HasPrefix(source, "/"):
		if u, err := weburl.Parse(base); err == nil {
			return tidy(path.Dir(u.Path) + "/" + source)
		}
	}
	return tidy(source)
}

// tidy drops the steps that lead out of the served folder, and Vite's mark for files outside its root.
func tidy(file string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path.Clean("/"+file), "/@fs"), "/")
}
