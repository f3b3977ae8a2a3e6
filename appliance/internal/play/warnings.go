package play

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/mcpapp"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// capturedCodeWarnings name code that the card supplied to a run which was to test an app.
func capturedCodeWarnings(run evidence.Run) (warnings []string) {
	from := func(answerer evidence.Answerer) int {
		return slices.IndexFunc(run.Code, func(c evidence.Code) bool {
			return c.Kind == card.KindScript && c.From == answerer && !strings.HasPrefix(c.URL, mcpapp.HostURL)
		})
	}
	if i := from(evidence.FromCard); i >= 0 && from(evidence.FromApp) < 0 {
		warnings = append(warnings, fmt.Sprintf("no script file came from the app, and %s came from the card; if it is the app's own, name it with --code-path", run.Code[i].URL))
	}
	if i := slices.IndexFunc(run.Requests, func(r evidence.Request) bool {
		return r.From == evidence.FromCard && (r.Kind == card.KindFetch || r.Kind == card.KindXHR) && slices.Contains([]string{".js", ".mjs"}, path.Ext(weburl.Path(r.URL)))
	}); i >= 0 {
		warnings = append(warnings, fmt.Sprintf("the page fetched %s, so it came from the card as data; if it is the app's code, name it with --code-path", run.Requests[i].URL))
	}
	return warnings
}
