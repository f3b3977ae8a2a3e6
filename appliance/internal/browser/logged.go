package browser

import (
	"cmp"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/reprobox/reprobox/cardstore/card"
)

// LoggedIn reads the console entry of a DevTools event that another browser sent.
func LoggedIn(method string, params []byte) (entry card.ConsoleEntry, isEntry bool) {
	var called runtime.EventConsoleAPICalled
	var thrown runtime.EventExceptionThrown
	switch {
	case method == "Runtime.consoleAPICalled" && jsonv2.Unmarshal(params, &called, chromedp.DefaultUnmarshalOptions) == nil:
		return consoleEntry(called)
	case method == "Runtime.exceptionThrown" && jsonv2.Unmarshal(params, &thrown, chromedp.DefaultUnmarshalOptions) == nil && thrown.ExceptionDetails != nil:
		return uncaught(thrown.ExceptionDetails), true
	}
	return entry, false
}

// KindOf is what a request of one of DevTools' resource types is for.
func KindOf(resourceType string) card.Kind { return cmp.Or(kinds[resourceType], card.KindOther) }
