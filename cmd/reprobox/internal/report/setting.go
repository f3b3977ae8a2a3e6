package report

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Code says what the run was of: the captured code, or which app.
func (e Entry) Code() string {
	if e.Run.Status == evidence.Errored && e.Run.ID == "" {
		return "" // It never ran.
	}
	return cmp.Or(e.Run.Options.App, "the captured code")
}

// Departures lists, a line each, how the page was told other things than the card holds.
func (e Entry) Departures() (lines []string) {
	o := e.Run.Options
	if o.Live {
		lines = append(lines, "the real backend answered")
	}
	if o.State {
		lines = append(lines, "the saved state took the place of the journey")
	}
	for _, route := range o.Routes {
		lines = append(lines, fmt.Sprintf("route %s to %s", route.Pattern, route.To))
	}
	for _, remap := range o.Remaps {
		lines = append(lines, fmt.Sprintf("remap %s to exchange %d", remap.Pattern, remap.Exchange))
	}
	for i, overlay := range e.Run.Overlays {
		name := "overlay " + cmp.Or(overlay.Name, overlay.Pattern, strconv.Itoa(i+1))
		if len(overlay.Answers) == 0 {
			lines = append(lines, fmt.Sprintf("%s was delivered %d times", name, overlay.Count))
		}
		for _, answer := range overlay.Answers {
			lines = append(lines, name+" "+overlaidLine(answer))
		}
	}
	return lines
}

func overlaidLine(a evidence.Overlaid) string {
	switch {
	case a.Status == 0:
		return fmt.Sprintf("dropped %s %s", a.Method, a.URL)
	case a.Body == nil:
		return fmt.Sprintf("answered %s %s with %d and the recorded body", a.Method, a.URL, a.Status)
	case a.Cut:
		return fmt.Sprintf("answered %s %s with %d %s…", a.Method, a.URL, a.Status, *a.Body)
	}
	return fmt.Sprintf("answered %s %s with %d %s", a.Method, a.URL, a.Status, *a.Body)
}
