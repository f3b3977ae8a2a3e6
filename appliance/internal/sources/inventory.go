package sources

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/toplevel"
)

// Inventory lists the files behind delivered code, each once.
func (m *Mapper) Inventory(ctx context.Context, code []evidence.Code) []evidence.Source {
	found := map[string]evidence.Source{}
	for _, c := range code {
		for _, source := range m.sourcesOf(ctx, c) {
			found[source.File+" "+source.SHA256] = source
		}
	}
	list := make([]evidence.Source, 0, len(found))
	for _, key := range slices.Sorted(maps.Keys(found)) {
		list = append(list, found[key])
	}
	return list
}

func (m *Mapper) sourcesOf(ctx context.Context, code evidence.Code) (found []evidence.Source) {
	_, isBundle := m.UnmappedBundle(ctx, code.URL)
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.script(ctx, code.URL)
	switch {
	case s.Source == "" && !s.Mapped():
		// It answered a POST, say, and cannot be had again.
		return []evidence.Source{{File: s.own.Path, SHA256: code.SHA256}}
	case code.Kind == card.KindDocument:
		return pageSources(s.own.Path, s.Source)
	case !s.Mapped():
		return []evidence.Source{{
			File: s.own.Path, SHA256: fingerprint(s.Source), Bundle: isBundle && code.Kind == card.KindScript, Dependency: s.own.Dependency, Config: isConfig(s.own.Path, s.Source),
		}}
	}
	for _, file := range s.Files() {
		source := evidence.Source{File: file.Path, Mapped: true, Dependency: file.Dependency}
		if file.Content != "" {
			source.SHA256, source.Config = fingerprint(file.Content), isConfig(file.Path, file.Content)
		}
		if file.Content != "" && !file.Dependency {
			top := toplevel.Of(file.Content)
			source.TopLevel, source.OnlyFunctions = top.SHA256, top.OnlyFunctions
		}
		found = append(found, source)
	}
	return found
}

var (
	configName = regexp.MustCompile(`(?i)(?:^|[/._-])(?:config|configuration|env|environment|settings)(?:[._-][\w.-]*)?\.(?:[cm]?[jt]s|json)$`)
	// globalValue is a script that only hands the page an object.
	globalValue = regexp.MustCompile(`(?s)^\s*(?://[^\n]*\n\s*)*(?:window|globalThis|self)[.\[][^=]+=\s*(?:Object\.freeze\()?\{[^()]*\}\)?;?\s*$`)
	logic       = regexp.MustCompile(`=>|\bfunction\b|\bclass\b`)
)

// IsConfigName reports whether a file is named like one of settings.
func IsConfigName(file string) bool { return configName.MatchString(file) }

func isConfig(file, text string) bool {
	return IsConfigName(file) && !logic.MatchString(text) || globalValue.MatchString(text)
}

// pageSources splits a page into its settings and the rest. The tags that load its code are left out.
func pageSources(file, page string) []evidence.Source {
	var markup, settings strings.Builder
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		switch {
		case token.Data == "script" && token.Type == html.StartTagToken:
			if tokens.Next() != html.TextToken {
				continue
			}
			if script := string(tokens.Text()); globalValue.MatchString(script) {
				settings.WriteString(script)
			} else if !strings.Contains(script, "/@react-refresh") {
				markup.WriteString(script)
			}
		case token.Type == html.TextToken:
			markup.WriteString(strings.TrimSpace(token.Data))
		case token.Data != "script" && token.Data != "link" && token.Type != html.CommentToken:
			token.Attr = slices.DeleteFunc(token.Attr, func(a html.Attribute) bool { return a.Key == "nonce" })
			markup.WriteString(token.String())
		}
	}
	found := []evidence.Source{{File: file, SHA256: fingerprint(markup.String())}}
	if settings.Len() > 0 {
		found = append(found, evidence.Source{File: file + " (inline settings)", SHA256: fingerprint(settings.String()), Config: true})
	}
	return found
}
