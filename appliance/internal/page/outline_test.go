package page_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
)

var shop = `<title>Shop</title><nav><a href=/ aria-current=page><img alt=Home></a></nav><h1>Your <em>cart</em></h1>
	<p>Total, <b>with tax</b>: <span id=total>$42</span></p><p hidden>Unseen</p>
	<ul><li>Tea<li><span>Milk</span> <button class=remove><svg width=9 height=9></svg></button></ul>
	<table><tr><td>Rice<td><button>Delete</button><tr><td>Salt<td><button>Delete</button></table>
	<label>Email <input value=sam@example.com required></label><label>Password <input type=password value=hunter2></label>
	<label><input type=checkbox checked hidden>Gift</label><select aria-label=Size><option value=s>Small<option>XL</select>
	<div style="cursor:pointer">More</div><button disabled data-testid=pay>Pay</button><iframe id=help title=Help></iframe>` +
	shadow("x-button", `<div style="cursor:pointer"><button><b style="cursor:pointer"><slot></slot></b></button></div><p>in</p>`, `Buy<p slot=none>out</p>`) + `<dialog><button>OK</button></dialog>`

func outline(t *testing.T, frame page.Frame, options page.OutlineOptions) page.Outlined {
	t.Helper()
	return must(page.Outline(t.Context(), frame, options))(t)
}

func TestOutline(t *testing.T) {
	frame := open(t, shop)
	whole := outline(t, frame, page.OutlineOptions{})
	equal(t, "outline", "\n"+forActing(whole.Nodes), `
e1 navigation
  e2 link "Home" [current] (click)
e3 heading "Your cart" [level=1]
e4 text "Total, with tax:"
e5 text "$42"
e6 list
  e7 listitem = "Tea"
  e8 listitem
    e9 text "Milk"
    e10 button (click)
e11 table
  e12 row
    e13 cell "Rice"
    e14 cell
      e15 button "Delete" (click)
  e16 row
    e17 cell "Salt"
    e18 cell
      e19 button "Delete" (click)
e20 textbox "Email" = "sam@example.com" [required] (fill, press)
e21 textbox "Password" [password, filled] (fill, press)
e22 checkbox "Gift" [checked] (uncheck)
e23 text "Gift"
e24 combobox "Size" = "Small" (select)
  e25 option "Small" [selected]
  e26 option "XL"
e27 generic "More" (click)
e28 button "Pay" [disabled]
e29 iframe "Help"
e30 button "Buy" (click)
e31 text "in"
`)
	equal(t, "iframe", whole.Nodes[28].Frame, "#help")
	equal(t, "plain", page.Render(whole.Nodes[:2]), "navigation\n  link \"Home\" [current]\n")

	few := outline(t, frame, page.OutlineOptions{MaxNodes: 3, MaxText: 4, Interactive: true})
	equal(t, "bounded", forActing(few.Nodes), "e2 link \"Home\" [current] (click)\ne10 button (click)\ne15 button \"Del…\" (click)\n")
	equal(t, "truncated", [2]bool{whole.Truncated, few.Truncated}, [2]bool{false, true})

	inPage(t, `document.querySelector('dialog').showModal()`)
	modal := outline(t, frame, page.OutlineOptions{NextID: 70})
	equal(t, "modal", forActing(modal.Nodes), "e70 dialog [modal]\n  e71 button \"OK\" [focused] (click)\n")
	equal(t, "next id", modal.NextID, 72)
}

func TestResolve(t *testing.T) {
	frame := open(t, shop)
	nodes := outline(t, frame, page.OutlineOptions{}).Nodes
	for _, node := range nodes {
		for _, forCheck := range []bool{false, true} {
			element := must(page.Resolve(t.Context(), frame, node.ID, forCheck))(t)
			equal(t, node.ID+" problem", must(page.Locate(t.Context(), frame, card.Step{Element: element}))(t).Problem, "")
		}
	}
	for id, want := range map[string][2]string{
		"e3":  {`'target':{'role':'heading','name':'Your cart'}`, `'selector':'h1'`},
		"e5":  {`'target':{'text':'$42'}`, `'selector':'#total'`},
		"e10": {`'selector':'button.remove'`, `'selector':'button.remove'`},
		"e19": {`'target':{'role':'button','name':'Delete','within':{'role':'row','text':'Salt'}}`, `'target':{'role':'button','within':{'role':'row','text':'Salt'}}`},
		"e20": {`'target':{'role':'textbox','name':'Email'}`, `'target':{'role':'textbox','name':'Email'}`},
		"e28": {`'target':{'testid':'pay'}`, `'target':{'testid':'pay'}`},
		"e31": {`'target':{'text':'in'}`, `'selector':'x-button > p:nth-of-type(1):not(* > *)'`},
	} {
		equal(t, id, must(page.Resolve(t.Context(), frame, id, false))(t), step(t, want[0]).Element)
		equal(t, id+" for a check", must(page.Resolve(t.Context(), frame, id, true))(t), step(t, want[1]).Element)
	}
	inPage(t, `total.remove()`)
	_, err := page.Resolve(t.Context(), frame, "e5", false)
	stale, _ := errors.AsType[*page.StaleIDError](err)
	equal(t, "stale", stale, &page.StaleIDError{ID: "e5"})
}

func TestDescribe(t *testing.T) {
	frame := open(t, `<style>body > * { position: absolute; left: 0; width: 100px; height: 40px; margin: 0 } b { display: block; height: 100% }</style>
		<button><b id=:r1: class="count is-open css-1x2y3z">Cart 3</b></button><label style="top:50px">Gift <input type=checkbox checked></label>
		<iframe style="top:100px;border:5px solid"></iframe><input style="top:160px" type=password aria-label=PIN value=1234>
		<div id=list style="top:220px;overflow:auto"><p style="height:300px"></div>`)
	ctx := t.Context()
	equal(t, "button", must(page.Describe(ctx, frame, 50, 20, false))(t).Element, step(t, `'target':{'role':'button','name':'Cart 3'}`).Element)
	checked := must(page.Describe(ctx, frame, 50, 20, true))(t)
	equal(t, "check", [2]string{checked.Element.Selector, checked.Text}, [2]string{"b.count", "Cart 3"})
	gift := must(page.Describe(ctx, frame, 5, 55, false))(t)
	equal(t, "label", []any{gift.Name, gift.Control, gift.Checked}, []any{"Gift", page.ControlCheckbox, true})
	inner := must(page.Describe(ctx, frame, 20, 130, false))(t)
	equal(t, "iframe", []any{inner.Selector, inner.Control, inner.InnerX, inner.InnerY}, []any{"iframe", page.ControlFrame, 15.0, 25.0})

	equal(t, "no focus", must(page.DescribeFocused(ctx, frame, false))(t).Element.Named(), false)
	inPage(t, `document.querySelector('[type=password]').focus()`)
	pin := must(page.DescribeFocused(ctx, frame, false))(t)
	equal(t, "password", []any{pin.Name, pin.Value, pin.Password}, []any{"PIN", "", true})
}

func TestSnapshot(t *testing.T) {
	frame := open(t, `<meta http-equiv=refresh content=999><style id=live></style><body onload="1"><a href=" java&#9;script:1">&lt;b&gt;</a>
		<input id=note><input type=password value=hunter2><input id=gift type=checkbox><textarea id=long></textarea>
		<select id=size><option>S<option>XL</select><iframe srcdoc="<script></script>"></iframe>`+shadow("x-note", "<i>deep</i>", "")+
		`<script>note.value = 'a"b'; gift.checked = true; long.value = '\n</textarea>'; size.value = 'XL';
		live.sheet.insertRule('a { color: rgb(1, 2, 3); content: "</style>" }')</script>`)
	html := must(page.Snapshot(t.Context(), frame))(t)
	for _, unwanted := range []string{"hunter2", "script", "onload", "refresh"} {
		equal(t, unwanted+" is in the snapshot", strings.Contains(html, unwanted), false)
	}
	open(t, html)
	equal(t, "loaded again", inPage(t, `[document.links.length, document.body.innerText.slice(0, 3), getComputedStyle(document.querySelector('a')).color,
		note.value, gift.checked, long.value, size.value, document.querySelector('x-note').shadowRoot.innerHTML]`),
		"0,<b>,rgb(1, 2, 3),a\"b,true,\n</textarea>,XL,<i>deep</i>")
}

func TestAnIconIsOutlinedWithItsTitle(t *testing.T) {
	frame := open(t, `<a href=/ title="Delete all">&#xf2ed;</a><button title="Saves the draft">Save</button><button title=Close></button>`)
	equal(t, "outline", "\n"+forActing(outline(t, frame, page.OutlineOptions{}).Nodes), `
e1 link "\uf2ed" [title="Delete all"] (click)
e2 button "Save" (click)
e3 button "Close" (click)
`)
}

// forActing is page.Render with each node's id and actions.
func forActing(nodes []page.Node) (text string) {
	for _, node := range nodes {
		text += strings.Repeat("  ", node.Depth) + node.ID + " " + strings.TrimSpace(page.Render([]page.Node{node}))
		if len(node.Actions) > 0 {
			text += " (" + strings.ReplaceAll(strings.Trim(fmt.Sprint(node.Actions), "[]"), " ", ", ") + ")"
		}
		text += "\n"
	}
	return text
}
