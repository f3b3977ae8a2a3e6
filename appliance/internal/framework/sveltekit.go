package framework

import "regexp"

var svelteKit = framework{
	// The shell of a single-page app starts without nodes.
	rendered:  regexp.MustCompile(`kit\.start\(app, element, \{`),
	dev:       regexp.MustCompile(`__sveltekit_dev\b`),
	buildName: regexp.MustCompile(`(__sveltekit_\w+) = \{`),
	redirect:  regexp.MustCompile(`^\{"type":"redirect",(?:"status":\d+,)?"location":"([^"]+)"`),
	failure:   regexp.MustCompile(`^\{"type":"data".*\{"type":"error","error":\{"message":"Internal Error"`),
}
