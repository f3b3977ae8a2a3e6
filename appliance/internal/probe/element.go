package probe

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

//go:embed js/listeners.js
var listenersOf string

// naming is the element of a question, and the step after which it is looked at.
type naming struct {
	card.Step
	after int
}

// named reads a selector, or step:N.
func (s *Subject) named(text string, step int) (naming, error) {
	number, isStep := strings.CutPrefix(strings.TrimSpace(text), "step:")
	if !isStep {
		parts := strings.Split(text, tabs.FrameSeparator)
		last := len(parts) - 1
		return naming{card.Step{Element: card.Element{Selector: parts[last]}, Frame: strings.Join(parts[:last], tabs.FrameSeparator)}, step}, nil
	}
	journey := s.Options.Card.Journey
	n, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || n < 1 || n > len(journey) {
		return naming{}, fault.Invalidf(model.CodeBadQuestion, "%.40q names no step; the card has 1 to %d", text, len(journey))
	}
	if !journey[n-1].Named() {
		return naming{}, fault.Invalidf(model.CodeBadQuestion, "step %d, %s, names no element; give another step, or a selector", n, journey[n-1])
	}
	if step == wholeJourney {
		step = n
	}
	return naming{journey[n-1], step}, nil
}

// examine calls use with the element, or tells why there is not exactly one.
func (r replay) examine(ctx context.Context, n naming, use looking) error {
	err := r.InDocument(ctx, n.Step, func(ctx context.Context, doc *browser.Document) error {
		seen, err := page.Examine(ctx, doc, n.Step)
		if problem, is := errors.AsType[*page.ProblemError](err); is && strings.HasPrefix(problem.Problem, "missing") && n.Selector != "" {
			if known, _ := page.KnownSelectors(ctx, doc); len(known) > 0 {
				problem.Problem += "; the nearest are " + strings.Join(nearest(n.Selector, known, strings.TrimSpace), ", ")
			}
		}
		if err != nil {
			return err
		}
		return use(ctx, doc, seen)
	})
	if problem, is := errors.AsType[*page.ProblemError](err); is {
		return fault.Invalidf(model.CodeNoMatch, "%s", strings.TrimPrefix(strings.TrimPrefix(problem.Problem, "missing: "), "ambiguous: "))
	}
	return err
}

func (s *Subject) element(ctx context.Context, selector string, step int) (reply model.Reply, err error) {
	n, err := s.named(selector, step)
	if err != nil {
		return reply, err
	}
	err = s.play(ctx, &browser.Debugger{Styles: true}, nil, func(ctx context.Context, r replay) error {
		run, err := r.runTo(ctx, n.after, func() error {
			return r.examine(ctx, n, func(ctx context.Context, doc *browser.Document, seen page.Examined) error {
				return r.describe(ctx, doc, seen, &reply)
			})
		})
		reply = withRun(reply, run, n.after)
		return err
	})
	return reply, err
}

func (r replay) describe(ctx context.Context, doc *browser.Document, seen page.Examined, reply *model.Reply) error {
	reply.HTML, reply.Box = seen.HTML, &seen.Box
	reply.CoveredBy, reply.ClippedBy, reply.HiddenBy = seen.Parts[page.Cover].Name, seen.Parts[page.Clipper].Name, seen.Parts[page.Hider].Name
	styler, code := newStyler(r.code.mapper), r.code
	for part, madeAt := range map[page.Part]*string{page.Itself: &reply.MadeAt, page.Cover: &reply.CoverMadeAt} {
		if makings := code.makings(ctx, seen.Parts[part]); len(makings) == 1 {
			*madeAt = makings[0].String()
		}
	}
	for part, styles := range map[page.Part]*map[string]model.Style{
		page.Itself: &reply.Styles, page.Cover: &reply.CoverStyles, page.Clipper: &reply.ClipStyles, page.Hider: &reply.HideStyles,
	} {
		if _, is := seen.Parts[part]; !is {
			continue
		}
		element, err := doc.Element(ctx, part.Expression())
		if err == nil {
			*styles, err = styler.stylesOf(ctx, element, part)
		}
		if err == nil && part == page.Itself {
			reply.Listeners, err = listeners(ctx, element, code)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// listeners are the nearest first. Around the element, only the app's own count: a framework listens for everything.
func listeners(ctx context.Context, element *browser.Element, code *code) (all []model.Listener, err error) {
	const most, framework = 10, 20
	found, err := element.Listeners(ctx, listenersOf)
	counts := map[string]int{}
	for _, l := range found {
		counts[l.On]++
	}
	for _, l := range found {
		place := code.place(ctx, l.Location)
		isAppsToo := func(other browser.Listener) bool {
			return other.On == "" && other.Type == l.Type && !code.place(ctx, other.Location).Dependency
		}
		if place.Dependency && l.On == "" && !slices.ContainsFunc(found, isAppsToo) || !place.Dependency && (l.On == "" || counts[l.On] < framework) {
			all = append(all, model.Listener{Type: l.Type, On: l.On, Source: place.String(), Code: place.Code()})
		}
	}
	slices.SortStableFunc(all, func(a, b model.Listener) int { return cmp.Compare(min(len(a.On), 1), min(len(b.On), 1)) })
	return all[:min(len(all), most)], err
}
