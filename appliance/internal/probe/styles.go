package probe

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/appliance/model"
)

// always is what is told of an element whether or not a rule sets it.
var always = strings.Fields("display position visibility opacity z-index pointer-events color background-color font-size")

// relevant is what is told of the others, where a rule sets it.
var relevant = map[page.Part]*regexp.Regexp{
	page.Cover:   regexp.MustCompile(`^(?:position|z-index|inset|top|right|bottom|left|(?:min-)?(?:width|height)|margin|transform|translate|opacity|pointer-events)`),
	page.Clipper: regexp.MustCompile(`^(?:overflow|(?:max-)?(?:width|height)|position|flex$|flex-shrink)`),
	page.Hider:   regexp.MustCompile(`^(?:display|opacity)$`),
}

var inherited = regexp.MustCompile(`^(?:color|cursor|direction|visibility|pointer-events|font(?:-.*)?|line-height|(?:letter|word)-spacing|white-space.*|text-(?:align|indent|transform|shadow|wrap.*)|word-break|overflow-wrap|list-style.*)$`)

// winners runs the cascade: it gives the declaration that sets each longhand.
func winners(declarations []browser.Declaration) map[string]*browser.Declaration {
	won := map[string]*browser.Declaration{}
	for i := range declarations {
		d := &declarations[i]
		for _, name := range d.Longhands {
			holder := won[name]
			switch {
			case d.Depth > 0 && !inherited.MatchString(name):
			case holder == nil || d.Depth == holder.Depth && beats(d, holder):
				won[name] = d
			case d.Depth > holder.Depth && strings.HasPrefix(holder.Value, "inherit"):
				won[name] = d
			}
		}
	}
	return won
}

// beats tells whether a declaration overrules an earlier one. Among important ones, earlier layers win, and the browser's own.
func beats(later, earlier *browser.Declaration) bool {
	if !earlier.Important {
		return true
	}
	return later.Important && !earlier.Default && (later.Layer == earlier.Layer || later.Selector == "")
}

// styler reads each style sheet's source map once.
type styler struct {
	mapper *sources.Mapper
	sheets map[browser.Sheet]*sources.Script
}

func newStyler(mapper *sources.Mapper) styler {
	return styler{mapper, map[browser.Sheet]*sources.Script{}}
}

// everything is the selector of a reset, whose properties say nothing about one element.
var everything = regexp.MustCompile(`^\*(?:,|$)`)

func (s styler) stylesOf(ctx context.Context, element *browser.Element, part page.Part) (map[string]model.Style, error) {
	declarations, err := element.Styles(ctx)
	if err != nil {
		return nil, err
	}
	won, shown := winners(declarations), map[string]*browser.Declaration{}
	for _, longhand := range slices.Sorted(maps.Keys(won)) {
		d := won[longhand]
		switch {
		case part != page.Itself && (d.Depth > 0 || !relevant[part].MatchString(d.Name)):
		case d.Default && part != page.Hider || strings.HasPrefix(d.Name, "--") || everything.MatchString(d.Selector):
		case !slices.ContainsFunc(d.Longhands, func(name string) bool { return won[name] != d }):
			shown[d.Name] = d
		default:
			// Of a shorthand that is partly overruled, the value would not be its own.
			if !strings.HasPrefix(d.Name, "font") && d.Name != "all" && len(d.Longhands) <= 4 {
				shown[longhand] = d
			}
		}
	}
	if part == page.Itself {
		for _, name := range always {
			shown[name] = won[name]
		}
	}
	const computed = "(e, names = []) => Object.fromEntries(names.map((name) => [name, getComputedStyle(e).getPropertyValue(name)]))"
	var values map[string]string
	if err := element.Call(ctx, computed, &values, append([]string{}, slices.Collect(maps.Keys(shown))...)); err != nil {
		return nil, err
	}
	styles := map[string]model.Style{}
	for name, d := range shown {
		style := model.Style{Value: short(values[name])}
		if d != nil {
			style.Rule, style.Source, style.Inherited = ruleOf(d), s.sourceOf(ctx, d), d.Depth > 0
		}
		if d != nil && d.Default {
			style.Rule = ""
		}
		styles[name] = style
	}
	return styles, nil
}

func short(text string) string {
	const longest = 100
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

func ruleOf(d *browser.Declaration) string {
	return short(cmp.Or(d.Selector, "element.style")) + " { " + d.Name + ": " + short(d.Value) + " }"
}

func (s styler) sourceOf(ctx context.Context, d *browser.Declaration) string {
	switch {
	case d.Default:
		return "the browser's default"
	case d.Sheet == nil:
		return "the style attribute"
	case d.Sheet.Scripted && d.Sheet.File == "" && d.Sheet.MapURL == "":
		return "a style sheet that a script made"
	}
	sheet := s.sheets[*d.Sheet]
	if sheet == nil {
		sheet = s.mapper.Load(ctx, sources.Text{URL: cmp.Or(d.Sheet.File, d.Sheet.URL), Source: d.Sheet.Text, MapURL: d.Sheet.MapURL, Line: d.Sheet.Line, Column: d.Sheet.Column})
		s.sheets[*d.Sheet] = sheet
	}
	return sheet.Place(d.Line, d.Column).String()
}
