package brief

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/api/client"
)

// outlineBytes bounds an outline, however long its names are.
const outlineBytes = 16000

// Outline is an observation, a line an element.
type Outline struct {
	URL   string   `json:"url"`
	Title string   `json:"title"`
	Tabs  []string `json:"tabs,omitempty"`
	Lines []string `json:"outline,omitzero"`
	// Changes take the place of Lines: + is new, - is gone, ~ is changed.
	Changes   []string `json:"changes,omitzero"`
	Truncated string   `json:"truncated,omitempty"`
}

// OutlineOf writes each node as: id role 'name' = 'value' (states) [actions].
func OutlineOf(seen client.Observation) Outline {
	outline := Outline{URL: Clip(seen.URL, 300), Title: Clip(seen.Title, 200), Lines: []string{}}
	if len(seen.Tabs) > 1 {
		outline.Tabs = Each(seen.Tabs, func(url string) string { return Clip(url, 200) })
	}
	used := 0
	for _, node := range seen.Nodes {
		text := line(node)
		if used += len(text); used > outlineBytes {
			break
		}
		outline.Lines = append(outline.Lines, text)
	}
	if seen.Truncated || len(outline.Lines) < len(seen.Nodes) {
		outline.Truncated = "there is more; observe with a selector, interactive or in_viewport"
	}
	return outline
}

func line(node client.Node) string {
	text := strings.Repeat(" ", node.Depth) + strings.TrimSpace(node.ID+" "+node.Role)
	if node.Name != "" {
		text += " " + quote(node.Name)
	}
	if node.Value != "" {
		text += " = " + quote(node.Value)
	}
	if len(node.States) > 0 {
		text += " (" + strings.Join(node.States, ", ") + ")"
	}
	if len(node.Actions) > 0 {
		text += " " + fmt.Sprint(node.Actions)
	}
	return text
}

// Since keeps only what differs from an earlier outline's lines, unless the
// whole is shorter than that.
func (o Outline) Since(earlier []string) Outline {
	added, gone := without(o.Lines, earlier), without(earlier, o.Lines)
	changes := []string{}
	for _, text := range added {
		mark := "+ "
		if i := slices.IndexFunc(gone, func(old string) bool { return element(old) == element(text) }); i >= 0 {
			mark, gone = "~ ", slices.Delete(gone, i, i+1)
		}
		changes = append(changes, mark+text)
	}
	for _, text := range gone {
		changes = append(changes, "- "+text)
	}
	if len(changes) < len(o.Lines) || len(changes) == 0 {
		o.Lines, o.Changes = nil, changes
	}
	return o
}

// without takes each of others out of lines once, whatever their depths.
func without(lines, others []string) (rest []string) {
	count := map[string]int{}
	for _, text := range others {
		count[strings.TrimLeft(text, " ")]++
	}
	for _, text := range lines {
		text = strings.TrimLeft(text, " ")
		if count[text]--; count[text] < 0 {
			rest = append(rest, text)
		}
	}
	return rest
}

// element is a line's id and role.
func element(text string) string {
	id, rest, _ := strings.Cut(text, " ")
	role, _, _ := strings.Cut(rest, " ")
	return id + " " + role
}
