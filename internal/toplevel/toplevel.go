// Package toplevel reads what a source file holds outside the bodies of its functions.
// Coverage says nothing of that part: a bundler may copy it into other files.
//
// It goes by indentation, so that it reads TypeScript, JSX and single-file components
// alike. Whatever it is not sure of counts as top level.
package toplevel

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode"
)

// Part is the top level of a file.
type Part struct {
	// SHA256 stays the same when only the bodies of functions change.
	SHA256 string
	// OnlyFunctions is set when it has nothing but imports and the heads of functions.
	OnlyFunctions bool
}

var (
	functionHead = regexp.MustCompile(`^(?:export\s+)?(?:default\s+)?(?:(?:async\s+)?function\b[^;]*[{(]|const\s+[\w$]+(?::[^=]+)?\s*=\s*(?:async\s*)?(?:\([^;]*\)(?::[^=]+)?|[\w$]+)\s*=>\s*[{(])$`)
	functionEnd  = regexp.MustCompile(`^[})];?$`)
	importLine   = regexp.MustCompile(`^import\s[^;]*;?$`)
	// constantBody is one that a minifier puts in the place of each call.
	constantBody = regexp.MustCompile(`^return\s[^(<;]*;?$`)
)

// Of reads a file's top level.
func Of(source string) Part {
	var top, body []string
	onlyFunctions, inFunction := true, false
	for line := range strings.Lines(strings.TrimPrefix(source, "\ufeff")) {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
		text := strings.TrimSpace(line)
		switch {
		case text == "" || strings.HasPrefix(text, "//"):
		case inFunction && text != line:
			body = append(body, text)
		case inFunction && functionEnd.MatchString(line):
			if len(body) == 1 && constantBody.MatchString(body[0]) {
				top, onlyFunctions = append(top, body[0]), false
			}
			inFunction, body = false, nil
		default:
			inFunction, body = functionHead.MatchString(line), nil
			isComment := strings.HasPrefix(text, "/*") || strings.HasPrefix(text, "*")
			top, onlyFunctions = append(top, text), onlyFunctions && (inFunction || isComment || importLine.MatchString(line))
		}
	}
	sum := sha256.Sum256([]byte(strings.Join(top, "\n")))
	return Part{SHA256: hex.EncodeToString(sum[:]), OnlyFunctions: onlyFunctions}
}
