package compare

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

func checkChanges(before, after []evidence.Check) []evidence.CheckChange {
	var changes []evidence.CheckChange
	for _, pair := range pairUp(before, after, func(c evidence.Check) string { return c.Name }) {
		for b, a := range pair.inTurn {
			if b != nil && a != nil && b.Status == a.Status && b.Actual == a.Actual {
				continue
			}
			either := cmp.Or(a, b)
			changes = append(changes, evidence.CheckChange{Name: either.Name, Step: either.Step, Before: b, After: a})
		}
	}
	slices.SortStableFunc(changes, func(a, b evidence.CheckChange) int { return cmp.Compare(a.Step, b.Step) })
	return changes
}

// consoleChanges leaves sources out of the comparison: lines move between builds.
func consoleChanges(before, after []card.ConsoleEntry) []evidence.ConsoleChange {
	var changes []evidence.ConsoleChange
	for _, pair := range pairUp(before, after, func(e card.ConsoleEntry) [2]string { return [2]string{e.Level, e.Text} }) {
		for b, a := range pair.inTurn {
			if b != nil && a != nil {
				continue
			}
			extra := cmp.Or(a, b)
			changes = append(changes, evidence.ConsoleChange{
				Level: extra.Level, Text: extra.Text, Source: extra.Source, Uncaught: extra.Uncaught, Step: extra.Step,
				Before: len(pair.before), After: len(pair.after),
			})
			break
		}
	}
	slices.SortStableFunc(changes, func(a, b evidence.ConsoleChange) int { return cmp.Compare(a.Step, b.Step) })
	return changes
}

func requestChanges(before, after evidence.Run) []evidence.RequestChange {
	earlier, later := slices.Clone(before.Requests), slices.Clone(after.Requests)
	if usesApp(before, after) {
		earlier, later = slices.DeleteFunc(earlier, isBuildFile), slices.DeleteFunc(later, isBuildFile)
	}
	if before.Card == after.Card {
		adoptAddresses(earlier, later)
	}
	type call struct {
		step        int
		method, url string
	}
	var changes []evidence.RequestChange
	for _, pair := range pairUp(earlier, later, func(r evidence.Request) call { return call{r.Step, r.Method, canonicalURL(r.URL)} }) {
		b, a := answers(pair.before), answers(pair.after)
		if slices.Equal(b, a) {
			continue
		}
		first := slices.Concat(pair.before, pair.after)[0]
		changes = append(changes, evidence.RequestChange{
			Step: first.Step, Method: first.Method, URL: first.URL, Before: len(b), After: len(a), BeforeAnswers: b, AfterAnswers: a,
		})
	}
	slices.SortStableFunc(changes, func(a, b evidence.RequestChange) int { return cmp.Compare(a.Step, b.Step) })
	return changes
}

// isBuildFile picks out the files that loaded well and whose names and number
// change with every build.
func isBuildFile(r evidence.Request) bool {
	static := []card.Kind{card.KindScript, card.KindStylesheet, card.KindImage, card.KindFont, card.KindMedia, card.KindOther}
	loaded := r.From != evidence.FromMiss && r.From != evidence.FromBlocked && !r.Failed && r.Status < http.StatusBadRequest
	return loaded && r.Method == http.MethodGet && slices.Contains(static, r.Kind)
}

// adoptAddresses gives a later request the address of the earlier one that the
// same exchange answered. The two differ only in values that the page minted.
func adoptAddresses(earlier, later []evidence.Request) {
	addresses := map[int]string{}
	known := map[string]bool{}
	for _, r := range earlier {
		known[r.URL] = true
		if r.Exchange != nil {
			addresses[*r.Exchange] = r.URL
		}
	}
	for i, r := range later {
		if r.Exchange != nil && !known[r.URL] {
			later[i].URL = cmp.Or(addresses[*r.Exchange], r.URL)
		}
	}
}

// canonicalURL puts a query in one order and spelling.
func canonicalURL(address string) string {
	parsed, err := weburl.Parse(address)
	if err != nil {
		return address
	}
	if query, err := url.ParseQuery(parsed.RawQuery); err == nil {
		parsed.RawQuery = query.Encode()
	}
	return parsed.String()
}

func answers(requests []evidence.Request) []string {
	var list []string
	for _, r := range requests {
		switch {
		case r.From == evidence.FromMiss || r.From == evidence.FromBlocked:
			list = append(list, string(r.From))
		case r.Failed:
			list = append(list, "failed")
		case r.Status == 0:
			list = append(list, "pending")
		default:
			list = append(list, strconv.Itoa(r.Status))
		}
	}
	return list
}
