package answer

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// follow applies a project's rules to the run.
func (s *Source) follow(given evidence.MatchRules) (err error) {
	if s.rules, err = match.ParseRules(given); err != nil {
		return fmt.Errorf("match.%w", err)
	}
	s.matcher.Follow(s.rules)
	if s.app != nil {
		s.app.aliases = s.rules.Aliases(s.app.origin)
	}
	return nil
}

// ignored is the answer for a host that the project ignores. It succeeds, since a
// page seldom catches the failure of a report, and an uncaught error would fail the run.
func ignored(r Request) *draft {
	d := &draft{Answer: Answer{From: evidence.FromRule, Status: http.StatusNoContent, Header: http.Header{}}, ending: card.EndComplete}
	if r.Kind == card.KindWebSocket {
		d = silence(r)
		d.From, d.Quiet = evidence.FromRule, false
	}
	allowOrigin(r, d.Header)
	return d
}

func allowOrigin(r Request, header http.Header) {
	if origin := r.Header.Get("Origin"); origin != "" {
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Allow-Credentials", "true")
	}
}

// isOwnAlias reports whether a URL's origin stands for the page's own. Where
// that build is deployed, the request stays on one origin, so CORS has no say.
func (s *Source) isOwnAlias(address string) bool {
	own, asked := originOf(s.card), weburl.OriginOf(match.ParseURL(address))
	return asked != own && slices.Contains(s.rules.Aliases(own), asked)
}

// admitAliases lets a page reach the origins that stand for those which its policy names.
func (s *Source) admitAliases(p *csp) {
	for i, words := range p.directives {
		for _, source := range words[1:] {
			origin := strings.TrimSuffix(source, "/")
			switch {
			case source == "'self'":
				origin = originOf(s.card)
			case strings.HasPrefix(source, "ws"):
				origin = "http" + origin[len("ws"):]
			case !strings.Contains(source, "://"):
				origin = "https://" + origin
			}
			for _, alias := range s.rules.Aliases(origin) {
				p.directives[i] = append(p.directives[i], alias, "ws"+strings.TrimPrefix(alias, "http"))
			}
		}
	}
}

// reportRules names the rules that the run used, and the URLs that they bridged.
func (s *Source) reportRules(run *evidence.Run) {
	if s.rules == nil {
		return
	}
	run.Rules = s.matcher.UsedRules()
	if s.calls != nil {
		run.Rules = slices.Compact(slices.Sorted(slices.Values(append(run.Rules, s.calls.source.matcher.UsedRules()...))))
	}
	for i, r := range run.Requests {
		if len(run.Rules) > 0 && r.Exchange != nil && s.card.Exchanges[*r.Exchange].Request.URL != r.URL {
			run.Requests[i].RecordedURL = s.card.Exchanges[*r.Exchange].Request.URL
		}
	}
}
