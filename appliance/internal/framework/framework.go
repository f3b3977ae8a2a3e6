// Package framework knows what is particular to each framework that renders
// pages on a server. Each has a file, and an entry in the list below.
package framework

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
)

// framework holds patterns, any of which may be nil.
type framework struct {
	// rendered fits a page that was made from data, and renderedBy a header of one, written "Name: value".
	rendered, renderedBy *regexp.Regexp
	// dev fits a page from the dev server, whose scripts do not go with a build's.
	dev *regexp.Regexp
	// buildName finds, as its group, a name in a page that the build's scripts must agree with.
	buildName *regexp.Regexp
	// redirect finds, as its group, where a body sends the page. redirectHeader does so for a header.
	redirect       *regexp.Regexp
	redirectHeader string
	// failure fits a body that reports a server's error under the status 200.
	failure *regexp.Regexp
	// pageSocket fits the URL of a dev server's socket over which part of each page comes.
	pageSocket *regexp.Regexp
	// navigation, when not nil, says what its router asks for by a request, leaving out what varies
	// from run to run. That is empty for any other request.
	navigation func(u *url.URL, header http.Header) (meaning string, isPrefetch bool)
	// optional fits the URL of a call without which the server goes on.
	optional *regexp.Regexp
	// chore fits the URL of a call that its tools make for themselves.
	chore *regexp.Regexp
}

var all = []framework{next, svelteKit, reactRouter, nuxt, templates}

func fits(pattern *regexp.Regexp, text []byte) bool { return pattern != nil && pattern.Match(text) }

func group(pattern *regexp.Regexp, text []byte) string {
	if pattern != nil {
		for i, found := range pattern.FindSubmatch(text) {
			if i > 0 && len(found) > 0 {
				return string(found)
			}
		}
	}
	return ""
}

// IsFile reports whether an answer came from a file, as a static export's pages do.
func IsFile(header http.Header) bool {
	return header.Get("Last-Modified") != "" || header.Get("Accept-Ranges") == "bytes"
}

// IsRendered reports whether a server made a page from its data.
func IsRendered(header http.Header, page []byte) bool {
	return !IsFile(header) && slices.ContainsFunc(all, func(f framework) bool {
		for name, values := range header {
			if slices.ContainsFunc(values, func(value string) bool { return fits(f.renderedBy, []byte(name+": "+value)) }) {
				return true
			}
		}
		return fits(f.rendered, page)
	})
}

// IsDev reports whether a page comes from a dev server.
func IsDev(page []byte) bool {
	return slices.ContainsFunc(all, func(f framework) bool { return fits(f.dev, page) })
}

// BuildNames pairs each name in a page that depends on the build with its form in another build's page.
func BuildNames(page, rebuilt []byte) map[string]string {
	names := map[string]string{}
	for _, f := range all {
		if before, after := group(f.buildName, page), group(f.buildName, rebuilt); before != "" && after != "" && before != after {
			names[before] = after
		}
	}
	return names
}

// Redirect is where an answer sends the page, or empty.
func Redirect(header http.Header, body []byte) string {
	if to := header.Get("Location"); to != "" {
		return to
	}
	for _, f := range all {
		if to := header.Get(f.redirectHeader); to != "" {
			return to
		}
		if to := group(f.redirect, body); to != "" {
			return to
		}
	}
	return ""
}

// Failed reports whether a body tells of an error on the server, whatever its status.
func Failed(body []byte) bool {
	return slices.ContainsFunc(all, func(f framework) bool { return fits(f.failure, body) })
}

// IsChore reports whether a call is a tool's own, such as a check for updates, and none of the app's data.
func IsChore(url string) bool {
	return slices.ContainsFunc(all, func(f framework) bool { return fits(f.chore, []byte(url)) })
}

// CarriesPage reports whether a page cannot start without what comes over a dev server's socket.
func CarriesPage(url string) bool {
	return slices.ContainsFunc(all, func(f framework) bool { return fits(f.pageSocket, []byte(url)) })
}

// IsOptional reports whether a call is for no data, so that a run may miss it.
func IsOptional(url string) bool {
	return slices.ContainsFunc(all, func(f framework) bool { return fits(f.optional, []byte(url)) })
}

// Navigation is equal for two requests by which a router asks for the same page, and empty for any other request.
func Navigation(u *url.URL, header http.Header) (meaning string, isPrefetch bool) {
	for _, f := range all {
		if f.navigation != nil && meaning == "" {
			meaning, isPrefetch = f.navigation(u, header)
		}
	}
	return meaning, isPrefetch
}
