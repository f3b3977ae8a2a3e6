package answer

import (
	"bytes"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

var (
	// entryFile is what bundlers call an app's first script.
	entryFile = regexp.MustCompile(`/(?:app|application|main|bundle|index)(?:\.bundle|\.min)*\.m?js$`)
	// libraryFile and libraryBanner mark a copy of somebody's package.
	libraryFile   = regexp.MustCompile(`[.-]min\.\w+$|\d\.\d+\.\d`)
	libraryBanner = regexp.MustCompile(`^\s*/[*/](?s:.{0,300}?)(?i:licen[sc]e|copyright|\(c\)|\bv?\d+\.\d+\.\d)`)
)

// keptBundles lists the app's own scripts and styles that came from the card, because they are on a CDN and the build lacks them.
func (s *Source) keptBundles(code []evidence.Code) (kept []evidence.KeptCode) {
	if s.app == nil {
		return nil
	}
	if s.findings.files == nil {
		s.findings.files = map[string]ownership{}
	}
	var supplied []string
	for _, c := range code {
		if c.Kind == card.KindScript && c.From == evidence.FromApp {
			supplied = append(supplied, match.ParseURL(c.URL).Path)
		}
	}
	for _, c := range code {
		r, u := Request{Method: http.MethodGet, URL: c.URL}, match.ParseURL(c.URL)
		if c.From != evidence.FromCard || c.Kind == card.KindDocument || anyFits(s.app.dataPaths, r) || packageCDN.MatchString(withoutQuery(u)) {
			continue
		}
		if sign := s.signOfOwnCode(c, supplied); sign != "" {
			kept = append(kept, evidence.KeptCode{Method: r.Method, URL: c.URL, Reason: sign + ", and the app has no such file"})
		}
	}
	return kept
}

// signOfOwnCode says what tells a file from a third party's, if anything does. supplied holds the paths of the app's scripts.
func (s *Source) signOfOwnCode(c evidence.Code, supplied []string) string {
	a, u := s.app, match.ParseURL(c.URL)
	folder := weburl.OriginOf(u) + path.Dir(u.Path)
	a.supply.mu.Lock()
	linked, besideOwn := a.supply.linked[withoutQuery(u)], slices.Contains(a.supply.folders, folder)
	a.supply.mu.Unlock()

	// Anything may lie at the top of a CDN.
	if besideOwn && path.Dir(u.Path) != "/" && (entryFile.MatchString(u.Path) || !libraryFile.MatchString(u.Path) && !s.ownershipOf(c.URL).isLibrary) {
		return "it lies among the build's files on their CDN"
	}
	if c.Kind != card.KindScript || !linked {
		return ""
	}
	hasEntry := slices.ContainsFunc(supplied, func(p string) bool { return entryFile.MatchString(p) || isHashed(p) })
	// A build's folder on a CDN holds neither data nor pages, and a service's host does.
	host := a.layouts()[weburl.OriginOf(u)]
	isEntry := entryFile.MatchString(u.Path) && len(host.data) == 0 && !host.hasPages && (len(supplied) == 0 || path.Dir(u.Path) != "/")
	if len(supplied) == 0 && (isHashed(u.Path) || a.isOnSite(u)) || !hasEntry && isEntry {
		return "the app's page loads this bundle"
	}
	if asked := s.ownershipOf(c.URL).asks; asked != "" {
		return "it is the code that asks the app's server for " + asked
	}
	return ""
}

// isOnSite reports whether a URL is on another host of the app's site.
func (a *app) isOnSite(u *url.URL) bool {
	own := match.ParseURL(a.origin)
	return u.Hostname() != own.Hostname() && match.Site(u) == match.Site(own)
}

// ownership is what a recorded file's text tells of whose it is.
type ownership struct {
	isLibrary bool
	asks      string
}

// ownershipOf reads a file once, though a run reports many times. The caller holds the findings' lock.
func (s *Source) ownershipOf(address string) ownership {
	c, known := s.findings.files[address]
	if !known {
		text := s.recordedText(address)
		c = ownership{isLibrary: libraryBanner.Match(text), asks: s.askedOnlyBy(address, text)}
		s.findings.files[address] = c
	}
	return c
}

// askedOnlyBy is a path that the capture read from the app's own server, and that a script spells out
// where no other script or page does. Writes do not count: third parties report to the page's origin too.
func (s *Source) askedOnlyBy(script string, text []byte) string {
	origin, seen := weburl.Origin(script), map[string]bool{}
	for _, x := range s.card.Exchanges {
		u := match.ParseURL(x.Request.URL)
		isOwn := s.app.serves(u) || s.app.isOnSite(u) && weburl.OriginOf(u) != origin
		if x.Kind != card.KindFetch && x.Kind != card.KindXHR || x.Request.Method != http.MethodGet || !isOwn || seen[u.Path] || u.Path == "/" {
			continue
		}
		if seen[u.Path] = true; !spellsPath(text, u) {
			continue
		}
		if !slices.ContainsFunc(s.card.Exchanges, func(other card.Exchange) bool {
			return other.Kind.IsCode() && other.Request.URL != script && spellsPath(s.recordedText(other.Request.URL), u)
		}) {
			return u.Path
		}
	}
	return ""
}

// spellsPath reports whether code has a URL's path as a string, or the part of it before a closing id.
func spellsPath(code []byte, u *url.URL) bool {
	spellings := []string{u.Path}
	if folder, id := path.Split(u.Path); folder != "/" && strings.ContainsAny(id, "0123456789") {
		spellings = append(spellings, folder)
	}
	for _, spelling := range spellings {
		parts := bytes.Split(code, []byte(spelling))
		for i := 1; i < len(parts); i++ {
			before, after := bytes.TrimSuffix(parts[i-1], []byte(weburl.OriginOf(u))), parts[i]
			if len(before) > 0 && len(after) > 0 && strings.IndexByte("\"'`}", before[len(before)-1]) >= 0 && strings.IndexByte("\"'`?$", after[0]) >= 0 {
				return true
			}
		}
	}
	return false
}

// recordedText is the card's answer at a URL. One that cannot be read shows nothing, and fails the run that asks for it.
func (s *Source) recordedText(address string) []byte {
	for _, x := range s.card.Exchanges {
		if x.Request.URL == address && x.Response != nil && x.Response.Body != nil {
			text, _ := card.ReadBlob(s.bodies, x.Response.Body)
			return text
		}
	}
	return nil
}
