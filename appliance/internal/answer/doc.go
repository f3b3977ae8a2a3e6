// Package answer decides what a replayed page is told: by the card, the app
// under test, a route or an overlay. It says what and when; the stage delivers.
//
// A request is answered by the first of: a route, the app, the card, a remap, the empty answer
// for an ignored host, and a file of the app's folder. Otherwise it misses.
//
// # The app's code
//
// The app is asked by GET, without credentials. On the card's origin it supplies pages (a folder
// falls back on the nearest index.html), scripts, styles, and fetched .wasm files and templates
// that it has. It supplies other files too, unless the card has data and no code under their
// folder. Redirects, downloads, JSONP and all other calls stay the card's. The reload channels of
// Vite and webpack are accepted and stay silent.
//
// A script or style sheet on another origin comes from the app when its path ends with a file of
// the app. Package CDNs and the files of other sites' frames stay the card's. Where the card had to
// supply a page that answers a form post, or the app's own bundle, the run lists kept_code and fails.
// A CDN's file that the build lacks counts as the app's own by its folder, by an entry's name such as
// main.js, or because it alone spells a path that the capture read from the app's server.
//
// A page that a server rendered stays the card's when that server is not sealed. A file that the
// build has renamed is then paired by its name without the hash, or else by its content.
//
// # Headers
//
// The app's files get the recorded policy headers: Content-Security-Policy, Permissions-Policy,
// Referrer-Policy, X-Frame-Options, Cross-Origin-* and their like. One that the app sends replaces
// the recorded one, and an empty one removes it. The recorded nonce is written into the app's page,
// and listed hashes follow the code that replaces what they allowed. Without 'unsafe-eval',
// webpack's modules are taken out of their eval calls, so that the app's own eval still fails.
//
// Alt-Svc, NEL, Report-To, Reporting-Endpoints and a policy's report-uri and report-to are dropped,
// since they would make Chromium leave the proxy or send reports. Cookies keep their recorded
// lifetime. Date and Expires stay as recorded where a script can read them.
//
// # Routes
//
// The first route that fits is taken. With /api/*=http://host/v2, /api/a?b=1 goes to
// http://host/v2/a?b=1. Credentials are forwarded only by a route that takes a page of the app,
// which applies only to the run on the app. A routed event stream is read until it pauses for
// 0.5 s, for at most 5 s. A WebSocket can be blocked but not routed.
package answer
