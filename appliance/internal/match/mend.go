package match

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// mend finds the rule under which a request would have matched a group. A value that
// differs never gets one: that is another question, and it may have another answer.
func (m *Matcher) mend(r Request, fields []field, g *group) *evidence.Mend {
	u := ParseURL(r.URL)
	var mend evidence.Mend
	var changes []string
	note := func(list *[]string, name, what string, d difference) {
		if slices.Contains(*list, name) {
			return
		}
		if *list = append(*list, name); d.recorded == nil {
			changes = append(changes, "has a new "+what+", "+name)
		} else {
			changes = append(changes, "no longer has the "+what+" "+name)
		}
	}
	recorded := m.urls[g.all.entries[0].index]
	var moved bool
	for _, d := range m.differences(fields, g, m.epoch(r.At)) {
		f := field{name: d.name}
		parameter, inner := namesOf(f)
		switch {
		case d.name == "origin":
			mend.Rule.OriginAliases = [][]string{{httpOrigin(u), httpOrigin(recorded)}}
			changes = append(changes, "goes to "+weburl.OriginOf(u)+", and went to "+weburl.OriginOf(recorded))
		case strings.HasPrefix(d.name, "path "):
			moved = true
		case d.sent != nil && d.recorded != nil:
			return nil
		case inner != "":
			note(&mend.Rule.IgnoreFields, inner, "field", d)
		case parameter != "":
			note(&mend.Rule.IgnoreQuery, parameter, "parameter", d)
		case d.sent != nil && d.sent.value != "{}" || d.recorded != nil && d.recorded.value != "{}":
			return nil
		}
	}
	if moved {
		move, ok := moveBetween(recorded, u)
		// What the run still asks for has not moved.
		if !ok || slices.ContainsFunc(g.all.entries, func(e *entry) bool { return e.last != nil }) {
			return nil
		}
		mend.Rule.RewritePaths, changes = []evidence.Rewrite{move}, append(changes, "was "+recorded.Path)
	}
	if len(changes) == 0 {
		return nil
	}
	mend.Cause = r.Method + " " + clip(u.Path, 0) + " " + strings.Join(changes, ", and ")
	return &mend
}

func httpOrigin(u *url.URL) string {
	if rest, isSocket := strings.CutPrefix(weburl.OriginOf(u), "ws"); isSocket {
		return "http" + rest
	}
	return weburl.OriginOf(u)
}

// routeSegment is a part of a path that a programmer wrote, and so no id.
var routeSegment = regexp.MustCompile(`^(?:[A-Za-z_.-]+|v\d+\w*)$`)

// moveBetween is the rewrite that turns one path into the other. What they end in alike becomes a star.
func moveBetween(old, now *url.URL) (evidence.Rewrite, bool) {
	from, to := strings.Split(old.EscapedPath(), "/"), strings.Split(now.EscapedPath(), "/")
	star := ""
	for len(from) > 1 && len(to) > 1 && from[len(from)-1] == to[len(to)-1] {
		from, to, star = from[:len(from)-1], to[:len(to)-1], "/*"
	}
	for i := 1; i < max(len(from), len(to)); i++ {
		if i < len(from) && i < len(to) && from[i] == to[i] {
			if !routeSegment.MatchString(from[i]) {
				from[i], to[i] = "*", "*"
			}
			continue
		}
		if i < len(from) && !routeSegment.MatchString(from[i]) || i < len(to) && !routeSegment.MatchString(to[i]) || slices.Contains(to, "undefined") || slices.Contains(to, "null") {
			return evidence.Rewrite{}, false
		}
	}
	return evidence.Rewrite{From: strings.Join(from, "/") + star, To: strings.Join(to, "/") + star}, true
}

// mendByHost is for a host that the card never met. The app's own site is not one to ignore.
func (m *Matcher) mendByHost(u *url.URL) *evidence.Mend {
	if Site(u) == Site(ParseURL(m.card.URL)) {
		return nil
	}
	return &evidence.Mend{Cause: "a request goes to a new host, " + u.Host, Rule: evidence.MatchRules{IgnoreHosts: []string{u.Hostname()}}}
}
