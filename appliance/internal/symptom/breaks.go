package symptom

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// Break is a symptom and what it is grouped by.
type Break struct {
	model.Symptom
	// Cause is equal for breaks that one fix would cure. It is empty when only
	// the changed request can tell.
	Cause string
	// Node shows the junk text.
	Node page.Node
}

// Breaks lists what is wrong in a trial and not in the plain one, the gravest
// first. A failed check is not among it: changed data is expected to fail one.
func Breaks(plain, t Trial) []Break {
	var breaks []Break
	if t.Hung {
		breaks = append(breaks, Break{Symptom: model.Symptom{Kind: model.PageHung, Detail: "the page stopped responding", Step: t.Last().Step}})
	}
	misses := NewMisses(plain.Run, t.Run)
	for _, entry := range newErrors(plain.Run, t.Run) {
		// A request that the card cannot answer fails because of the replay, not of the variant.
		if len(misses) > 0 && networkError.MatchString(entry.Text) {
			continue
		}
		breaks = append(breaks, Break{Cause: placeOf(entry),
			Symptom: model.Symptom{Kind: model.UncaughtError, Detail: firstLine(entry.Text), Source: entry.Source, Step: min(entry.Step, t.Last().Step)}})
	}
	breaks = append(breaks, serverErrors(plain, t, misses)...)
	if t.Hung || len(t.Sights) == 0 {
		return breaks
	}
	// A page may be blank while it loads, and a plain one may be blank at the same step.
	if last := t.Last(); last.isBlank() && !plain.after(last.Step).isBlank() {
		breaks = append(breaks, Break{Symptom: model.Symptom{Kind: model.BlankPage, Detail: "the page is blank", Step: last.Step}})
	}
	return slices.Concat(breaks, junkText(plain, t), newMeasurements(plain, t, misses))
}

var networkError = regexp.MustCompile(`Failed to fetch|Network ?Error|Http failure response.* 0 `)

var codeError = regexp.MustCompile(`\b(?:Type|Reference|Range)Error: .*`)

// Logged is the first error of the page's own code that a trial logs and the plain
// one does not, or "". Angular and Vue catch what a component throws, and only log it.
func Logged(plain, t Trial) string {
	for _, entry := range t.Run.Console {
		text := codeError.FindString(entry.Text)
		if entry.Uncaught || entry.Level != "error" || text == "" || networkError.MatchString(text) {
			continue
		}
		if !slices.ContainsFunc(plain.Run.Console, func(known card.ConsoleEntry) bool { return strings.Contains(known.Text, text) }) {
			return text
		}
	}
	return ""
}

// after is the last sight up to a step.
func (t Trial) after(step int) Sight {
	for _, sight := range slices.Backward(t.Sights) {
		if sight.Step <= step {
			return sight
		}
	}
	return Sight{}
}

// onPage lists the sights of the page that another sight shows.
func (t Trial) onPage(other Sight) []Sight {
	return slices.DeleteFunc(slices.Clone(t.Sights), func(s Sight) bool { return s.page() != other.page() })
}

var (
	// A unit may follow the word, as in NaNkg, and a word such as NaNoWriMo is none.
	junkWords = map[string]*regexp.Regexp{
		"undefined": regexp.MustCompile(`undefined`),
		"NaN":       regexp.MustCompile(`NaN(?:[a-z]{0,3}\b|NaN)`),
	}
	digits = regexp.MustCompile(`\d+`)
)

func junkText(plain, t Trial) []Break {
	var breaks []Break
	for _, word := range []string{"undefined", "NaN"} {
		shows := func(n page.Node) bool { return junkWords[word].MatchString(n.Name + " " + n.Value) }
		for _, sight := range t.Sights {
			at := slices.IndexFunc(sight.Nodes, shows)
			if at < 0 || slices.ContainsFunc(plain.onPage(sight), func(s Sight) bool { return slices.ContainsFunc(s.Nodes, shows) }) {
				continue
			}
			line := sight.Lines()[at]
			breaks = append(breaks, Break{Cause: digits.ReplaceAllString(line, "0"), Node: sight.Nodes[at],
				Symptom: model.Symptom{Kind: model.JunkText, Detail: fmt.Sprintf("%s on screen: %s", word, line), Step: sight.Step}})
			break
		}
	}
	return breaks
}

var (
	// layoutMeasurements depend on content, so each new element is a finding.
	layoutMeasurements = []string{"horizontal_overflow", "clipped_text", "broken_images"}
	// styleMeasurements depend on the style sheet: a page that has some gets more with every item.
	styleMeasurements = []string{"missing_alt", "small_targets", "text_contrast"}
	position          = regexp.MustCompile(`:nth-[a-z-]+\(\d+\)|\d+`)
)

func newMeasurements(plain, t Trial, misses []evidence.Miss) []Break {
	lacksImages := slices.ContainsFunc(misses, func(m evidence.Miss) bool { return m.Kind == card.KindImage })
	var breaks []Break
	reported := map[string]bool{"broken_images": lacksImages}
	for _, sight := range t.Sights {
		// Nothing tells what is new on a page that the plain run never showed.
		before := plain.onPage(sight)
		for _, m := range sight.Measurements {
			if len(before) == 0 || reported[m.Name] {
				continue
			}
			if element, isNew := newElement(m, before); isNew {
				reported[m.Name] = true
				breaks = append(breaks, Break{Cause: m.Name + position.ReplaceAllString(element.Selector, ""), Symptom: model.Symptom{
					Kind: model.NewMeasurement, Detail: strings.TrimSpace(fmt.Sprintf("%s: %s %s", m.Name, element.Selector, element.Detail)), Step: sight.Step}})
			}
		}
	}
	return breaks
}

func newElement(m evidence.Measurement, before []Sight) (evidence.Measured, bool) {
	most, allListed, known := 0, true, map[string]bool{}
	for _, sight := range before {
		for _, old := range sight.Measurements {
			if old.Name != m.Name {
				continue
			}
			most, allListed = max(most, old.Count), allListed && old.Count == len(old.Elements)
			for _, element := range old.Elements {
				known[position.ReplaceAllString(element.Selector, "")] = true
			}
		}
	}
	if slices.Contains(styleMeasurements, m.Name) && most == 0 || slices.Contains(layoutMeasurements, m.Name) && m.Count > most && allListed {
		for _, element := range m.Elements {
			if !known[position.ReplaceAllString(element.Selector, "")] {
				return element, true
			}
		}
	}
	return evidence.Measured{}, false
}
