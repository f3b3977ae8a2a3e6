// Package importer makes cards from the files that other tools save (HAR,
// Recorder flows, storage states and cookie exports), and writes such files.
//
// # HAR
//
// The start page is the first HTML page with a body; its User-Agent and Accept-Language become the
// card's. Cookies that were sent before any answer set them become the initial state. A 304 becomes
// a 200. A file without a body takes that of the same URL elsewhere in the HAR, and data does so only
// with an equal ETag. A body that the tool cut short counts as missing. Status 0 or -1 is a failed
// request if it has an error, and else an open one. _webSocketMessages and _eventSourceMessages keep
// their timing. CONNECT entries are dropped, and an unusable entry gives a warning.
//
// An exported HAR keeps what the format has no place for in each entry's _reprobox field, so that
// importing it gives the same exchanges.
//
// # Recorder flows
//
//	setViewport            the card's viewport and device
//	navigate               the start page, then goto
//	click, doubleClick     click, dblclick; hover and scroll keep their names
//	change                 fill, or select
//	keyDown, keyUp         one press
//	waitForElement         expect; a count means "at least" unless operator says otherwise
//	waitForExpression      manual, like every step that has no counterpart
//
// emulateNetworkConditions only gives a warning. Of an element's selectors the first that exists is
// taken: role and name, CSS, label, text.
package importer
