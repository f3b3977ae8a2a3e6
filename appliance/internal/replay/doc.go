// Package replay joins a [schedule.Scheduler] to Chromium. It tells the scheduler what
// the browser and the proxy report, and does what the scheduler says. It decides nothing itself.
//
// These facts of Chromium 156 shape it.
//
// # Each request is seen twice
//
// DevTools tells that a load began, and when the page has taken in its answer. The proxy holds
// the request itself. The scheduler pairs the two by method, URL, body and HTTP/2 stream order.
// The proxy speaks HTTP/2 even for http:// URLs, so held requests do not use up a host's six
// connections, and a reset is not silently retried.
//
// # Few frames are drawn
//
// Every frame runs callbacks, animations, layout and observers. It is rastered only for a picture,
// or when the compositor has a part in it: a scroll, a view transition, WebGL, video, an animated
// image or will-change. An open stage and a run with a route draw them all.
//
// # A tab takes no commands while it navigates
//
// Chromium holds them from the start of a top-level navigation until it commits, so that document
// is answered from another goroutine. An error page or cross-origin isolation would move the tab
// to a new process with a new clock. So a replay serves its own error page, and withholds the
// isolation headers.
//
// # A pause is not exact
//
// While a request is open, a pause of the debugger may push Chromium's clock. So a run itself never
// has a debugger, and package probe plays it again for what it needs.
package replay
