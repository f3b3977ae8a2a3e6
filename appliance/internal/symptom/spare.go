package symptom

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// garbage is what a page shows when a computation went wrong.
var garbage = regexp.MustCompile(`\bNaN\b|\bundefined\b|\bnull\b|Infinity|Invalid Date|\[object \w+\]`)

// Spare lists the groups of steps, by index, that no fix of a failure needs. t is the failing
// trial, watched and traced, and writes tells the steps that changed something on a server.
//
// Broken code cannot tell a step that does nothing from one that should have done something.
// So steps that act are spare only when the bug shows itself, as an error or as garbage.
func Spare(journey []card.Step, t Trial, f Failure, writes func(step int) bool) (groups [][]int) {
	culprit, shows := f.culprit(t)
	before := journey[:f.Step-1]
	// unchanged reports whether the page is the same after the steps i to j as before them.
	unchanged := func(i, j int) bool {
		if i == 0 {
			return false // The trace begins after the first step.
		}
		was, now := t.Run.Steps[i-1], t.Run.Steps[j]
		return was.Snapshot != "" && was.Snapshot == now.Snapshot && was.URL == now.URL
	}
	// detour is the end of the shortest stretch from i that leaves all as it was.
	detour := func(i int) (int, bool) {
		for j := i; shows && j < len(before) && j+1 != culprit && !writes(j+1); j++ {
			// The bug may hide the effect of a later step.
			if masked := j+1 > culprit && !before[j].Action.Watches() && unchanged(j, j); masked && !repeatsRead(journey, t.Run, j) {
				break
			}
			if unchanged(i, j) {
				return j, true
			}
		}
		return 0, false
	}
	spare := make([]bool, len(before))
	for i := 0; i < len(before); i++ {
		end, found := i, before[i].Action == card.Expect || before[i].Action == card.Capture
		if !found && !before[i].Action.Watches() {
			end, found = detour(i)
		}
		if found {
			var group []int
			for ; i <= end; i++ {
				group, spare[i] = append(group, i), true
			}
			groups, i = append(groups, group), end
		}
	}
	for i, step := range before {
		next := i + 1 + slices.Index(spare[i+1:], false)
		if shows && !spare[i] && next > i && i+1 != culprit && !writes(i+1) && overwrites(before[next], step) {
			groups = append(groups, []int{i})
		}
	}
	return groups
}

func overwrites(later, step card.Step) bool {
	return step.Action == card.Fill && later.Action == card.Fill && later.Frame == step.Frame && later.Tab == step.Tab && reflect.DeepEqual(later.Element, step.Element)
}

// repeatsRead reports whether a step does what an earlier one did, and asks for data again.
func repeatsRead(journey []card.Step, run evidence.Run, i int) bool {
	return slices.ContainsFunc(journey[:i], func(earlier card.Step) bool { return reflect.DeepEqual(earlier, journey[i]) }) &&
		slices.ContainsFunc(run.Requests, func(r evidence.Request) bool { return r.Step == i+1 })
}

// culprit is the step at which the bug showed itself: the one that threw, or brought the garbage that the check found.
func (f Failure) culprit(t Trial) (step int, shows bool) {
	if thrown := lastError(f.run, f.Step); thrown != nil && thrown.Step > 0 {
		return thrown.Step, true
	}
	check := checkAt(f.run, f.Step)
	if check == nil {
		return 0, false
	}
	word := garbage.FindString(check.Actual)
	if word == "" || strings.Contains(check.Expected, word) {
		return 0, false
	}
	at := slices.IndexFunc(t.Sights, func(s Sight) bool { return strings.Contains(page.Render(s.Nodes), word) })
	if at < 0 {
		return 0, false
	}
	return t.Sights[at].Step, true
}
