// Package web serves the pages: the owner's, behind the API's token, and each
// link's.
//
// A page is a handler that calls [Site.render], and a file in templates that
// defines "main". Pages only read; their scripts change things through REST,
// which accepts the session's cookie in place of a token.
//
// # Threats
//
// Pages allow no inline script or style, and nothing from another origin. Of captured content only a PNG is
// served with a type that a browser shows, and a DOM snapshot is sandboxed. A link's pages send no Referer
// and are not cached. Browsers send the cookie to other ports of the host too, so a request also needs the
// session's key, which lives in the storage of the appliance's own origin, or for a picture a pass
// derived from it. An address, or an IPv6 /64, gets
// 30 wrong link tokens or sign-ins and then one every 5 s; valid links go on working meanwhile.
package web
