package framework

import "regexp"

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
	pageSocket: regexp.MustCompile(`/_next/(?:webpack-)?hmr\?id=`),
	chore:      regexp.MustCompile(`/-/package/next/dist-tags$|/-/npm/v1/security/advisories/|^https://telemetry\.nextjs\.org/`),
}
