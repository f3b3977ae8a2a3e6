package framework

import "regexp"

// reactRouter is React Router as a framework, and Remix before it.
var reactRouter = framework{
	rendered:       regexp.MustCompile(`window\.__(?:reactRouter|remix)Context = \{[^<]*"isSpaMode":false`),
	dev:            regexp.MustCompile(`virtual:(?:react-router|remix)/`),
	redirect:       regexp.MustCompile(`^\[.*?"redirect","([^"]+)","status",30\d`),
	redirectHeader: "X-Remix-Redirect",
}
