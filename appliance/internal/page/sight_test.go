package page_test

import (
	"testing"

	"github.com/reprobox/reprobox/appliance/internal/page"
)

func TestWhatAPersonCanSee(t *testing.T) {
	const clear, away = "transparent", "out of view, where no scrolling reaches"
	const filler = `<div style="height:3000px;flex:none"></div>`
	for _, test := range []struct{ markup, want string }{
		{`<p id=x>Saved</p>`, ""},
		{`<p id=x style="opacity:.4">Saved</p>`, ""},
		{`<div style="opacity:0"><p id=x>Saved</p></div>`, clear},
		{`<div style="opacity:.1"><p id=x style="filter:opacity(10%)">Saved</p></div>`, clear},
		{`<p id=x style="color:transparent">Saved</p>`, clear},
		{`<p id=x style="color:transparent;background:linear-gradient(red,blue);background-clip:text">Saved</p>`, ""},
		{`<div style="opacity:0"><p id=x popover>Saved</p></div><script>x.showPopover()</script>`, ""},
		{filler + `<p id=x style="opacity:0;transition:opacity 1s">Saved</p>`, ""},
		{filler + `<p id=x style="opacity:0">Saved</p>`, clear},

		{filler + `<p id=x>Saved</p>`, ""},
		{`<p id=x>Saved</p>` + filler + `<script>scrollTo(0, 2000)</script>`, ""},
		{`<p id=x style="position:absolute;left:-9999px">Saved</p>`, away},
		{`<p id=x style="position:absolute;top:-100px">Saved</p>`, away},
		{`<body dir=rtl><p id=x style="position:absolute;left:-9999px">Saved</p>`, ""},
		{filler + `<p id=x style="position:fixed;top:100%">Saved</p>`, away},
		{`<p id=x style="position:fixed;right:0;transform:translateX(100%)">Saved</p>`, away},
		{`<body style="overflow:hidden">` + filler + `<p id=x>Saved</p>`, away},
		{`<body style="overflow:hidden"><div role=dialog>Sure?</div>` + filler + `<p id=x>Saved</p>`, ""},
		{`<p id=x style="position:absolute;clip:rect(0,0,0,0)">Saved</p>`, away},
		{`<p id=x style="clip-path:inset(50%)">Saved</p>`, away},

		{`<div style="height:0;overflow:hidden"><p id=x>Saved</p></div>`, away},
		{`<div style="height:50px;overflow:hidden">` + filler + `<p id=x>Saved</p></div>`, away},
		{`<div style="height:0;overflow:hidden"><p id=x style="position:absolute">Saved</p></div>`, ""},
		{`<div style="height:0;overflow:hidden;transform:scale(1)"><p id=x style="position:fixed">Saved</p></div>`, away},
		{`<body style="overflow:hidden"><div style="height:50px;overflow:auto">` + filler + `<p id=x>Saved</p></div>`, ""},
		{`<div id=list style="height:50px;overflow:auto"><p id=x>Saved</p>` + filler + `</div><script>list.scrollTop = 2000</script>`, ""},
		{`<div style="height:50px;overflow:auto;display:flex;flex-direction:column-reverse">` + filler + `<p id=x>Saved</p></div>`, ""},
		{`<div style="height:50px;overflow:auto;position:relative"><p id=x style="position:absolute;top:-500px">Saved</p></div>`, away},
		{`<div style="overflow:hidden"><div style="width:80px;overflow:auto"><p id=x style="margin-left:2000px;width:50px">Saved</p></div></div>`, ""},
	} {
		frame := open(t, test.markup)
		for _, condition := range []string{`'state':'visible'`, `'text':'Saved'`, `'state':'absent'`} {
			check := step(t, `'selector':'#x',`+condition)
			reading := must(page.Read(t.Context(), frame, check))(t)
			equal(t, condition+" of "+test.markup, reading.Unseen, test.want)
			equal(t, condition+" of "+test.markup, reading.AsSeen(check).Holds, (test.want == "") != (check.State == "absent"))
		}
	}
}

func TestHiddenPartsThatAreMeantToBe(t *testing.T) {
	frame := open(t, `<style>.sr { position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0, 0, 0, 0) }</style><title>Shop</title>
		<label><input id=styled type=checkbox class=sr>Gift</label><input id=lost type=checkbox style="opacity:0">
		<p id=price>$42 <span class=sr>in total</span></p><p id=status class=sr role=status>Saved</p>
		<p id=row>Milk <b style="opacity:0">Sold out</b></p><select id=size><option>Large</select><input id=go type=submit value=Go>`)
	for members, want := range map[string]bool{
		`'selector':'#styled'`: true, `'selector':'#lost'`: false, `'selector':'#price','text':'$42 in total'`: true,
		`'selector':'#status','text':'Saved'`: true, `'selector':'#status'`: false,
		`'selector':'#row','contains':'Milk'`: true, `'selector':'#row','contains':'Sold out'`: false,
		`'selector':'#size','contains':'Large'`: true, `'selector':'#go','text':'Go'`: true, `'selector':'title','text':'Shop'`: true,
	} {
		check := step(t, members)
		equal(t, members, must(page.Read(t.Context(), frame, check))(t).AsSeen(check).Holds, want)
	}
}

func TestAnElementIsNamedByItsRow(t *testing.T) {
	frame := open(t, `<table><tr><td>1<td>Ada<td><button>Edit</button><tr><td>2<td>Bob<td><button style="position:fixed;top:300px;left:0">Edit</button></table>`)
	named := must(page.Describe(t.Context(), frame, 10, 310, false))(t).Element
	equal(t, "the button", named.Describe(), `button "Edit" within row "Bob"`)
	missing := step(t, `'target':{'text':'Edit','within':{'role':'row','text':'Eve'}}`)
	equal(t, "another row", must(page.Locate(t.Context(), frame, missing))(t).Problem, `missing: no element matches text "Edit" within row "Eve"`)
}
