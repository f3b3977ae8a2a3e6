// Package outline describes a stage's pages by their roles and names, across frames and tabs.
package outline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/stage/tabs"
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

// Observer gives out element ids, and knows in which tab and frame each one is.
type Observer struct {
	tabs   *tabs.Set
	nextID int
	homes  map[string]card.Step
}

// New returns an observer that has given out no id.
func New(set *tabs.Set) *Observer { return &Observer{tabs: set, homes: map[string]card.Step{}} }

// All outlines the page. With several tabs open, each stands under a node with the role "tab".
func (o *Observer) All(ctx context.Context, options page.OutlineOptions) (Observation, error) {
	all := Observation{Tabs: o.tabs.Addresses()}
	open := o.tabs.Browser.OpenTabs()
	several := len(open) > 1 && options.Selector == ""
	for _, tab := range open {
		if !several && tab != o.tabs.Shown() {
			continue
		}
		var seen Observation
		_, err := o.tabs.Poll(ctx, card.DefaultTimeoutMS, func() (_ bool, err error) {
			seen, err = o.Tab(ctx, tab, options)
			return err == nil || tab.Closed(), err
		})
		if err != nil {
			return all, err
		}
		if tab == o.tabs.Shown() {
			all.URL, all.Title = seen.URL, seen.Title
		}
		if several {
			all.Nodes = append(all.Nodes, page.Node{Role: "tab", Name: fmt.Sprintf("%d: %s", tab.Index, cmp.Or(seen.Title, seen.URL))})
			indent(seen.Nodes, 1)
		}
		all.Nodes, all.Truncated = append(all.Nodes, seen.Nodes...), all.Truncated || seen.Truncated
	}
	return all, nil
}

func indent(nodes []page.Node, by int) {
	for i := range nodes {
		nodes[i].Depth += by
	}
}

// Tab outlines one tab, with its frames.
func (o *Observer) Tab(ctx context.Context, tab *browser.Tab, options page.OutlineOptions) (Observation, error) {
	doc, err := tab.Document(ctx, page.Script)
	if err != nil {
		return Observation{}, err
	}
	options.MaxNodes = cmp.Or(options.MaxNodes, page.DefaultMaxNodes)
	return o.observeDocument(ctx, doc, card.Step{Tab: tab.Index}, options)
}

func (o *Observer) observeDocument(ctx context.Context, doc *browser.Document, home card.Step, options page.OutlineOptions) (Observation, error) {
	options.NextID = o.nextID
	outlined, err := page.Outline(ctx, doc, options)
	if err != nil {
		return Observation{}, err
	}
	o.nextID = outlined.NextID
	seen := Observation{URL: outlined.URL, Title: outlined.Title, Truncated: outlined.Truncated}
	options.Selector, options.MaxNodes = "", options.MaxNodes-len(outlined.Nodes)
	for _, node := range outlined.Nodes {
		o.homes[node.ID], seen.Nodes = home, append(seen.Nodes, node)
		if node.Frame == "" {
			continue
		}
		if options.MaxNodes <= 0 {
			seen.Truncated = true
			continue
		}
		inner, err := o.observeFrame(ctx, doc, home, node.Frame, options)
		if err != nil && !errors.Is(err, browser.ErrGone) {
			return seen, err
		}
		indent(inner.Nodes, node.Depth+1)
		seen.Nodes, seen.Truncated = append(seen.Nodes, inner.Nodes...), seen.Truncated || inner.Truncated
		options.MaxNodes -= len(inner.Nodes)
	}
	return seen, nil
}

func (o *Observer) observeFrame(ctx context.Context, parent *browser.Document, home card.Step, selector string, options page.OutlineOptions) (Observation, error) {
	doc, err := parent.Child(ctx, page.ElementExpression(card.Step{Element: card.Element{Selector: selector}}))
	if err != nil {
		return Observation{}, err
	}
	home.Frame = tabs.JoinFrames(home.Frame, selector)
	return o.observeDocument(ctx, doc, home, options)
}

// ErrStale means that an id's element is gone.
var ErrStale = errors.New("the element is not on the page any more")

// Resolve turns an id into a step that names the element by what it means.
func (o *Observer) Resolve(ctx context.Context, id string, forCheck bool) (card.Step, error) {
	step, known := o.homes[id]
	if !known {
		return step, ErrStale
	}
	at, err := o.tabs.Scene(ctx, step)
	if err == nil {
		step.Element, err = page.Resolve(ctx, at.Doc, id, forCheck)
	}
	if _, gone := errors.AsType[*page.StaleIDError](err); gone || tabs.IsPassing(err) {
		return step, ErrStale
	}
	return step, err
}
