package model

import (
	"github.com/reprobox/reprobox/cardstore/card"
)

// OutlineOptions bound and narrow an outline.
type OutlineOptions struct {
	MaxNodes int `json:"max_nodes,omitempty"`
	// MaxText bounds each name and value, in characters.
	MaxText int `json:"max_text,omitempty"`
	// Selector names the one element to outline, in place of the document.
	Selector string `json:"selector,omitempty"`
	// Interactive keeps only iframes and the elements that allow an action.
	Interactive bool `json:"interactive,omitempty"`
	// InViewport keeps only what is on the screen.
	InViewport bool `json:"in_viewport,omitempty"`
}

// Node is one line of an outline: an element, or with the role "text" a run of
// text, which has the id of the element around it.
type Node struct {
	// ID, such as e12, stays with its element for the life of the document.
	ID    string `json:"id"`
	Depth int    `json:"depth"`
	Role  string `json:"role"`
	Name  string `json:"name,omitempty"`
	// Value is a control's value, never a password's, or the text of an element
	// that has no name.
	Value   string        `json:"value,omitempty"`
	States  []string      `json:"states,omitempty"`
	Actions []card.Action `json:"actions,omitempty"`
	// Frame is the selector of an iframe, whose document is not in the outline.
	Frame string `json:"frame,omitempty"`
}

// Observation is what a stage shows. All of its text comes from the page.
type Observation struct {
	URL       string   `json:"url"`
	Title     string   `json:"title"`
	Tabs      []string `json:"tabs,omitempty"`
	Nodes     []Node   `json:"nodes"`
	Truncated bool     `json:"truncated,omitempty"`
}
