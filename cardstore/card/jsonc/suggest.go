package jsonc

import (
	"fmt"
	"strings"
)

// Suggest words the fix for an unknown name: the choice that it most likely
// misspells, or else all the choices.
func Suggest(name string, choices []string) string {
	const longest = 64
	fold := strings.NewReplacer("_", "", "-", "", " ", "")
	typed := fold.Replace(strings.ToLower(name))
	best, bestDistance := "", min(len(typed)/3+1, 3)+1
	for _, choice := range choices {
		if typed == "" || len(typed) > longest {
			break
		}
		folded := fold.Replace(strings.ToLower(choice))
		d := distance(typed, folded)
		if min(len(typed), len(folded)) >= 4 && (strings.HasPrefix(folded, typed) || strings.HasPrefix(typed, folded)) {
			d = min(d, 2)
		}
		if d < bestDistance && d < len(folded) {
			best, bestDistance = choice, d
		}
	}
	if best == "" {
		return "use one of " + strings.Join(choices, ", ")
	}
	return fmt.Sprintf("did you mean %q?", best)
}

// distance counts the letters added, dropped, changed or swapped between a and b.
func distance(a, b string) int {
	cost := make([][]int, len(a)+1)
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			switch {
			case i == 0 || j == 0:
				cost[i][j] = i + j
			case a[i-1] == b[j-1]:
				cost[i][j] = cost[i-1][j-1]
			default:
				cost[i][j] = 1 + min(cost[i-1][j], cost[i][j-1], cost[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					cost[i][j] = min(cost[i][j], cost[i-2][j-2]+1)
				}
			}
		}
	}
	return cost[len(a)][len(b)]
}
