package redact

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/model"
)

// The kinds of secret.
const (
	KindPassword = "password"
	KindAuth     = "auth_header"
	KindCookie   = "cookie"
	KindAPIKey   = "api_key"
	KindCSRF     = "csrf"
	KindOAuth    = "oauth"
	KindToken    = "token"
	KindJWT      = "jwt"
	KindCard     = "card_number"
	// KindCustom was found by one of the [Rules].
	KindCustom = "custom"
)

var builtInKinds = []string{KindPassword, KindAuth, KindCookie, KindAPIKey, KindCSRF, KindOAuth, KindToken, KindJWT, KindCard}

// Rules add to and lift the built-in rules.
type Rules = model.RedactRules

// CheckRules reports the first rule that cannot be used.
func CheckRules(r Rules) error {
	_, err := compileRules(r)
	return err
}

type compiledRules struct {
	Rules
	names, keepNames *regexp.Regexp
	patterns         []*regexp.Regexp
}

func compileRules(r Rules) (compiledRules, error) {
	c := compiledRules{Rules: r, names: globs(r.Names), keepNames: globs(r.KeepNames)}
	for _, pattern := range r.Patterns {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return c, fmt.Errorf("redaction pattern %q is not a regular expression in RE2 syntax: %w", pattern, err)
		}
		if re.MatchString("") {
			return c, fmt.Errorf("redaction pattern %q fits the empty text; make it need at least one character", pattern)
		}
		c.patterns = append(c.patterns, re)
	}
	for _, kind := range r.KeepKinds {
		if !slices.Contains(builtInKinds, kind) {
			return c, fmt.Errorf("keep_kinds names %q, which is no kind of secret; use one of %s", kind, strings.Join(builtInKinds, ", "))
		}
	}
	return c, nil
}

func globs(names []string) *regexp.Regexp {
	if len(names) == 0 {
		return nil
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(name, "")), `\*`, ".*")
	}
	return regexp.MustCompile(`(?i)^(` + strings.Join(quoted, "|") + `)$`)
}

func (c compiledRules) adds(name string) bool {
	return name != "" && c.names != nil && c.names.MatchString(name)
}

func (c compiledRules) keeps(name string) bool {
	return name != "" && c.keepNames != nil && c.keepNames.MatchString(name)
}
