package page_test

import (
	"errors"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/page"
)

// look calls everything that only looks at a page.
func look(t *testing.T, frame page.Frame) {
	t.Helper()
	ctx, s := t.Context(), step(t, `'action':'click','target':{'text':'Buy'}`)
	must(page.Prepare(ctx, frame, s))(t)
	must(page.Read(ctx, frame, s))(t)
	must(page.Outline(ctx, frame, page.OutlineOptions{}))(t)
	must(page.DescribeFocused(ctx, frame, true))(t)
	must(page.Snapshot(ctx, frame))(t)
	must(page.Measure(ctx, frame))(t)
	_, _, viewErr := page.SaveView(ctx, frame)
	_, _, storageErr := page.SaveStorage(ctx, frame)
	check(t, errors.Join(viewErr, storageErr))
}

func TestLookingLeavesNoTrace(t *testing.T) {
	frame := open(t, shop)
	inPage(t, `(window.traces = [], new MutationObserver((records) => traces.push(...records))
		.observe(document, { subtree: true, childList: true, attributes: true, characterData: true }))`)
	look(t, frame)
	equal(t, "traces", inPage(t, `[traces.length, scrollY, document.activeElement.localName, getSelection().type, 'reproboxPage' in window]`),
		"0,0,body,None,false")
}

func TestLookingAtOddDocuments(t *testing.T) {
	for name, c := range map[string]struct{ html, change string }{
		"no body":  {"", "document.body.remove()"},
		"no root":  {"", "document.documentElement.remove()"},
		"frameset": {"<frameset><frame></frameset>", "0"},
		"foreign":  {`<svg><a href=#><text y=20>Buy</text></a><style>a{}</style></svg><math><mi>x</mi></math>`, "0"},
		"fields that hide a form's properties": {
			`<form id=f><input name=id><input name=children><input name=labels><input name=title><input name=style><input name=name>
			<input name=type><input name=value><input name=attributes><input name=matches><input name=closest><button>Buy</button></form>`, "0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			frame := open(t, c.html)
			inPage(t, c.change)
			look(t, frame)
		})
	}
}
