package probe

import (
	"cmp"
	"context"
	_ "embed"
	"math"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/fault"
	"github.com/reprobox/reprobox/appliance/internal/browser"
	"github.com/reprobox/reprobox/appliance/internal/origin"
	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/appliance/internal/sources"
	"github.com/reprobox/reprobox/appliance/model"
)

//go:embed js/trace.js
var traceScript string

// doing and report are what js/trace.js tells.
type doing struct {
	Order, Task int
	Calls       []struct {
		URL          string
		Line, Column int
	}
}

type report struct {
	Write *doing
	Read  []struct {
		URL, Pointer string
		Reads        []doing
	}
	// Parsed lists the answers of which every read was seen.
	Parsed []string
}

type fieldKey struct{ url, pointer string }

// event is a read or a write, at the app's first place on its stack if there is one.
type event struct {
	order, task int
	place       sources.Place
}

// traced is what the page did with its answers on the way to a text.
type traced struct {
	// reads holds, for each field that was read, the last read before the write, or else the first.
	reads   map[fieldKey]event
	watched map[string]bool
	write   event
	// byLibrary is the top of the write's stack when none of it is the app's. makings are then the calls that may have made the element.
	byLibrary sources.Place
	makings   []sources.Place
	notes     []string
}

// trace replays with every read of a JSON answer noted. That could change a page, so it counts only if the text is the same.
func (s *Subject) trace(ctx context.Context, n naming, text string) (t traced, err error) {
	debugger := &browser.Debugger{Script: traceScript}
	err = s.play(ctx, debugger, nil, func(ctx context.Context, r replay) error {
		seen, err := r.sight(ctx, n, func(ctx context.Context, doc *browser.Document, examined page.Examined) error {
			element, err := doc.Element(ctx, page.Itself.Expression())
			if err != nil {
				return err
			}
			var told report
			if err := element.Call(ctx, "(element) => __reprobox_trace(element)", &told); err != nil {
				return err
			}
			t = readReport(ctx, told, r.code, examined)
			return nil
		})
		if err == nil && seen.text != text || err != nil && fault.Explain(err).Code == model.CodeNoMatch {
			t, err = traced{notes: []string{"no source line is known, because the page showed a different text while its use of the data was traced"}}, nil
		}
		return err
	})
	return t, err
}

func readReport(ctx context.Context, told report, code *code, element page.Examined) traced {
	t := traced{reads: map[fieldKey]event{}, watched: map[string]bool{}, write: event{order: math.MaxInt}}
	if told.Write != nil {
		if t.write, t.byLibrary = code.eventOf(ctx, *told.Write); !t.wroteItself() {
			t.makings = code.makings(ctx, element.Parts[page.Itself])
		}
	}
	for _, url := range told.Parsed {
		t.watched[url] = true
	}
	for _, field := range told.Read {
		key := fieldKey{field.URL, field.Pointer}
		for _, read := range field.Reads {
			e, _ := code.eventOf(ctx, read)
			if kept, has := t.reads[key]; !has || e.order < t.write.order && (e.place.File != nil || kept.place.File == nil) && (e.order > kept.order || kept.order > t.write.order) {
				t.reads[key] = e
			}
		}
	}
	return t
}

// eventOf also returns the top of the stack, whoever's it is.
func (c *code) eventOf(ctx context.Context, d doing) (e event, top sources.Place) {
	e = event{order: d.Order, task: d.Task}
	for _, call := range d.Calls {
		// A document's scripts share its address.
		var script *browser.Script
		for _, s := range c.debugger.Scripts() {
			if s.URL == call.URL && (s.Line < call.Line || s.Line == call.Line && s.Column <= call.Column) && (script == nil || s.Line >= script.Line) {
				script = s
			}
		}
		if script == nil {
			continue
		}
		place := c.place(ctx, browser.Location{Script: script, Line: call.Line, Column: call.Column})
		if top.File == nil {
			top = place
		}
		if !place.Dependency {
			e.place = place
			break
		}
	}
	return e, top
}

// makings are the app's calls for elements of this name that quote most of its attributes.
func (c *code) makings(ctx context.Context, element page.Marked) (best []sources.Place) {
	most := 0
	for _, script := range c.debugger.Scripts() {
		for _, making := range c.of(ctx, script).Makings(element.Tag) {
			quoted := 0
			for _, value := range element.Attributes {
				if slices.ContainsFunc([]string{`"`, `'`, "`"}, func(quote string) bool { return strings.Contains(making.Properties, quote+value+quote) }) {
					quoted++
				}
			}
			if quoted > most {
				most, best = quoted, nil
			}
			if quoted == most {
				best = append(best, making.Place)
			}
		}
	}
	return best
}

// wroteItself holds when the write is known to be the app's. In a bundle without a map it may be a framework's.
func (t traced) wroteItself() bool { return t.write.place.File != nil && !t.write.place.Minified }

// writtenAt names a making only if it is the one that fits, in the whole app or in the files that read the text's fields.
func (t traced) writtenAt(readAt []sources.Place) (sources.Place, bool) {
	if t.wroteItself() {
		return t.write.place, true
	}
	makings := t.makings
	if len(makings) > 1 {
		makings = slices.DeleteFunc(slices.Clone(makings), func(making sources.Place) bool {
			return !slices.ContainsFunc(readAt, func(read sources.Place) bool { return read.Path == making.Path })
		})
	}
	if len(makings) == 1 {
		return makings[0], true
	}
	place := cmp.Or(t.write.place, t.byLibrary)
	return place, place.File != nil
}

// candidates drops the fields that the page never read, and puts first those that it read close to the write.
func (t traced) candidates(fields []*origin.Field) []*origin.Field {
	const nearLines, unknown, late = 60, 1 << 40, 1 << 41
	distances := map[*origin.Field]int{}
	fields = slices.DeleteFunc(fields, func(f *origin.Field) bool {
		read, was := t.reads[fieldKey{f.URL, f.Pointer}]
		switch {
		case !was:
			distances[f] = unknown
			return t.watched[f.URL] && f.Pointer != ""
		case read.order > t.write.order:
			distances[f] = late
		default:
			distances[f] = min(t.write.order-read.order, unknown-1)
			f.Near = t.write.place.File != nil && read.task == t.write.task || read.place.File != nil && slices.ContainsFunc(t.makings, func(making sources.Place) bool {
				return making.Path == read.place.Path && max(making.Line-read.place.Line, read.place.Line-making.Line) <= nearLines
			})
		}
		return false
	})
	slices.SortStableFunc(fields, func(a, b *origin.Field) int { return cmp.Compare(distances[a], distances[b]) })
	return fields
}
