package page_test

import (
	"errors"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/page"
)

func TestPrepareNamesWhatIsInTheWay(t *testing.T) {
	frame := open(t, `<button id=off disabled><b>Off</b></button><button id=gone style="visibility:hidden">Gone</button>
		<input id=fixed readonly><p>Words</p><select><option>S<option disabled>M</select><input type=radio checked>
		<a id=ghost href=# style="pointer-events:none">Ghost</a><button id=away style="position:fixed;left:-99px">Away</button>
		<div style="position:relative"><button id=under>Pay</button><div class=veil style="position:absolute;inset:0">Wait</div></div>`)
	for members, want := range map[string]page.Prepared{
		`'action':'click','selector':'#off b'`:              {Problem: `<b> "Off" is disabled`},
		`'action':'click','selector':'#gone'`:               {Problem: `<button#gone> "Gone" is not visible`},
		`'action':'click','selector':'#under'`:              {Problem: `<button#under> "Pay" is covered by <div.veil> "Wait"`},
		`'action':'click','selector':'#ghost'`:              {Problem: `<a#ghost> "Ghost" ignores the pointer (pointer-events: none)`},
		`'action':'click','selector':'#away'`:               {Problem: `<button#away> "Away" is outside the viewport, and scrolling does not bring it in`},
		`'action':'fill','selector':'#fixed'`:               {Problem: `<input#fixed> is read-only`},
		`'action':'select','selector':'select','value':'L'`: {Problem: `the <select> has no option "L"; it has "S", "M"`},
		`'action':'select','selector':'select','value':'M'`: {Problem: `option "M" is disabled`},
		`'action':'fill','selector':'p'`:                    {Problem: `<p> "Words" is not editable: fill needs a text field or a contenteditable element`, Permanent: true},
		`'action':'uncheck','selector':'[type=radio]'`:      {Problem: `<input> is a radio button, which cannot be unchecked; check another`, Permanent: true},
	} {
		equal(t, members, must(page.Prepare(t.Context(), frame, step(t, members)))(t), want)
	}
}

func TestPreparedPointReachesTheElement(t *testing.T) {
	frame := open(t, `<style>html { scroll-behavior: smooth }</style>
		<script>addEventListener('click', (e) => { window.clicked = e.composedPath().find((n) => n.id)?.id })</script>
		<header style="position:fixed;inset:0 0 auto;height:80px;background:#eee;z-index:1"></header><div style="height:100px"></div>
		<button id=top><span style="pointer-events:none">Top</span></button>
		<input id=styled type=checkbox style="position:absolute"><label for=styled style="position:relative;padding:9px">Styled</label>
		<label><input id=unseen type=checkbox hidden>Unseen</label>`+shadow("x-button", `<button id=slotted><slot></slot></button>`, "Buy")+`
		<p style="width:90px">words and <a id=wrapped href="javascript:">two lines</a> of text</p>
		<div style="height:50px;overflow:auto"><div style="height:90px"></div><button id=inner>Inner</button></div>
		<div id=tall style="height:3000px"></div><button id=far>Far</button>`)
	click := func(selector, id string) {
		t.Helper()
		s := step(t, `'action':'click','selector':'`+selector+`'`)
		prepared := must(page.Prepare(t.Context(), frame, s))(t)
		equal(t, selector+" problem", prepared.Problem, "")
		equal(t, selector+" again", must(page.Prepare(t.Context(), frame, s))(t), prepared)
		clickAt(t, prepared.X, prepared.Y)
		equal(t, selector+" clicked", inPage(t, "clicked"), id)
	}
	click("#top span", "top")
	for _, id := range []string{"styled", "unseen", "slotted", "wrapped", "tall"} {
		click("#"+id, id)
	}
	equal(t, "scroll while all was in view", inPage(t, "scrollY"), "0")
	click("#inner", "inner")
	click("#far", "far")
	check(t, page.ScrollTo(t.Context(), frame, step(t, `'y':90`)))
	equal(t, "scroll", inPage(t, "scrollY"), "90")
	click("#top", "top")
	equal(t, "checked", must(page.Prepare(t.Context(), frame, step(t, `'action':'check','selector':'#unseen'`)))(t).Checked, true)
}

func TestFillSelectAndFocus(t *testing.T) {
	frame := open(t, `<input id=text value=old><input id=day type=date><div id=rich contenteditable>a<b>b</b></div><p>plain</p>
		<select><option value=s>Small<option value=xl>Extra large</select>
		<script>log = []; for (const type of ['input', 'change']) addEventListener(type, (e) => log.push(type + ':' + e.target.value))</script>`)
	ctx := t.Context()
	check(t, page.Focus(ctx, frame, step(t, `'selector':'#text'`)))
	equal(t, "caret", inPage(t, "[document.activeElement.id, text.selectionStart]"), "text,3")
	for selector, selected := range map[string]string{"#text": "old", "#rich": "ab"} {
		equal(t, "done", must(page.BeginFill(ctx, frame, step(t, `'value':'new','selector':'`+selector+`'`)))(t), false)
		equal(t, "selection", inPage(t, "getSelection()"), selected)
	}
	equal(t, "done", must(page.BeginFill(ctx, frame, step(t, `'selector':'#day','value':'2024-02-29'`)))(t), true)
	check(t, page.SelectOption(ctx, frame, step(t, `'selector':'select','value':'Extra large'`)))
	_, err := page.BeginFill(ctx, frame, step(t, `'selector':'#day','value':'tomorrow'`))
	problem, _ := errors.AsType[*page.ProblemError](err)
	equal(t, "bad date", problem, &page.ProblemError{Problem: `"tomorrow" is not a value that this <input type=date> takes`, Permanent: true})
	equal(t, "events", inPage(t, "log"), "input:2024-02-29,change:2024-02-29,input:xl,change:xl")
}

func TestFrameOffset(t *testing.T) {
	frame := open(t, `<body style="margin:0"><iframe id=a style="display:block;margin:10px;border:3px solid;padding:4px;width:200px;height:100px"></iframe>
		<div id=veil style="position:absolute;left:100px;top:0;width:50px;height:50px"></div>
		<iframe id=b style="display:block;border:0;height:4000px;scale:.5;transform-origin:0 0"></iframe>`)
	offset := func(selector string, x, y float64) page.Offset {
		return must(page.FrameOffset(t.Context(), frame, selector, x, y))(t)
	}
	equal(t, "content box", offset("#a", 5, 6), page.Offset{X: 17, Y: 17, PointX: 22, PointY: 23})
	equal(t, "covered", offset("#a", 100, 6), page.Offset{Problem: "<iframe#a> is covered by <div#veil>"})
	equal(t, "scaled and far", offset("#b", 20, 3000), page.Offset{Y: -1200, PointX: 10, PointY: 300})
}
