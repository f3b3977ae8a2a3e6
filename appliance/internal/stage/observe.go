package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
)

// Observation is the accessibility outline of a stage, across its frames and tabs.
type Observation struct {
	// URL and Title are those of the tab that the last step used.
	URL, Title string
	// Tabs holds each tab's address by its number; a closed tab's is empty.
	Tabs      []string
	Nodes     []page.Node
	Truncated bool
}

// outlineMemory knows in which tab and frame each element id was given out.
type outlineMemory struct {
	nextID int
	homes  map[string]card.Step
}

// Observe outlines the page. With several tabs open, each stands under a node with the role "tab".
func (s *Stage) Observe(ctx context.Context, options page.OutlineOptions) (Observation, error) {
	var all Observation
	err := s.do(ctx, func(ctx context.Context) error {
		several := len(s.browser.OpenTabs()) > 1 && options.Selector == ""
		for _, tab := range s.browser.Tabs() {
			all.Tabs = append(all.Tabs, "")
			if tab.Closed() {
				continue
			}
			all.Tabs[tab.Index] = tab.Place().URL
			if !several && tab != s.shownTab() {
				continue
			}
			var seen Observation
			_, err := s.poll(ctx, card.DefaultTimeoutMS, func() (_ bool, err error) {
				seen, err = s.observeTab(ctx, tab, options)
				return err == nil || tab.Closed(), err
			})
			if problem, is := errors.AsType[*page.ProblemError](err); is {
				return &Error{CodeBadOptions, problem.Problem}
			} else if err != nil {
				return err
			}
			if tab == s.shownTab() {
				all.URL, all.Title = seen.URL, seen.Title
			}
			if several {
				all.Nodes = append(all.Nodes, page.Node{Role: "tab", Name: fmt.Sprintf("%d: %s", tab.Index, cmp.Or(seen.Title, seen.URL))})
				indent(seen.Nodes, 1)
			}
			all.Nodes, all.Truncated = append(all.Nodes, seen.Nodes...), all.Truncated || seen.Truncated
		}
		return nil
	})
	return all, err
}

func indent(nodes []page.Node, by int) {
	for i := range nodes {
		nodes[i].Depth += by
	}
}

func (s *Stage) observeTab(ctx context.Context, tab *browser.Tab, options page.OutlineOptions) (Observation, error) {
	doc, err := tab.Document(ctx, page.Script)
	if err != nil {
		return Observation{}, err
	}
	options.MaxNodes = cmp.Or(options.MaxNodes, page.DefaultMaxNodes)
	return s.observeDocument(ctx, doc, card.Step{Tab: tab.Index}, options)
}

func (s *Stage) observeDocument(ctx context.Context, doc *browser.Document, home card.Step, options page.OutlineOptions) (Observation, error) {
	options.NextID = s.outline.nextID
	outlined, err := page.Outline(ctx, doc, options)
	if err != nil {
		return Observation{}, err
	}
	s.outline.nextID = outlined.NextID
	seen := Observation{URL: outlined.URL, Title: outlined.Title, Truncated: outlined.Truncated}
	options.Selector, options.MaxNodes = "", options.MaxNodes-len(outlined.Nodes)
	for _, node := range outlined.Nodes {
		s.outline.homes[node.ID], seen.Nodes = home, append(seen.Nodes, node)
		if node.Frame == "" {
			continue
		}
		if options.MaxNodes <= 0 {
			seen.Truncated = true
			continue
		}
		inner, err := s.observeFrame(ctx, doc, home, node.Frame, options)
		if err != nil && !errors.Is(err, browser.ErrGone) {
			return seen, err
		}
		indent(inner.Nodes, node.Depth+1)
		seen.Nodes, seen.Truncated = append(seen.Nodes, inner.Nodes...), seen.Truncated || inner.Truncated
		options.MaxNodes -= len(inner.Nodes)
	}
	return seen, nil
}

func (s *Stage) observeFrame(ctx context.Context, parent *browser.Document, home card.Step, selector string, options page.OutlineOptions) (Observation, error) {
	doc, err := parent.Child(ctx, page.ElementExpression(card.Step{Element: card.Element{Selector: selector}}))
	if err != nil {
		return Observation{}, err
	}
	home.Frame = joinFrames(home.Frame, selector)
	return s.observeDocument(ctx, doc, home, options)
}

func joinFrames(outer, inner string) string {
	if outer == "" {
		return inner
	}
	return outer + frameSeparator + inner
}

// Resolve turns an id from Observe into a step that names the element by what
// it means. With forCheck the name does not depend on the element's own text.
func (s *Stage) Resolve(ctx context.Context, id string, forCheck bool) (card.Step, error) {
	var step card.Step
	err := s.do(ctx, func(ctx context.Context) error {
		stale := &Error{CodeStaleID, fmt.Sprintf("the element %s is not on the page any more; observe again and use an id from that outline", id)}
		var known bool
		if step, known = s.outline.homes[id]; !known {
			return stale
		}
		at, err := s.scene(ctx, step)
		if err == nil {
			step.Element, err = page.Resolve(ctx, at.doc, id, forCheck)
		}
		_, gone := errors.AsType[*page.StaleIDError](err)
		_, moved := errors.AsType[*page.ProblemError](err)
		if gone || moved || errors.Is(err, browser.ErrGone) {
			return stale
		}
		return err
	})
	return step, err
}
