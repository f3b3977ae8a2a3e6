package browser

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/runtime"
)

// Preview words a value in about limit bytes, and runs none of the page's code for it.
func (p *Pause) Preview(ctx context.Context, v Variable, limit int) string {
	return cut(p.preview(ctx, v.value, 2, limit), limit)
}

func cut(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// preview opens plain objects and arrays to a depth. V8's own previews add one level more.
func (p *Pause) preview(ctx context.Context, o *runtime.RemoteObject, depth, room int) string {
	isArray := o.Subtype == "array"
	switch {
	case o.Preview == nil:
		return shortPreview(o)
	// An array that overflows its preview has over a hundred items, and may have millions.
	case depth == 0 || o.Subtype != "" && !isArray || isArray && o.Preview.Overflow:
		return shortPreview(o)
	}
	result, err := inPause(ctx, send(p.session, runtime.GetProperties, runtime.GetPropertiesParams{ObjectID: o.ObjectID, OwnProperties: new(true), GeneratePreview: new(true)}))
	if err != nil {
		return shortPreview(o)
	}
	var items []string
	for _, property := range result.Result {
		if !property.Enumerable || property.Symbol != nil {
			continue
		}
		if room <= 0 {
			items = append(items, "…")
			break
		}
		item := "(getter)"
		if property.Value != nil {
			item = p.preview(ctx, property.Value, depth-1, room)
		}
		if !isArray {
			item = property.Name + ": " + item
		}
		items, room = append(items, item), room-len(item)-2
	}
	if isArray {
		return "[" + strings.Join(items, ", ") + "]"
	}
	return className(o.Description) + "{" + strings.Join(items, ", ") + "}"
}

func className(description string) string {
	if description == "Object" {
		return ""
	}
	return description + " "
}

// shortPreview words a value from what V8 has sent of it.
func shortPreview(o *runtime.RemoteObject) string {
	switch {
	case o.Type == "string":
		return strconv.Quote(describe(o))
	case o.Type == "function":
		return "function"
	case o.Preview == nil || o.Subtype == "error":
		return describe(o)
	}
	return nested(o.Preview)
}

func nested(p *runtime.ObjectPreview) string {
	if p.Type == "string" {
		return strconv.Quote(p.Description)
	}
	if p.Type != "object" || slices.Contains([]string{"null", "node", "date", "regexp", "error"}, string(p.Subtype)) {
		line, _, _ := strings.Cut(p.Description, "\n")
		return line
	}
	var items []string
	for _, entry := range p.Entries {
		if items = append(items, nested(entry.Value)); entry.Key != nil {
			items[len(items)-1] = nested(entry.Key) + " => " + items[len(items)-1]
		}
	}
	for _, property := range p.Properties {
		item := cmp.Or(property.Value, string(property.Type))
		switch {
		case len(p.Entries) > 0:
			continue
		case property.ValuePreview != nil:
			item = nested(property.ValuePreview)
		case property.Type == "string":
			item = strconv.Quote(property.Value)
		}
		if p.Subtype != "array" {
			item = property.Name + ": " + item
		}
		items = append(items, item)
	}
	if p.Overflow {
		items = append(items, "…")
	}
	if p.Subtype == "array" {
		return "[" + strings.Join(items, ", ") + "]"
	}
	return className(p.Description) + "{" + strings.Join(items, ", ") + "}"
}
