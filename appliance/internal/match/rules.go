package match

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// Rules are a project's [evidence.MatchRules], ready for use. They apply to recorded
// requests and to sent ones alike, so cards from before and after a change both match. Nil is no rules.
type Rules struct {
	ignored  []ignoredField
	hosts    []glob
	rewrites []rewrite
	// aliases maps each origin of a group to the group.
	aliases map[string][]string
}

// glob is a name in which * stands for any text. Its label names the rule in a run's evidence.
type glob struct {
	label string
	*regexp.Regexp
}

func newGlob(label, before, text, after string) glob {
	return glob{label, regexp.MustCompile(before + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(text, "")), `\*`, "(.*)") + after)}
}

type ignoredField struct {
	glob
	inQuery bool
}

type rewrite struct {
	from, to glob
	written  evidence.Rewrite
}

var hostGlob = regexp.MustCompile(`^[\w*.:\[\]-]+$`)

// ParseRules checks a project's rules.
func ParseRules(given evidence.MatchRules) (*Rules, error) {
	if given.IsZero() {
		return nil, nil
	}
	r := &Rules{aliases: map[string][]string{}}
	for _, list := range []struct {
		setting, before, after string
		names                  []string
	}{{"ignore_query", "^", "$", given.IgnoreQuery}, {"ignore_fields", `(?:^|\.)`, `(?:$|\.)`, given.IgnoreFields}} {
		inQuery := list.setting == "ignore_query"
		for _, name := range list.names {
			if strings.Trim(name, "* ") == "" || strings.ContainsAny(name, "=?&") {
				return nil, fmt.Errorf(`%s: %q names nothing in particular; write a name such as "locale", or one with a star such as "utm_*"`, list.setting, name)
			}
			text := name
			if !inQuery {
				text = dotted(strings.TrimPrefix(name, "$."))
			}
			r.ignored = append(r.ignored, ignoredField{newGlob(list.setting+" "+name, list.before, text, list.after), inQuery})
		}
	}
	for _, host := range given.IgnoreHosts {
		if !hostGlob.MatchString(host) || strings.Trim(host, "*.") == "" {
			return nil, fmt.Errorf(`ignore_hosts: %q is not a host; write one such as "stats.example" or "*.stats.example", with no scheme and no path`, host)
		}
		r.hosts = append(r.hosts, newGlob("ignore_hosts "+host, "(?i)^", host, `(?::\d+)?$`))
	}
	for _, w := range given.RewritePaths {
		if !strings.HasPrefix(w.From, "/") || !strings.HasPrefix(w.To, "/") || w.From == w.To || strings.ContainsAny(w.From+w.To, "?# ") ||
			strings.Count(w.From, "*") != strings.Count(w.To, "*") {
			return nil, fmt.Errorf(`rewrite_paths: from %q to %q is no move; give two paths with equally many stars, such as "/api/v1/*" and "/api/v2/*"`, w.From, w.To)
		}
		label := "rewrite_paths " + w.From + " to " + w.To
		r.rewrites = append(r.rewrites, rewrite{newGlob(label, "^", w.From, "$"), newGlob(label, "^", w.To, "$"), w})
	}
	for _, group := range given.OriginAliases {
		if err := r.addAliases(group); err != nil {
			return nil, fmt.Errorf("origin_aliases: %w", err)
		}
	}
	return r, nil
}

func (r *Rules) addAliases(group []string) error {
	if len(group) < 2 {
		return fmt.Errorf(`%q is not a group; list two origins or more, such as ["https://api.example.com", "https://api.staging.example.com"]`, group)
	}
	origins := make([]string, len(group))
	for i, text := range group {
		u, err := url.Parse(text)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Contains(u.Host, "*") || strings.Trim(u.Path, "/")+u.RawQuery != "" {
			return fmt.Errorf(`%q is not an origin; write a scheme and a host, such as "https://api.example.com"`, text)
		}
		if origins[i] = weburl.OriginOf(u); r.aliases[origins[i]] != nil {
			return fmt.Errorf("%q is listed twice; put all origins that stand for each other in one group", text)
		}
		r.aliases[origins[i]] = origins
	}
	return nil
}

// Aliases lists the origins that stand for this one, itself included, or none.
func (r *Rules) Aliases(origin string) []string {
	if r == nil {
		return nil
	}
	return r.aliases[origin]
}

// ignoringHost is the label of the rule that ignores a URL's host, or "".
func (r *Rules) ignoringHost(u *url.URL) string {
	if r != nil {
		if i := slices.IndexFunc(r.hosts, func(g glob) bool { return g.MatchString(u.Host) }); i >= 0 {
			return r.hosts[i].label
		}
	}
	return ""
}

// setAside holds, by the label of a rule, what the rule took out of a request.
type setAside map[string]string

// key is equal for requests from which the rules took the same.
func (s setAside) key() string { return fmt.Sprintf("%q", map[string]string(s)) }

// address spells a URL with the first origin of its group, and the newest form of its path.
func (r *Rules) address(address string) (string, setAside) {
	if r == nil {
		return address, nil
	}
	u, aside := ParseURL(address), setAside{}
	scheme, origin, path := u.Scheme, weburl.OriginOf(u), u.EscapedPath()
	// A socket goes with the origin of its handshake.
	if rest, isSocket := strings.CutPrefix(origin, "ws"); isSocket {
		origin = "http" + rest
	}
	if group := r.aliases[origin]; group != nil {
		aside["origin_aliases "+strings.Join(group, " = ")], origin = origin, group[0]
	}
	if strings.HasPrefix(scheme, "ws") {
		origin = "ws" + strings.TrimPrefix(origin, "http")
	}
	for _, w := range r.rewrites {
		stars := w.from.FindStringSubmatch(path)
		// A path may fit both, as /api/v2/a fits /api/* too. The longer pattern decides.
		if stars == nil || w.to.MatchString(path) && len(w.written.To) > len(w.written.From) {
			continue
		}
		aside[w.from.label], path = "moved", ""
		for i, literal := range strings.Split(w.written.To, "*") {
			if i > 0 {
				path += stars[i]
			}
			path += literal
		}
	}
	return strings.TrimSuffix(origin+path+"?"+u.RawQuery, "?"), aside
}

var (
	queryField = regexp.MustCompile(`^query (.*?)(?: #\d+)?(?:\(json\)(.*))?$`)
	bodyField  = regexp.MustCompile(`^(?:(?:body|form|message)|(variables|extensions))\b(.*)$`)
	notAName   = regexp.MustCompile(`\[\d*\]| #\d+|\(json\)| line \d+| \(file name\)|["\]]`)
)

// dotted spells the place of a field as names with dots between them.
func dotted(name string) string {
	return strings.Trim(strings.NewReplacer(" ", ".", "[", ".").Replace(notAName.ReplaceAllString(name, "")), ".")
}

// namesOf gives a field's name as a rule has it: that of a query parameter, and that of a field in a document.
func namesOf(f field) (parameter, inner string) {
	if parts := queryField.FindStringSubmatch(f.name); parts != nil {
		return strings.Trim(parts[1], `"`), dotted(parts[2])
	}
	if parts := bodyField.FindStringSubmatch(f.name); parts != nil {
		return "", dotted(parts[1] + parts[2])
	}
	return "", ""
}

// strip takes the ignored fields out of a meaning.
func (r *Rules) strip(meant meaning, fromAddress setAside) meaning {
	if r == nil {
		return meant
	}
	meant.aside = setAside{}
	maps.Copy(meant.aside, fromAddress)
	inBodies := slices.ContainsFunc(r.ignored, func(g ignoredField) bool { return !g.inQuery })
	meant.fields = slices.DeleteFunc(meant.fields, func(f field) bool {
		parameter, inner := namesOf(f)
		for _, g := range r.ignored {
			if g.inQuery && parameter != "" && g.MatchString(parameter) || !g.inQuery && inner != "" && g.MatchString(inner) {
				meant.aside[g.label] += f.name + "=" + f.value + "\n"
				return true
			}
		}
		// An object that holds only ignored fields means what an empty one does.
		return inBodies && f.bare && f.value == "{}"
	})
	return meant
}

// Follow makes the matcher apply a project's rules. It comes before the first request.
func (m *Matcher) Follow(rules *Rules) { m.rules = rules }

// preferUnchanged narrows a lineup to the entries that match without the rules, if there are any.
func (m *Matcher) preferUnchanged(l *lineup, meant meaning) *lineup {
	if m.rules == nil || len(l.entries) == 1 {
		return l
	}
	if l.byAside == nil {
		l.byAside = map[string][]*entry{}
		for _, e := range l.entries {
			l.byAside[e.aside.key()] = append(l.byAside[e.aside.key()], e)
		}
	}
	key := meant.aside.key()
	if l.byAside[key] == nil {
		return l
	}
	return l.cached("aside "+key, func() *lineup { return &lineup{entries: l.byAside[key]} })
}

// noteRules notes the rules without which a request would not have matched an entry.
func (m *Matcher) noteRules(sent, recorded setAside) {
	for _, aside := range []setAside{sent, recorded} {
		for label := range aside {
			if sent[label] != recorded[label] {
				m.usedRules[label] = true
			}
		}
	}
}

// Ignores reports whether a rule ignores the host of a request that missed, and counts the rule as used.
func (m *Matcher) Ignores(address string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	label := m.rules.ignoringHost(ParseURL(address))
	if label != "" {
		m.usedRules[label] = true
	}
	return label != ""
}

// UsedRules names the rules that have made a difference.
func (m *Matcher) UsedRules() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Sorted(maps.Keys(m.usedRules))
}
