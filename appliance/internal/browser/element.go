package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domdebugger"
	"github.com/chromedp/cdproto/runtime"
)

// Element is one of a context that has a [Debugger], as the page's own scripts see it.
type Element struct {
	tab      *Tab
	debugger *Debugger
	object   runtime.RemoteObjectID
}

// Element returns the one that an expression gives.
func (d *Document) Element(ctx context.Context, expression string) (*Element, error) {
	node, err := d.node(ctx, expression)
	if err != nil {
		return nil, err
	}
	resolved, err := send(d.Tab.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node.BackendNodeID, ObjectGroup: "element"}).wait(ctx)
	if err != nil {
		return nil, err
	}
	return &Element{d.Tab, d.Tab.context.currentSetup().Debugger, resolved.Object.ObjectID}, nil
}

func (e *Element) call(ctx context.Context, function string, byValue bool, args ...any) (*runtime.RemoteObject, error) {
	params := runtime.CallFunctionOnParams{FunctionDeclaration: function, ObjectID: e.object, ReturnByValue: &byValue, Silent: new(true)}
	params.Arguments = []*runtime.CallArgument{{ObjectID: e.object}}
	for _, arg := range args {
		value, err := json.Marshal(arg)
		if err != nil {
			return nil, err
		}
		params.Arguments = append(params.Arguments, &runtime.CallArgument{Value: value})
	}
	result, err := send(e.tab.session, runtime.CallFunctionOn, params).wait(ctx)
	if err == nil && result.ExceptionDetails != nil {
		err = &ScriptError{Message: uncaught(result.ExceptionDetails).Text}
	}
	return result.Result, err
}

// Call calls a function with the element and args, and decodes its value into out.
func (e *Element) Call(ctx context.Context, function string, out any, args ...any) error {
	value, err := e.call(ctx, function, true, args...)
	if err != nil {
		return err
	}
	return json.Unmarshal(value.Value, out)
}

// Listener is a function that hears an element's events.
type Listener struct {
	Type string
	// On is empty for the element itself, and else names what is around it.
	On string
	Location
}

// Listeners lists those of what a function gives for the element: an object whose each value is an event target, by its
// name, or a function that a framework calls, by its event's type, a space and that name.
func (e *Element) Listeners(ctx context.Context, function string) ([]Listener, error) {
	s := e.tab.session
	object, err := e.call(ctx, function, false)
	if err != nil {
		return nil, err
	}
	named, err := send(s, runtime.GetProperties, runtime.GetPropertiesParams{ObjectID: object.ObjectID, OwnProperties: new(true)}).wait(ctx)
	var listeners []Listener
	for _, property := range named.Result {
		if property.Value.Type == "function" {
			kind, on, _ := strings.Cut(property.Name, " ")
			at, err := e.functionLocation(ctx, property.Value.ObjectID)
			if err != nil {
				return nil, err
			}
			listeners = append(listeners, Listener{kind, on, at})
			continue
		}
		found, err := send(s, domdebugger.GetEventListeners, domdebugger.GetEventListenersParams{ObjectID: property.Value.ObjectID}).wait(ctx)
		if err != nil {
			return nil, err
		}
		for _, l := range found.Listeners {
			listeners = append(listeners, Listener{l.Type, property.Name, Location{e.debugger.script(e.tab.Target, l.ScriptID), int(l.LineNumber), int(l.ColumnNumber)}})
		}
	}
	return slices.DeleteFunc(listeners, func(l Listener) bool { return l.Script == nil }), err
}

func (e *Element) functionLocation(ctx context.Context, function runtime.RemoteObjectID) (Location, error) {
	result, err := send(e.tab.session, runtime.GetProperties, runtime.GetPropertiesParams{ObjectID: function, OwnProperties: new(true)}).wait(ctx)
	for _, property := range result.InternalProperties {
		var at debugger.Location
		switch {
		case property.Name == "[[TargetFunction]]":
			return e.functionLocation(ctx, property.Value.ObjectID)
		case property.Name == "[[FunctionLocation]]" && json.Unmarshal(property.Value.Value, &at) == nil:
			return e.debugger.location(e.tab.Target, &at), nil
		}
	}
	return Location{}, err
}

// Declaration is one property of a rule that matches an element or what is around it.
type Declaration struct {
	Name, Value string
	// Longhands are the properties that it sets.
	Longhands []string
	Important bool
	// Selector is empty in a style attribute. Layer is empty outside any.
	Selector, Layer string
	// Depth is 0 for the element, 1 for its parent, and so on.
	Depth int
	// Sheet is nil for a style attribute and for the browser's own rules, which are Default.
	Sheet   *Sheet
	Default bool
	// Line and Column, from 0, are its place in Sheet's document.
	Line, Column int
}

// Sheet is a style sheet.
type Sheet struct {
	URL, MapURL, Text string
	// Line and Column, from 0, are where it begins in its document.
	Line, Column int
	// Scripted is set when a script made it, so that no file has its lines. File is then what a dev server says it came from.
	Scripted bool
	File     string
}

// Styles lists the declarations that match the element, the weakest rule first, and then those of each element around it.
func (e *Element) Styles(ctx context.Context) ([]Declaration, error) {
	s := e.tab.session
	// Nodes have no ids until the document was asked for.
	send(s, dom.GetDocument, dom.GetDocumentParams{Depth: new(int64(0))})
	node, err := send(s, dom.RequestNode, dom.RequestNodeParams{ObjectID: e.object}).wait(ctx)
	if err != nil {
		return nil, err
	}
	matched, err := send(s, css.GetMatchedStylesForNode, css.GetMatchedStylesForNodeParams{NodeID: node.NodeID}).wait(ctx)
	if err != nil {
		return nil, err
	}
	var all []Declaration
	sheets := map[cdp.StyleSheetID]*Sheet{}
	for depth, level := range append([]*css.InheritedStyleEntry{{InlineStyle: matched.InlineStyle, MatchedCSSRules: matched.MatchedCSSRules}}, matched.Inherited...) {
		for _, match := range level.MatchedCSSRules {
			rule := match.Rule
			if _, known := sheets[rule.StyleSheetID]; !known {
				if sheets[rule.StyleSheetID], err = e.sheet(ctx, rule.StyleSheetID); err != nil {
					return nil, err
				}
			}
			of := Declaration{Selector: rule.SelectorList.Text, Depth: depth, Sheet: sheets[rule.StyleSheetID], Default: rule.Origin == css.StyleSheetOriginUserAgent}
			for _, layer := range rule.Layers {
				of.Layer += "." + layer.Text
			}
			all = append(all, declarations(rule.Style, of)...)
		}
		all = append(all, declarations(level.InlineStyle, Declaration{Depth: depth})...)
	}
	return all, nil
}

// declarations lists a style's as they were written. Chromium adds their longhands, without a range.
func declarations(style *css.Style, of Declaration) (all []Declaration) {
	if style == nil {
		return nil
	}
	written := slices.ContainsFunc(style.CSSProperties, func(p *css.Property) bool { return p.Range != nil })
	valid := func(name string) bool {
		return slices.ContainsFunc(style.CSSProperties, func(p *css.Property) bool { return p.Range == nil && p.Name == name })
	}
	for _, p := range style.CSSProperties {
		d := of
		d.Name, d.Value, d.Important, d.Longhands = p.Name, p.Value, p.Important, []string{p.Name}
		if len(p.LonghandProperties) > 0 {
			d.Longhands = nil
			for _, longhand := range p.LonghandProperties {
				d.Longhands = append(d.Longhands, longhand.Name)
			}
		}
		if written && (p.Range == nil || p.Disabled || !p.ParsedOk && !valid(d.Longhands[0])) {
			continue
		}
		if at := cmp.Or(p.Range, style.Range); at != nil && d.Sheet != nil {
			if d.Line, d.Column = d.Sheet.Line+int(at.StartLine), int(at.StartColumn); at.StartLine == 0 {
				d.Column += d.Sheet.Column
			}
		}
		all = append(all, d)
	}
	return all
}

func (e *Element) sheet(ctx context.Context, id cdp.StyleSheetID) (*Sheet, error) {
	e.debugger.mu.Lock()
	header := e.debugger.sheets[id]
	e.debugger.mu.Unlock()
	if header == nil {
		return nil, nil
	}
	text, err := send(e.tab.session, css.GetStyleSheetText, css.GetStyleSheetTextParams{StyleSheetID: id}).wait(ctx)
	sheet := &Sheet{
		URL: header.SourceURL, MapURL: header.SourceMapURL, Text: text.Text, Line: int(header.StartLine), Column: int(header.StartColumn),
		Scripted: header.SourceURL == "" || header.IsConstructed && !header.HasSourceURL,
	}
	if err != nil || !sheet.Scripted || header.OwnerNode == 0 {
		return sheet, err
	}
	owner, err := send(e.tab.session, dom.DescribeNode, dom.DescribeNodeParams{BackendNodeID: header.OwnerNode}).wait(ctx)
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(owner.Node.Attributes, 2) {
		if pair[0] == "data-vite-dev-id" {
			sheet.File = pair[1]
		}
	}
	return sheet, nil
}
