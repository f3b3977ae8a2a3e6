package framework

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// next is Next.js. Its caches and its dev socket are dealt with in the server's process, by the preload's next.js.
var next = framework{
	// The app router, and the pages router with any of its ways to get props.
	rendered:       regexp.MustCompile(`self\.__next_f\b|"(?:gssp|gsp|gip|appGip)":true`),
	dev:            regexp.MustCompile(`"b(?:uildId)?\\?":\\?"development|self\.__next_r=|/next-devtools|/react-refresh\.js|main-app\.js\?v=`),
	buildName:      regexp.MustCompile(`"buildId":"([\w-]{8,})"`),
	redirect:       regexp.MustCompile(`NEXT_REDIRECT;\w+;([^;]+);|"__N_REDIRECT":"([^"]+)"`),
	redirectHeader: "X-Action-Redirect",
	failure:        regexp.MustCompile(`\b[0-9a-f]+:E\{\\?"digest\\?":\\?"\d`),
	// `next dev` fetches the fonts that a build has inside it.
	optional:   regexp.MustCompile(`^https://fonts\.(?:googleapis|gstatic)\.com/`),
	navigation: nextNavigation,
	pageSocket: regexp.MustCompile(`/_next/(?:webpack-)?hmr\?id=`),
	chore:      regexp.MustCompile(`/-/package/next/dist-tags$|/-/npm/v1/security/advisories/|^https://telemetry\.nextjs\.org/`),
}

// nextNavigation leaves out _rsc, a hash of the router's headers. One of those tells what
// the router already has, which depends on whether a prefetch came before the click.
func nextNavigation(u *url.URL, header http.Header) (meaning string, isPrefetch bool) {
	query := u.Query()
	if !query.Has("_rsc") {
		return "", false
	}
	query.Del("_rsc")
	meaning = u.Path + "?" + query.Encode() + " from " + header.Get("Next-Url")
	if prefetch := header.Get("Next-Router-Prefetch"); prefetch != "" {
		return strings.Join([]string{meaning, prefetch, header.Get("Next-Router-Segment-Prefetch"), header.Get("Next-Router-State-Tree")}, " "), true
	}
	return meaning, false
}
