package causes

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
)

// likelyName is the name that a missing target probably has now, or "". It is that of the only
// element with its role which the journey does not name, or else of the one that is clearly most alike.
func likelyName(target card.Target, outline string, journey []card.Step) string {
	var names []string
	for line := range strings.Lines(outline) {
		rest, hasRole := strings.CutPrefix(strings.TrimSpace(line), target.Role+" ")
		quoted, _ := strconv.QuotedPrefix(rest)
		name, err := strconv.Unquote(quoted)
		isNamed := slices.ContainsFunc(journey, func(step card.Step) bool { return step.Target != nil && step.Target.Name == name })
		if hasRole && err == nil && !isNamed && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 1 {
		return names[0]
	}
	const leastLikeness = 0.3
	best, most, second := "", 0.0, 0.0
	for _, name := range names {
		if l := likeness(target.Name, name); l > most {
			best, most, second = name, l, most
		} else {
			second = max(second, l)
		}
	}
	if most < leastLikeness || most == second {
		return ""
	}
	return best
}

// likeness is the share of pairs of letters that two names have in common.
func likeness(a, b string) float64 {
	pairs := func(text string) map[string]bool {
		found, letters := map[string]bool{}, []rune(" "+strings.ToLower(text)+" ")
		for i := range len(letters) - 1 {
			found[string(letters[i:i+2])] = true
		}
		return found
	}
	x, y, shared := pairs(a), pairs(b), 0
	for pair := range x {
		if y[pair] {
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(x)+len(y))
}
