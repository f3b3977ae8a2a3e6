package page_test

import (
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/page"
	"github.com/reprobox/reprobox/cardstore/card"
)

func foundID(t *testing.T, frame page.Frame, s card.Step) string {
	t.Helper()
	var id string
	check(t, frame.Eval(t.Context(), page.ElementExpression(s)+"?.getAttribute('id') ?? 'nothing'", &id))
	return id
}

func TestRolesAndNames(t *testing.T) {
	frame := open(t, `<style>#css::before { content: "\2605" / "Star " } #css::after { content: " it" }</style>
		<button id=nested> Save <b>draft</b><span hidden>x</span><i aria-hidden=true>y</i></button>
		<button hidden>Save draft</button><div aria-hidden=true><button>Save draft</button></div>
		<button id=blocks><div>One</div><div>Two</div></button><button id=css>this</button>
		<a id=logo href=/><img alt=Home></a><a>Home</a>
		<button id=icon><svg><title>Close</title></svg></button>
		<span id=l1 hidden>Billing</span><span id=l2>address</span><input id=by aria-labelledby="l1 l2" aria-label=no>
		<button id=self aria-labelledby="self l2">Edit</button>
		<label>Email <input id=wrapped value=typed></label><input id=hint placeholder=Search type=search>
		<label for=every>Every <input value=3> days <input type=password value=secret></label><input id=every type=checkbox>
		<label>Size <select id=size><option id=xl>XL</select></label><input id=submit type=submit>
		<fieldset id=group><legend>Pay</legend></fieldset><div id=first role="bogus tab" title=Tip></div>
		<table id=table><caption>Cart</caption><tr><th id=col>Item<tr id=row><th id=head>Tea<td>2</table>
		<button id=kept role=none>Kept</button><header id=banner></header><main><header></header></main>
		<input id=pw type=password aria-label=Key><input id=day type=date aria-label=Day><button id=loud style="text-transform:uppercase">One<br>more</button>
		<form id=form aria-label=Trip><input name=children><input name=id></form>`+
		shadow("x-button", `<button id=slotted><slot></slot></button>`, "Buy"))
	for id, target := range map[string][2]string{
		"nested": {"button", "Save draft"}, "blocks": {"button", "One Two"}, "css": {"button", "Star this it"},
		"logo": {"link", "Home"}, "icon": {"button", "Close"}, "by": {"textbox", "Billing address"},
		"self": {"button", "Edit address"}, "wrapped": {"textbox", "Email"}, "hint": {"searchbox", "Search"},
		"every": {"checkbox", "Every 3 days"}, "size": {"combobox", "Size"}, "xl": {"option", "XL"},
		"submit": {"button", "Submit"}, "group": {"group", "Pay"}, "first": {"tab", "Tip"}, "table": {"table", "Cart"},
		"col": {"columnheader", "Item"}, "head": {"rowheader", "Tea"}, "row": {"row", "Tea 2"}, "kept": {"button", "Kept"},
		"pw": {"textbox", "Key"}, "day": {"textbox", "Day"}, "loud": {"button", "One more"},
		"banner": {"banner", ""}, "form": {"form", "Trip"}, "slotted": {"button", "Buy"}, "nothing": {"button", "save draft"},
	} {
		s := card.Step{Element: card.Element{Target: &card.Target{Role: target[0], Name: target[1]}}}
		equal(t, target[0]+" "+target[1], foundID(t, frame, s), id)
	}
	inPage(t, `kept.textContent = 'Renamed'`)
	equal(t, "a new name", foundID(t, frame, step(t, `'target':{'role':'button','name':'Renamed'}`)), "kept")
}

func TestSelectorsLabelsAndText(t *testing.T) {
	frame := open(t, `<div><p id=inner>Hello   <b>you</b></p></div><p hidden>Hello you</p>
		<p id=loud style="text-transform:uppercase">quiet</p><input id=go type=button value=Go>
		<label for=name>Name <span aria-hidden=true>*</span></label><input id=name data-testid='a"b'>
		<input aria-label=Name hidden><i id="1 a"></i><label>Photo<input id=file type=file hidden></label><section>`+
		shadow("x-card", `<h2 id=title title="a > b, c">Deep</h2>`+shadow("x-row", `<b></b><u id=deep></u>`, ""), "")+`</section>`)
	for members, id := range map[string]string{
		`'target':{'text':'Hello you'}`: "inner", `'target':{'text':'Hello'}`: "nothing", `'target':{'text':'Deep'}`: "title",
		`'target':{'text':'QUIET'}`: "loud", `'target':{'text':'quiet'}`: "loud", `'target':{'text':'Go'}`: "go",
		`'target':{'label':'Name'}`: "name", `'target':{'label':'Name *'}`: "name", `'target':{'testid':'a\"b'}`: "name",
		`'target':{'label':'Photo'}`: "nothing", `'action':'upload','target':{'label':'Photo'}`: "file",
		`'selector':'section u'`: "deep", `'selector':'x-card>x-row > b + u'`: "deep", `'selector':'section > u'`: "nothing",
		`'selector':'nav, section [title=\"a > b, c\"]'`: "title", `'selector':'#\\31 \\ a'`: "1 a",
		`'selector':'x-row :is(u, s):nth-child(2n + 2)'`: "deep",
	} {
		equal(t, members, foundID(t, frame, step(t, members)), id)
	}
}

func TestProblemsInFinding(t *testing.T) {
	frame := open(t, `<button id=a>Delete</button><button class="x y z">Delete</button><button hidden>Undo</button>`)
	for members, want := range map[string]page.Located{
		`'target':{'role':'button','name':'Delete'}`: {Problem: `ambiguous: 2 elements match button "Delete": <button#a> "Delete", <button.x.y> "Delete"`},
		`'target':{'role':'button','name':'Undo'}`:   {Problem: `missing: no element matches button "Undo" (a hidden one does)`},
		`'target':{'role':'button','name':'delete'}`: {Problem: `missing: no element matches button "delete" (with that role the page has "Delete")`},
		`'selector':'#b'`:           {Problem: `missing: no element matches selector "#b"`},
		`'selector':'text=Go'`:      {Problem: `"text=Go" is not a valid CSS selector; to name an element by its text or role, use a target`, Permanent: true},
		`'target':{'role':'buton'}`: {Problem: `"buton" is not an ARIA role; use one such as button, link, textbox or checkbox`, Permanent: true},
	} {
		equal(t, members, must(page.Locate(t.Context(), frame, step(t, members)))(t), want)
	}
}

func TestAShownPasswordStaysOne(t *testing.T) {
	frame := open(t, `<input id=kept type=password><input name=swapped type=password><input id=plain><button>Show</button>`)
	must(page.Prepare(t.Context(), frame, step(t, `'action':'click','selector':'button'`)))(t)
	inPage(t, `kept.type = 'text', document.querySelector('[name]').outerHTML = '<input name=swapped>'`)
	for selector, want := range map[string]bool{"#kept": true, "[name]": true, "#plain": false} {
		equal(t, selector, must(page.Prepare(t.Context(), frame, step(t, `'action':'type','selector':'`+selector+`'`)))(t).Password, want)
	}
}

func TestRead(t *testing.T) {
	frame := open(t, `<div id=total> $42<b>.00</b><i hidden>!</i><style>p{}</style><p>due</p>now<br>ok</div><p id=gone hidden>paid</p>
		<input id=pw type=password value=hunter2><label id=gift><input type=checkbox checked>Gift</label>
		<fieldset disabled><input id=off value=" x "></fieldset><div id=aria role=switch aria-disabled=true>s</div>`+
		shadow("x-price", `Sum: <slot></slot>`, "9"))
	for members, want := range map[string]page.Reading{
		`'selector':'#total','text':'$42.00  due now ok'`:             {Holds: true, Expected: "$42.00 due now ok", Actual: "$42.00 due now ok"},
		`'selector':'x-price','contains':'m: 9'`:                      {Holds: true, Expected: "m: 9", Actual: "Sum: 9"},
		`'selector':'#gone','text':'paid'`:                            {Expected: "paid"},
		`'selector':'#gone','state':'absent'`:                         {Holds: true, Expected: "absent", Actual: "absent"},
		`'selector':'#total','state':'absent'`:                        {Expected: "absent", Actual: "visible"},
		`'selector':'#gone'`:                                          {Expected: "visible", Actual: "hidden"},
		`'selector':'#none','text':''`:                                {Actual: `missing: no element matches selector "#none"`},
		`'selector':'input','count':2,'bound':'at_least'`:             {Holds: true, Expected: "at least 2", Actual: "3"},
		`'selector':'input','count':2`:                                {Expected: "2", Actual: "3"},
		`'selector':'#off','value':' x '`:                             {Holds: true, Expected: " x ", Actual: " x "},
		`'selector':'#pw','value':'hunter2'`:                          {Holds: true, Expected: "(a password)", Actual: "(a password)"},
		`'selector':'#pw','value':'other'`:                            {Expected: "(a password)", Actual: "(another password)"},
		`'selector':'#gift','state':'checked'`:                        {Holds: true, Expected: "checked", Actual: "checked"},
		`'selector':'#aria','state':'checked'`:                        {Expected: "checked", Actual: "unchecked"},
		`'selector':'#aria','state':'enabled'`:                        {Expected: "enabled", Actual: "disabled"},
		`'selector':'#aria','attribute':{'role':'switch'}`:            {Holds: true, Expected: `role="switch"`, Actual: `role="switch"`},
		`'selector':'#aria','attribute':{'role':'switch','title':''}`: {Expected: `title=""`, Actual: "no title"},
		`'selector':'#aria','style':{'color':'red'}`:                  {Expected: "color: red", Actual: "color: rgb(0, 0, 0)"},
		`'selector':'#off','state':'disabled'`:                        {Holds: true, Expected: "disabled", Actual: "disabled"},
	} {
		got := must(page.Read(t.Context(), frame, step(t, members)))(t)
		got.Gone = false
		equal(t, members, got, want)
	}
}
