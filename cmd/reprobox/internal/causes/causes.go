// Package causes groups the cards of a suite by what broke them, and says what mends each group.
package causes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
	"github.com/reprobox/reprobox/internal/weburl"
)

// Failure is a card that did not pass.
type Failure struct {
	// Source is how the user named the card.
	Source  string
	Run     evidence.Run
	Journey []card.Step
}

// Suite is what the commands that mend must name.
type Suite struct {
	// Folder holds all the cards, or is empty.
	Folder string
	App    string
}

// Cause is one reason for which cards did not pass.
type Cause struct {
	Text string
	// Mend is a rule or a command. It is empty where the app may simply be wrong.
	Mend    string
	Sources []string
}

// finding is a cause in one card. Those with one key are the same.
type finding struct {
	key, text string
	mend      func(cards string) string
}

// Of lists the causes, the commonest first. A card may have several.
func (s Suite) Of(failures []Failure) []Cause {
	var causes []Cause
	var firsts []finding
	for _, f := range failures {
		for _, found := range s.findings(f) {
			i := slices.IndexFunc(firsts, func(first finding) bool { return first.key == found.key })
			if i < 0 {
				i, firsts, causes = len(firsts), append(firsts, found), append(causes, Cause{Text: found.text})
			}
			if !slices.Contains(causes[i].Sources, f.Source) {
				causes[i].Sources = append(causes[i].Sources, f.Source)
			}
		}
	}
	for i, first := range firsts {
		if first.mend != nil {
			cards := cmp.Or(s.Folder, "DIR")
			if len(causes[i].Sources) == 1 && s.Folder == "" {
				cards = causes[i].Sources[0]
			}
			causes[i].Mend = first.mend(shellWord(cards))
		}
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return len(b.Sources) - len(a.Sources) })
	return causes
}

// findings takes misses first, since what a page lacks or shows wrongly after one is its effect.
func (s Suite) findings(f Failure) (found []finding) {
	at := 1 + slices.IndexFunc(f.Run.Steps, func(step evidence.Step) bool {
		return step.Status == card.StepFailed || step.Status == card.StepStopped
	})
	for _, miss := range f.Run.Misses {
		if f.Run.Options.Strict || miss.Data && !miss.Report && (at == 0 || miss.Step <= at || miss.Write) {
			found = append(found, s.missed(miss))
		}
	}
	if at > 0 && at <= len(f.Journey) {
		if missing, isLikely := missingElement(f, at); isLikely || missing.key != "" && len(found) == 0 {
			found = append(found, missing)
		}
	}
	if len(found) == 0 {
		reason := stepNumber.ReplaceAllString(f.Run.Reason, "")
		found = []finding{{key: reason, text: reason}}
	}
	return found
}

var (
	stepNumber = regexp.MustCompile(`^step \d+, `)
	// idSegment differs from card to card.
	idSegment = regexp.MustCompile(`/(?:\d+|[^/]*\d[^/]{3,})(/|$)`)
)

func (s Suite) missed(miss evidence.Miss) finding {
	if miss.Mend != nil {
		rule, _ := json.Marshal(miss.Mend.Rule) // it holds only text
		return finding{key: string(rule), text: miss.Mend.Cause, mend: func(string) string {
			return `if that is intended and changes no answer, add to reprobox.json: "match": ` + string(rule)
		}}
	}
	request := miss.Method + " " + idSegment.ReplaceAllString(weburl.Path(miss.URL), "/*$1")
	field, _, _ := strings.Cut(miss.Reason, ":")
	found := finding{key: request + " " + field, text: request + " is not in the card (" + miss.Reason + ")"}
	if miss.Data && s.App != "" {
		found.mend = func(cards string) string {
			return "if that is intended, record it: reprobox capture --update " + cards + " --app " + shellWord(s.App) + inPlace(cards)
		}
	}
	return found
}

// inPlace is the flags by which a command replaces a single card. Those in a folder are replaced anyway.
func inPlace(cards string) string {
	if !strings.HasSuffix(strings.TrimSuffix(cards, "'"), ".card") {
		return ""
	}
	return " -o " + cards + " --force"
}

// missingElement explains a step that did not find its element. The key is empty for any other.
func missingElement(f Failure, at int) (found finding, isLikely bool) {
	step, problem := f.Journey[at-1], f.Run.Steps[at-1].Error
	if i := slices.IndexFunc(f.Run.Checks, func(c evidence.Check) bool { return c.Step == at }); i >= 0 {
		problem = f.Run.Checks[i].Actual
	}
	if !strings.Contains(problem, "missing: ") {
		return finding{}, false
	}
	element := step.Element
	if step.To != nil && step.To.Target != nil && strings.Contains(problem, fmt.Sprintf("matches %s %q", step.To.Target.Role, step.To.Target.Name)) {
		element = *step.To
	}
	found = finding{key: "missing " + element.Describe(), text: element.Describe() + " is missing"}
	if element.Target == nil || element.Target.Name == "" || strings.Contains(problem, "hidden one") {
		return found, false
	}
	likely := likelyName(*element.Target, f.Run.Outline, f.Journey)
	if likely == "" {
		return found, false
	}
	found.key += " " + likely
	found.text += fmt.Sprintf("; it is likely %s %q", element.Target.Role, likely)
	found.mend = func(cards string) string {
		return "if it was renamed: reprobox edit " + cards + " --rename " + shellWord(strings.ReplaceAll(element.Target.Name, "=", `\=`)+"="+likely) + inPlace(cards)
	}
	return found, true
}

var plainWord = regexp.MustCompile(`^[\w./:=@-]+$`)

// shellWord quotes text from a page, so that a pasted command does only what it says.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
