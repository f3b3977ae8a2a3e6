package page

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/reprobox/reprobox/appliance/model"
)

// The bounds of an outline whose options give none.
const (
	DefaultMaxNodes = 400
	DefaultMaxText  = 160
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
	// NextID is the lowest number for an element that has no id yet. Passing on
	// each [Outlined.NextID] keeps ids unique across frames and navigations.
	NextID int `json:"-"`
}

// Node is one line of an outline.
type Node = model.Node

// Outlined is the outline of one document.
type Outlined struct {
	URL, Title string
	Nodes      []Node
	// Truncated is set when there were more than MaxNodes.
	Truncated bool
	NextID    int
}

// Outline lists what assistive technology is told of the document, and what
// looks clickable, in reading order through open shadow roots. While a modal
// dialog is open it lists that alone. A Selector that does not name one element
// gives a [*ProblemError].
func Outline(ctx context.Context, frame Frame, options OutlineOptions) (Outlined, error) {
	options.MaxNodes = cmp.Or(max(options.MaxNodes, 0), DefaultMaxNodes)
	options.MaxText = cmp.Or(max(options.MaxText, 0), DefaultMaxText)
	return call[Outlined](ctx, frame, "outline", struct {
		OutlineOptions
		Next int `json:"next_id"`
	}{options, options.NextID})
}

// Render writes a line for each node. It leaves out ids, so that equal pages give equal text.
func Render(nodes []Node) string {
	var out strings.Builder
	for _, node := range nodes {
		out.WriteString(strings.Repeat("  ", max(node.Depth, 0)))
		out.WriteString(node.Role)
		if node.Name != "" {
			fmt.Fprintf(&out, " %q", node.Name)
		}
		if node.Value != "" {
			fmt.Fprintf(&out, " = %q", node.Value)
		}
		if len(node.States) > 0 {
			fmt.Fprintf(&out, " [%s]", strings.Join(node.States, ", "))
		}
		out.WriteByte('\n')
	}
	return out.String()
}
